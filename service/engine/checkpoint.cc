#include "service/engine/checkpoint.h"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <set>

#include "internal/checkpoint.pb.h"
#include "service/engine/read_shot.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

/// Starts the name of a body that has been replaced, and that a persistent entity still wears.
constexpr std::string_view kRetiredBody = "\x7f retired ";
/// A tag and eight bytes.
constexpr size_t kChecksumFieldBytes = 9;
/// Marks are this share of the kept ticks apart, which is also how many more the client keeps.
constexpr uint64_t kMarksPerWindow = 4;

std::string checksum_field(std::string_view bytes) {
  internal::CheckpointState field;
  field.set_checksum(XXH3_64bits(bytes.data(), bytes.size()));
  return field.SerializeAsString();
}

void parse_own(const std::string& bytes, google::protobuf::MessageLite& message) {
  count_steps(static_cast<uint32_t>(std::min<size_t>(bytes.size() / 8, kStepsPerCheck)));
  if (!message.ParseFromString(bytes)) throw std::logic_error("a kept message does not parse");
}

void write_world(const LoadedSetup& loaded, const History& history, v1::PlayRequest& world) {
  v1::Setup& setup = *world.mutable_setup();
  parse_own(loaded.source(), setup);
  std::map<const BodyView*, std::string> names;
  const auto add_body = [&](const std::string& name, const Body& body) {
    parse_own(body.source(), (*setup.mutable_bodies())[name]);
    names[&body] = name;
  };
  for (const auto& [name, body] : loaded.all_bodies()) {
    if (!name.starts_with(kRetiredBody)) add_body(name, *body);
  }
  const std::vector<const Entity*> entities = history.persistent_entities();
  if (entities.empty()) return;

  v1::Snapshot& snapshot = *world.add_snapshots();
  snapshot.set_time(history.newest_time().value_or(0));
  std::set<uint32_t> stand_ins;
  for (const Entity* entity : entities) {
    if (!names.contains(entity->body))
      add_body(fmt::format("{}{}", kRetiredBody, names.size()), Body::of(*entity->body));
    v1::Entity& message = *snapshot.add_entities();
    parse_own(*entity->source(), message);
    message.set_body(names[entity->body]);
    // A child needs its parent here. No shot sees this snapshot, so any will do.
    const uint32_t parent = entity->parent();
    const bool has_parent =
        std::ranges::binary_search(entities, parent, {}, [](auto* each) { return each->id; });
    if (parent == 0 || has_parent || !stand_ins.insert(parent).second) continue;
    v1::Entity& stand_in = *snapshot.add_entities();
    stand_in.set_id(parent);
    stand_in.set_body(names[entity->body]);
  }
}

Continuity::Mark mark_of(uint64_t tick, std::optional<double> newest_time,
                         const internal::CheckpointState& only_world) {
  const v1::Setup& setup = only_world.world().setup();
  std::set<std::string> meshes{setup.level()};
  for (const auto& [name, body] : setup.bodies()) {
    for (const v1::Part& part : body.parts()) meshes.insert(part.mesh());
  }
  meshes.erase("");
  return {tick, newest_time, stable_bytes(only_world), {meshes.begin(), meshes.end()}};
}

internal::CheckpointState parse_checkpoint(const std::string& bytes, const Field& at) {
  const size_t content = bytes.size() - std::min(bytes.size(), kChecksumFieldBytes);
  internal::CheckpointState state;
  if (!bytes.ends_with(checksum_field({bytes.data(), content})) || !state.ParseFromString(bytes))
    at.refuse("is damaged, or is not a checkpoint's");
  if (state.format() != kCheckpointFormat) {
    at.refuse(
        fmt::format("has format {}, and this server reads {}", state.format(), kCheckpointFormat));
  }
  // Only these two are read, and a setup is always there.
  v1::PlayRequest world;
  world.mutable_setup()->Swap(state.mutable_world()->mutable_setup());
  world.mutable_snapshots()->Swap(state.mutable_world()->mutable_snapshots());
  world.mutable_setup()->clear_meshes();
  state.mutable_world()->Swap(&world);
  return state;
}

CatchUpGoal goal_of(const internal::CheckpointState& state, const Limits& limits) {
  const Field at;
  CatchUpGoal goal{state.ticks(), state.snapshots(), state.newest_time()};
  check_count(state.world().snapshots_size(), 1, at.field("snapshots"));
  check_count(state.recoil_size(), limits.entities, at.field("recoil"));
  for (int i = 0; i < state.recoil_size(); ++i) {
    const internal::KeptRecoil& kept = state.recoil(i);
    const Field here = at.item("recoil", i);
    check_name(kept.weapon(), here.field("weapon"));
    goal.recoil.keep(
        kept.shooter(), kept.weapon(), read_recoil_state(kept.state(), here.field("state")),
        checked(kept.rest_time(), {kTime.low, 2 * kTime.high}, here.field("rest_time")));
  }
  check_count(state.flights_size(), limits.flights, at.field("flights"));
  goal.bytes = 2 * kMaxNameBytes * goal.recoil.size();
  for (int i = 0; i < state.flights_size(); ++i) {
    goal.flights.push_back(decode_flight(state.flights(i), at.item("flights", i)));
    goal.bytes += sizeof(LooseFlight) + state.flights(i).size();
  }
  return goal;
}

}  // namespace

