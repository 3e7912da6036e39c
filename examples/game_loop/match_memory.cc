#include "examples/game_loop/match_memory.h"

#include <algorithm>
#include <set>

namespace game {
namespace {

/// Longer than any weapon of this game takes to come to rest.
constexpr double kRecoilMemorySeconds = 60;

constexpr int kMaxAncestors = 16;

/// A persistent entity ends when its chain of parents no longer leads to the world.
void end_orphans(const v1::Snapshot& snapshot, std::map<uint32_t, v1::Entity>& standing) {
  std::map<uint32_t, uint32_t> parents;
  for (const auto& [id, entity] : standing) {
    if (entity.parent() != 0) parents[id] = entity.parent();
  }
  if (parents.empty()) return;
  for (const auto& [id, entity] : standing) parents[id] = entity.parent();
  for (const v1::Entity& entity : snapshot.entities()) parents[entity.id()] = entity.parent();
  std::erase_if(standing, [&](const auto& entry) {
    uint32_t id = entry.second.parent();
    for (int count = 0; count < kMaxAncestors && parents.contains(id); ++count) id = parents[id];
    return id != 0;
  });
}

}  // namespace

void MatchMemory::record(const v1::PlayRequest& request, const v1::PlayResponse& response) {
  if (request.has_setup() || !request.add_bodies().empty()) record_setup(request);
  setup_->mutable_meshes()->MergeFrom(request.add_meshes());

  for (int n = 0; n < request.snapshots_size(); ++n) {
    auto& entities = *history_.emplace_back(request.snapshots(n)).mutable_entities();
    for (int i = response.rejected_size(); i-- > 0;) {
      const v1::Rejection& rejection = response.rejected(i);
      if (static_cast<int>(rejection.snapshot()) == n)
        entities.DeleteSubrange(static_cast<int>(rejection.index()), 1);
    }
  }
  for (int i = 0; i < response.results_size(); ++i) {
    const v1::Shot& shot = request.shots(i);
    if (response.results(i).has_state())
      recoil_[{shot.shooter(), shot.weapon()}] = response.results(i).state();
  }
  record_flights(response);
  if (!history_.empty()) forget_old();
}

/// Every response lists all that the stream has.
void MatchMemory::record_flights(const v1::PlayResponse& response) {
  flights_.clear();
  earliest_flight_time_ = HUGE_VAL;
  for (const v1::Flight& flight : response.flights()) {
    if (flight.state().empty()) continue;
    flights_.push_back(flight.state());
    earliest_flight_time_ = std::min(earliest_flight_time_, flight.time());
  }
}

void MatchMemory::record_setup(const v1::PlayRequest& request) {
  v1::Setup next = request.has_setup() ? request.setup() : *setup_;
  for (const auto& [name, body] : request.add_bodies()) (*next.mutable_bodies())[name] = body;
  if (!setup_) setup_.emplace();
  for (const auto& [name, body] : setup_->bodies()) {
    const auto kept = next.bodies().find(name);
    if (kept == next.bodies().end() || kept->second.SerializeAsString() != body.SerializeAsString())
      retire_body(name);
  }
  setup_ = std::move(next);
}

/// Old snapshots keep the bodies that they were sent with.
void MatchMemory::retire_body(const std::string& name) {
  const std::string new_name = "retired " + std::to_string(++retirements_);
  std::set<std::string> worn;
  const auto redress = [&](v1::Entity& entity) {
    if (entity.body() == name) entity.set_body(new_name);
    worn.insert(entity.body());
  };
  for (v1::Snapshot& snapshot : history_)
    std::ranges::for_each(*snapshot.mutable_entities(), redress);
  for (auto& [id, entity] : standing_) redress(entity);
  retired_bodies_[new_name] = setup_->bodies().at(name);
  std::erase_if(retired_bodies_, [&](const auto& entry) { return !worn.contains(entry.first); });
}

void MatchMemory::forget_old() {
  const double now = history_.back().time();
  const double rewind = setup_->has_max_rewind_seconds() ? setup_->max_rewind_seconds() : 1;
  // A flight may lag by more than the rewind, and has yet to see all that came after its time. That
  // is the earlier of its two clocks, since no shot's `time` lies before its `view_time`.
  const double horizon = std::min(now - rewind, earliest_flight_time_);
  for (; history_.size() > 1 && history_[1].time() < horizon; history_.pop_front()) {
    for (const uint32_t id : history_.front().removed()) standing_.erase(id);
    for (const v1::Entity& entity : history_.front().entities()) {
      standing_.erase(entity.id());
      if (entity.persistent()) standing_[entity.id()] = entity;
    }
    end_orphans(history_.front(), standing_);
  }
  std::erase_if(
      recoil_, [&](const auto& entry) { return entry.second.time() < now - kRecoilMemorySeconds; });
}

v1::PlayRequest MatchMemory::resume() const {
  v1::PlayRequest request;
  if (!setup_) return request;
  *request.mutable_setup() = *setup_;
  request.mutable_add_bodies()->insert(retired_bodies_.begin(), retired_bodies_.end());
  // A dry shot fires nothing, and leaves its state with the stream.
  for (const auto& [whose, state] : recoil_) {
    v1::Shot& shot = *request.add_shots();
    shot.set_id(1);
    shot.set_shooter(whose.first);
    shot.set_weapon(whose.second);
    shot.mutable_aim()->set_x(1);
    shot.set_time(state.time());
    shot.set_dry(true);
    *shot.mutable_state() = state;
  }
  // They have flown as far as this history reaches, so this tick leaves them as they are.
  for (const std::string& state : flights_) request.add_flights(state);
  request.mutable_snapshots()->Add(history_.begin(), history_.end());
  if (history_.empty()) return request;

  v1::Snapshot& oldest = *request.mutable_snapshots(0);
  std::set<uint32_t> replaced(oldest.removed().begin(), oldest.removed().end());
  for (const v1::Entity& entity : oldest.entities()) replaced.insert(entity.id());
  std::map<uint32_t, v1::Entity> carried = standing_;
  std::erase_if(carried, [&](const auto& entry) { return replaced.contains(entry.first); });
  end_orphans(oldest, carried);
  for (const auto& [id, entity] : carried) *oldest.add_entities() = entity;
  return request;
}

}  // namespace game
