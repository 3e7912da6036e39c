#include "service/engine/match.h"

#include <fmt/format.h>

#include "host/pipeline/results_version.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

constexpr std::chrono::milliseconds kPrebuildingAllowance{2};

LoadedSetup setup_for_tick(const Context& context, const Match& match,
                           const v1::PlayRequest& request,
                           const std::optional<Resumption>& resumption) {
  const Field root;
  if (resumption) {
    if (match.loaded) root.field("resume").refuse("must come in a stream's first tick");
    // The setup's own meshes are read before the rest of it, so these are too.
    LoadedSetup meshes(context, v1::Setup());
    meshes.add_meshes(context, request.add_meshes(), "add_meshes", root);
    return blaming_the_checkpoint(
        [&] { return setup_for_tick(context, match, resumption->world, {}); });
  }
  if (!request.has_setup() && !match.loaded)
    root.field("setup").refuse("is needed, since this stream has none yet");
  LoadedSetup loaded = request.has_setup()
                           ? LoadedSetup(context, request.setup(), match.loaded.get())
                           : LoadedSetup(match.loaded.get());
  if (request.has_setup()) loaded.keep_source(request.setup());
  if (request.add_meshes().empty() && request.add_bodies().empty()) return loaded;
  loaded.add_meshes(context, request.add_meshes(), "add_meshes", root);
  loaded.add_bodies(context, request.add_bodies(), "add_bodies", root, match.loaded.get());
  return loaded;
}

/// All that a match holds but its history.
size_t fixed_bytes(const Match& match, const LoadedSetup* loaded) {
  constexpr size_t kBytesPerStream = 65536;  // With its call and its connection.
  constexpr size_t kBytesPerRecoil = 512;
  return kBytesPerStream + (loaded != nullptr ? loaded->bytes() : 0) + match.flights.bytes() +
         match.recoil.size() * kBytesPerRecoil + match.sight.bytes() + match.continuity.bytes();
}

size_t bytes_of_match(const Match& match) {
  return fixed_bytes(match, match.loaded.get()) + match.history.bytes();
}

/// A Reservation::Trim.
std::shared_ptr<void> cut_short(Match& match, size_t& bytes) {
  auto whole = std::make_shared<History>(match.history);
  History kept = match.history;
  kept.trim_to_bytes(bytes - std::min(bytes, fixed_bytes(match, match.loaded.get())));
  match.history = kept.unshared();
  match.was_cut_short = match.was_cut_short || kept.size() < whole->size();
  bytes = bytes_of_match(match);
  return whole;
}

std::vector<ShotKey> read_shot_keys(
    const google::protobuf::RepeatedPtrField<v1::FlightsOfShot>& list) {
  std::vector<ShotKey> keys;
  keys.reserve(list.size());
  for (const v1::FlightsOfShot& shot : list) keys.emplace_back(shot.shooter(), shot.shot());
  return keys;
}

}  // namespace

TickCall::Turn::Turn(const Context& context, Match& match) : match_(&match) {
  if (!match.memory && context.memory)
    match.memory = std::make_unique<Reservation>(context.memory, MemoryUse::kStream, match.evict);
  if (match.memory) match.memory->offer_trim(nullptr);
}

TickCall::Turn::~Turn() {
  if (match_ == nullptr || !match_->memory) return;
  match_->memory->settle(bytes_of_match(*match_));
  match_->memory->offer_trim([match = match_](size_t& bytes) { return cut_short(*match, bytes); });
}

TickCall::TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
                   v1::PlayResponse& response)
    : TickCall(context, match, request, response, Turn(context, match)) {}

TickCall::TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
                   v1::PlayResponse& response, Turn turn)
    : TickCall(context, match, request, response, std::move(turn),
               read_resumption(request, context.limits)) {}

TickCall::TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
                   v1::PlayResponse& response, Turn turn, std::optional<Resumption> resumption)
    : TickCall(context, match, request, response, turn, resumption,
               setup_for_tick(context, match, request, resumption)) {}

