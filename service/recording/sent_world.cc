#include "service/recording/sent_world.h"

#include <ranges>

#include <fmt/format.h>

#include <set>

namespace salvo {
namespace {

/// An unused name, for an old body that was replaced by another of the same name.
std::string name_for_earlier(const std::string& name, const v1::Setup& setup) {
  const std::string stem = name.size() < kMaxNameBytes / 2 ? name : "body";
  for (size_t number = 1;; ++number) {
    std::string candidate = fmt::format("{} (earlier {})", stem, number);
    if (!setup.bodies().contains(candidate)) return candidate;
  }
}

void bring_meshes(MeshStore& meshes, v1::Setup& setup) {
  std::set<std::string> ids;
  if (!setup.level().empty()) ids.insert(setup.level());
  for (const auto& [name, body] : setup.bodies()) {
    for (const v1::Part& part : body.parts()) {
      if (part.has_mesh()) ids.insert(part.mesh());
    }
  }
  for (const std::string& id : ids) *setup.add_meshes() = message_of(meshes.get(id, {})->data());
}

}  // namespace

void SentWorld::add(const v1::PlayRequest& request, const v1::PlayResponse& response,
                    const Match& match) {
  if (request.has_resume()) return add(world_to_resume(request), response, match);
  add_bodies(request, *match.loaded);
  if (request.has_setup() && !is_kept_whole_) {
    setup_ = request.setup();
    setup_.clear_bodies();
    setup_.clear_meshes();
  }

  std::set<std::pair<uint32_t, uint32_t>> rejected;
  for (const v1::Rejection& rejection : response.rejected())
    rejected.emplace(rejection.snapshot(), rejection.index());
  for (int i = 0; i < request.snapshots_size(); ++i) {
    const v1::Snapshot& message = request.snapshots(i);
    SentSnapshot snapshot{message.time(), {}, {message.removed().begin(), message.removed().end()}};
    for (int index = 0; index < message.entities_size(); ++index) {
      const v1::Entity& entity = message.entities(index);
      if (!rejected.contains({i, index}))
        snapshot.entities.push_back({entity, bodies_.at(entity.body())});
    }
    snapshots_.push_back(std::move(snapshot));
  }
  if (!is_kept_whole_) keep_newest(match.history.size());
}

void SentWorld::keep_newest(size_t count) {
  for (; snapshots_.size() > count; snapshots_.pop_front())
    carry_past(snapshots_.front(), persistent_);
}

const v1::Body* SentWorld::body_of(uint32_t entity) const {
  for (const auto& snapshot : std::views::reverse(snapshots_)) {
    for (const SentEntity& sent : snapshot.entities) {
      if (sent.message.id() == entity) return &sent.body->message;
    }
  }
  const auto found = persistent_.find(entity);
  return found != persistent_.end() ? &found->second.body->message : nullptr;
}

SentWorld SentWorld::kept_whole() const {
  SentWorld copy = *this;
  copy.is_kept_whole_ = true;
  return copy;
}

void SentWorld::add_bodies(const v1::PlayRequest& request, const LoadedSetup& loaded) {
  const Bodies earlier = request.has_setup() ? std::exchange(bodies_, {}) : Bodies{};
  const auto add = [&](const std::string& name, const v1::Body& message) {
    const SharedBody& identity = *loaded.find_body(name);
    const Bodies& known = request.has_setup() ? earlier : bodies_;
    const auto same = known.find(name);
    bodies_[name] = same != known.end() && same->second->identity == identity
                        ? same->second
                        : std::make_shared<const SentBody>(SentBody{identity, message});
  };
  for (const auto& [name, message] : request.setup().bodies()) add(name, message);
  for (const auto& [name, message] : request.add_bodies()) add(name, message);
}

void SentWorld::carry_past(const SentSnapshot& snapshot, Persistent& persistent) {
  for (const uint32_t id : snapshot.removed) persistent.erase(id);
  for (const SentEntity& entity : snapshot.entities) {
    persistent.erase(entity.message.id());
    if (entity.message.persistent()) persistent.emplace(entity.message.id(), entity);
  }
}

v1::FireRequest SentWorld::as_request(const History& history, MeshStore& meshes) const {
  v1::FireRequest request = scene_from(history, 0);
  bring_meshes(meshes, *request.mutable_setup());
  return request;
}

v1::PlayRequest SentWorld::as_first_tick(const History& history) const {
  SentWorld newest = *this;
  newest.keep_newest(1);
  v1::FireRequest scene = newest.scene_from(history, static_cast<uint32_t>(history.size() - 1));
  v1::PlayRequest tick;
  tick.mutable_setup()->Swap(scene.mutable_setup());
  tick.mutable_snapshots()->Swap(scene.mutable_snapshots());
  return tick;
}

v1::FireRequest SentWorld::scene_from(const History& history, uint32_t first) const {
  v1::FireRequest request;
  v1::Setup& setup = *request.mutable_setup() = setup_;
  std::map<const SentBody*, std::string> names;
  for (const auto& [name, body] : bodies_) {
    (*setup.mutable_bodies())[name] = body->message;
    names[body.get()] = name;
  }
  const auto add_entity = [&](const SentEntity& entity, v1::Snapshot& snapshot) {
    std::string& name = names[entity.body.get()];
    if (name.empty()) {
      name = name_for_earlier(entity.message.body(), setup);
      (*setup.mutable_bodies())[name] = entity.body->message;
    }
    (*snapshot.add_entities() = entity.message).set_body(name);
  };

  for (const SentSnapshot& snapshot : snapshots_) {
    v1::Snapshot& message = *request.add_snapshots();
    message.set_time(snapshot.time);
    message.mutable_removed()->Add(snapshot.removed.begin(), snapshot.removed.end());
    const bool is_first = request.snapshots_size() == 1;
    for (const SentEntity& entity : snapshot.entities) {
      if (!is_first || !entity.message.persistent()) add_entity(entity, message);
    }
    if (!is_first) continue;
    // The first snapshot also carries the persistent entities of the dropped ones.
    Persistent persistent = persistent_;
    carry_past(snapshot, persistent);
    for (const auto& [id, entity] : persistent) {
      // One whose parent left has ended, although no snapshot removed it.
      if (history.has_entity(first, id)) add_entity(entity, message);
    }
  }
  return request;
}

}  // namespace salvo