void CatchUpGoal::check_and_trim(History& history) const {
  if (snapshots > 0 ? history.newest_time() != newest_time : history.size() > 0) {
    throw RequestError(
        Code::kInvalidArgument,
        fmt::format("this is the last of the checkpoint's {} ticks, and the snapshots "
                    "are not those that it was made with",
                    ticks));
  }
  history.trim(HUGE_VAL, snapshots, SIZE_MAX);
}

Continuity::Continuity(Mark start, CatchUpGoal goal)
    : oldest_(std::make_shared<const Mark>(std::move(start))),
      goal_(std::make_shared<const CatchUpGoal>(std::move(goal))) {}

Continuity Continuity::after_a_tick() const {
  Continuity next = *this;
  ++next.ticks_;
  return next;
}

void Continuity::mark(const LoadedSetup& loaded, const History& history) {
  const uint64_t first = oldest_ ? oldest_->tick : 0;
  if (!later_.empty() && (ticks_ - later_.back()->tick) * kMarksPerWindow < ticks_ - first) return;
  internal::CheckpointState state;
  write_world(loaded, history, *state.mutable_world());
  later_.push_back(std::make_shared<const Mark>(mark_of(ticks_, history.newest_time(), state)));
}

void Continuity::drop_old_marks(const History& history) {
  // An empty optional is before every time.
  while (!later_.empty() &&
         (history.size() == 0 || later_.front()->newest_time < history.time_of(0))) {
    oldest_ = later_.front();
    later_.erase(later_.begin());
  }
}

void Continuity::write_checkpoint(const History& history, const RecoilMemory& recoil,
                                  v1::PlayResponse& response) const {
  internal::CheckpointState state;
  state.set_format(kCheckpointFormat);
  state.set_ticks(static_cast<uint32_t>(ticks_ - (oldest_ ? oldest_->tick : 0)));
  state.set_snapshots(static_cast<uint32_t>(history.size()));
  state.set_newest_time(history.newest_time().value_or(0));
  for (const auto& [key, entry] : recoil.entries()) {
    internal::KeptRecoil& kept = *state.add_recoil();
    kept.set_shooter(key.first);
    kept.set_weapon(key.second);
    write(entry.state, *kept.mutable_state());
    kept.set_rest_time(entry.rest_time);
  }
  for (const v1::Flight& flight : response.flights()) {
    if (!flight.state().empty()) state.add_flights(flight.state());
  }

  v1::Checkpoint& checkpoint = *response.mutable_checkpoint();
  checkpoint.set_ticks_to_keep(state.ticks());
  std::string& bytes = *checkpoint.mutable_state() = state.SerializeAsString();
  if (oldest_) {
    bytes += oldest_->world;  // Joining messages merges them.
    checkpoint.mutable_meshes()->Add(oldest_->meshes.begin(), oldest_->meshes.end());
  }
  bytes += checksum_field(bytes);
}

size_t Continuity::bytes() const {
  // The oldest counts twice, for a response that has it.
  size_t bytes = (oldest_ ? 2 * oldest_->world.size() : 0) + (goal_ ? goal_->bytes : 0);
  for (const SharedMark& mark : later_) bytes += mark->world.size();
  return bytes;
}

std::optional<Resumption> read_resumption(const v1::PlayRequest& request, const Limits& limits) {
  if (!request.has_resume()) return std::nullopt;
  const Field root;
  const Field at = root.field("resume");
  if (request.has_setup() || request.has_sight() || request.want_checkpoint() ||
      request.add_bodies_size() + request.snapshots_size() + request.shots_size() +
              request.casts_size() + request.flights_size() + request.detonate_size() +
              request.cancel_size() >
          0)
    at.refuse("must come in a tick with nothing else but tick and add_meshes");
  internal::CheckpointState state = parse_checkpoint(request.resume().state(), at.field("state"));
  CatchUpGoal goal = blaming_the_checkpoint([&] { return goal_of(state, limits); });
  internal::CheckpointState only_world;
  only_world.mutable_world()->Swap(state.mutable_world());
  Continuity continuity(mark_of(0, std::nullopt, only_world), std::move(goal));
  return Resumption{std::move(*only_world.mutable_world()), std::move(continuity)};
}

v1::PlayRequest world_to_resume(const v1::PlayRequest& request) {
  return parse_checkpoint(request.resume().state(), Field()).world();
}

}  // namespace salvo