TickCall::TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
                   v1::PlayResponse& response, Turn& turn, std::optional<Resumption>& resumption,
                   LoadedSetup loaded)
    : Call(context.limits, Scene(loaded.setup(), match.history)),
      turn_(std::move(turn)),
      match_(match),
      response_(response),
      loaded_(std::move(loaded)),
      continuity_(resumption ? resumption->continuity : match.continuity.after_a_tick()) {
  History& history = job_.scene.history();
  response.set_tick(request.tick());
  if (resumption) {
    blaming_the_checkpoint(
        [&] { read_snapshots(resumption->world.snapshots(), loaded_, limits_, history); });
  } else {
    warn_of_tick(loaded_, request, *response.mutable_warnings());
    read_snapshots(request.snapshots(), loaded_, limits_, history, response.mutable_rejected());
  }
  continuity_.goal() != nullptr ? catch_up() : add_questions(request);

  if (request.want_checkpoint()) continuity_.mark(loaded_, history);
  writes_checkpoint_ = request.want_checkpoint() && continuity_.goal() == nullptr;
  continuity_.drop_old_marks(history);
  if (!match.memory) return;
  const size_t before = match.continuity.bytes() + match.flights.size() * KeptFlights::kBytesEach;
  const size_t after = continuity_.bytes() + job_.flight_count() * KeptFlights::kBytesEach;
  if (after > before) match.memory->grow_by(after - before);
}

/// A tick that the client kept is read only for its world. What its shots left is in the
/// checkpoint.
void TickCall::catch_up() {
  History& history = job_.scene.history();
  const CatchUpGoal& goal = *continuity_.goal();
  history.trim(HUGE_VAL, limits_.snapshots, limits_.history_poses);
  if (continuity_.has_caught_up()) goal.check_and_trim(history);
  fit_history_in_memory();
  begin_shots(v1::DETAIL_DAMAGE, history.newest_time().value_or(-HUGE_VAL));
  // They have flown as far as the history reaches, so this leaves them as they are.
  if (continuity_.has_caught_up()) resume_flights(goal.flights);
}

void TickCall::add_questions(const v1::PlayRequest& request) {
  const Setup& setup = job_.scene.setup();
  History& history = job_.scene.history();
  const std::vector<LooseFlight> resumed = read_flights(request.flights());
  const double now = history.newest_time().value_or(-HUGE_VAL);
  double earliest = match_.flights.earliest_time();
  for (const LooseFlight& flight : resumed)
    earliest = std::min(earliest, earliest_time_of(flight.state, !flight.present.empty()));
  const double flight_lag = now - earliest;
  history.trim(std::max(setup.spec().max_rewind_seconds, flight_lag), limits_.snapshots,
               limits_.history_poses);
  fit_history_in_memory();

  begin_shots(request.detail(), now);
  job_.follow_ups.end_early(read_shot_keys(request.detonate()), read_shot_keys(request.cancel()));
  match_.flights.resume_in(job_);
  resume_flights(resumed);
  add_shots(request.shots(), *response_.mutable_results(), [&](const ShotSpec& shot) {
    return match_.recoil.find(shot.shooter, setup.weapon_name(shot.weapon));
  });
  const Field root;
  check_count(request.casts_size(), limits_.shots, root.field("casts"));
  for (int i = 0; i < request.casts_size(); ++i)
    add_cast(request.casts(i), root.item("casts", i), *response_.add_casts());
  if (request.has_sight()) {
    add_sight(request.sight(), root.field("sight"));
    job_.sight.use_hints(job_.scene, match_.sight);
    response_.mutable_sight();
  }
  job_.expected_time = match_.usual_job_time;
}

/// What cannot be trimmed may stay as large as it is, so that the match can still shrink.
void TickCall::fit_history_in_memory() {
  if (!match_.memory) return;
  History& history = job_.scene.history();
  const size_t snapshots = history.size();
  const size_t fixed = fixed_bytes(match_, &loaded_);
  const size_t allowed = match_.memory->allowed_of(fixed + history.bytes());
  history.trim_to_bytes(allowed - std::min(allowed, fixed));
  const size_t bytes = fixed + history.bytes();
  if (bytes > allowed) match_.memory->grow_to(bytes);
  match_.memory->settle(bytes);
  if (history.size() == snapshots && !match_.was_cut_short) return;
  response_.add_warnings(fmt::format(
      "{}, to {} snapshots: this stream is among the largest, and the limit of {} bytes of memory "
      "leaves it no more",
      kCutShortWarning, history.size(), limits_.memory_bytes));
}

size_t TickCall::bytes_to_free() const {
  const size_t before = match_.history.bytes() + (loaded_.is_layer() ? 0 : loaded_.bytes());
  return before - std::min(before, job_.scene.history().bytes());
}

TickCall::~TickCall() {
  match_.usual_job_time = std::max(faded(match_.usual_job_time), job_.used_time);
}

void TickCall::respond() {
  write_results(*response_.mutable_results(), *response_.mutable_flights(),
                response_.GetArena() != nullptr ? &match_.flight_messages : nullptr);
  write_casts();
  if (response_.has_sight()) write_views(job_.scene, job_.sight, *response_.mutable_sight());
  response_.set_results_version(kResultsVersion);
  if (!writes_checkpoint_) return;
  RecoilMemory recoil = match_.recoil;
  keep_recoil_in(recoil);
  continuity_.write_checkpoint(job_.scene.history(), recoil, response_);
}

void TickCall::keep_recoil_in(RecoilMemory& memory) const {
  const Setup& setup = job_.scene.setup();
  double latest_shot_time = kTime.low;
  job_.fire.for_each_report([&](const ShotReport& report) {
    const Shot& shot = report.shot;
    const RecoilState& state = report.outcome.state;
    latest_shot_time = std::max(latest_shot_time, shot.time);
    // State may change only in ways that the response shows, or the client could not resume on
    // another stream.
    if (state.exists == 0 || report.outcome.reports_state == 0) return;
    memory.keep(shot.shooter, setup.weapon_name(shot.weapon), state,
                state.time + seconds_to_rest(weapon_of(setup.view(), shot).recoil));
  });
  const double now = job_.scene.history().newest_time().value_or(latest_shot_time);
  memory.forget(now - setup.spec().max_rewind_seconds, limits_.entities);
}

void TickCall::commit() {
  if (continuity_.has_caught_up()) {
    match_.recoil = continuity_.take_recoil();
  } else {
    keep_recoil_in(match_.recoil);
  }
  match_.continuity = std::move(continuity_);
  match_.flights.take_from(job_);
  match_.was_cut_short = false;
  loaded_.release_meshes();
  if (loaded_.is_layer()) {
    match_.loaded->absorb(loaded_);
  } else {
    match_.loaded = std::make_unique<LoadedSetup>(std::move(loaded_));
  }
  match_.history = std::exchange(job_.scene.history(), {});
  match_.history.free_trimmed();

  // Lag-compensated shots will soon query the interval that this tick closed.
  const auto snapshots = static_cast<uint32_t>(match_.history.size());
  if (job_.fire.shot_count() == 0 || snapshots < 2) return;
  try {
    const WorkMeter meter({kPrebuildingAllowance});
    (void)match_.history.interval(snapshots - 2);
  } catch (const std::exception&) {
    return;  // The tick that needs it builds it.
  }
}

void write_failed_tick(uint64_t tick, const RequestError& error, v1::PlayResponse& response) {
  response.Clear();
  response.set_tick(tick);
  response.set_code(static_cast<int>(error.code()));
  response.set_error(error.what());
}

}  // namespace salvo
