#include "service/recording/replay.h"

#include "host/pipeline/results_version.h"
#include "host/threads/float_mode.h"

namespace salvo {
namespace {

constexpr double kForever = std::numeric_limits<double>::infinity();

/// A body that the same tick replaces is never used, and its meshes are not in the recording.
bool replaces_own_bodies(const v1::PlayRequest& request) {
  return std::ranges::any_of(request.add_bodies(), [&](const auto& added) {
    return request.setup().bodies().contains(added.first);
  });
}

v1::PlayRequest without_replaced_bodies(v1::PlayRequest request) {
  for (const auto& [name, body] : request.add_bodies())
    request.mutable_setup()->mutable_bodies()->erase(name);
  return request;
}

/// Those that fill themselves. The others answer fields that an older request cannot have.
void clear_fields_of_results_version_2(v1::PlayResponse& response) {
  for (v1::ShotResult& result : *response.mutable_results()) {
    result.clear_ray_inside();
    result.clear_ray_pierced();
    for (v1::Damage& damage : *result.mutable_damage()) {
      damage.clear_stale();
      damage.clear_parts();
    }
  }
}

}  // namespace

Replay::Replay(const RecordingStart& start, Backend& backend, const Limits& limits,
               MeshStore* shared_meshes)
    : start_(start),
      backend_(backend),
      limits_(limits),
      own_meshes_(limits, [&backend](const SharedMesh& mesh) { backend.prepare(mesh); }),
      context_{limits_, shared_meshes != nullptr ? *shared_meshes : own_meshes_} {}

v1::PlayResponse Replay::play(const RecordedTick& tick, const Inspect& inspect) {
  const StandardFloatMode mode;
  v1::PlayResponse response;
  try {
    for (const v1::Mesh& mesh : tick.meshes) (void)context_.meshes.put(mesh, Field().field("mesh"));
    if (match_.continuity.goal() != nullptr) {
      run(tick.request, std::max<uint32_t>(tick.memory.snapshots, tick.request.snapshots_size()),
          response, inspect);
    } else if (tick.memory.snapshots < static_cast<uint32_t>(tick.request.snapshots_size())) {
      run_snapshots_first(tick, response, inspect);
    } else {
      run(tick.request, tick.memory.snapshots, response, inspect);
    }
    match_.recoil.forget(-kForever, tick.memory.recoil_states);
  } catch (const RequestError& error) {
    write_failed_tick(tick.request.tick(), error, response);
  }
  adopt_servers_own_words(tick.response, response);
  return response;
}

/// Leaves out what depends on the server and not on the match, such as another release's wording of
/// an error.
void Replay::adopt_servers_own_words(const v1::PlayResponse& recorded,
                                     v1::PlayResponse& response) const {
  response.set_draining(recorded.draining());
  if (recorded.has_checkpoint()) *response.mutable_checkpoint() = recorded.checkpoint();
  for (const std::string& warning : recorded.warnings()) {
    if (warning.starts_with(kCutShortWarning)) response.add_warnings(warning);
  }
  response.set_results_version(start_.results_version);
  if (response.has_sight()) response.mutable_sight()->set_results_version(start_.results_version);
  for (v1::CastResponse& cast : *response.mutable_casts())
    cast.set_results_version(start_.results_version);
  if (start_.results_version < 2) clear_fields_of_results_version_2(response);
  if (start_.salvo_version == SALVO_VERSION && start_.results_version == kResultsVersion) return;
  *response.mutable_warnings() = recorded.warnings();
  const auto adopt_errors = [](const auto& theirs, auto& ours) {
    for (int i = 0; i < std::min(theirs.size(), ours.size()); ++i) {
      if (!ours[i].error().empty() && !theirs[i].error().empty())
        ours[i].set_error(theirs[i].error());
    }
  };
  adopt_errors(recorded.results(), *response.mutable_results());
  adopt_errors(recorded.rejected(), *response.mutable_rejected());
}

void Replay::run(const v1::PlayRequest& request, uint32_t kept_snapshots,
                 v1::PlayResponse& response, const Inspect& inspect) {
  if (replaces_own_bodies(request))
    return run(without_replaced_bodies(request), kept_snapshots, response, inspect);
  Limits limits = limits_;
  // A checkpoint brings a snapshot, even where the stream keeps none of it.
  if (!request.has_resume()) limits.snapshots = std::min<size_t>(limits.snapshots, kept_snapshots);
  TickCall call({limits, context_.meshes}, match_, request, response);
  call.job().run(backend_);
  call.respond();
  if (inspect) inspect(call.job());
  call.commit();
}

/// Needed when a tick sent more snapshots than the stream kept, since one limit bounds both.
void Replay::run_snapshots_first(const RecordedTick& tick, v1::PlayResponse& response,
                                 const Inspect& inspect) {
  v1::PlayRequest world = tick.request;
  v1::PlayRequest questions;
  questions.set_tick(world.tick());
  questions.set_detail(world.detail());
  questions.mutable_shots()->Swap(world.mutable_shots());
  questions.mutable_casts()->Swap(world.mutable_casts());
  questions.mutable_flights()->Swap(world.mutable_flights());
  questions.mutable_detonate()->Swap(world.mutable_detonate());
  questions.mutable_cancel()->Swap(world.mutable_cancel());
  questions.set_allocated_sight(world.release_sight());

  RecoilMemory recoil = match_.recoil;
  KeptFlights flights = std::exchange(match_.flights, {});
  run(world, world.snapshots_size(), response, nullptr);
  match_.recoil = std::move(recoil);
  match_.flights = std::move(flights);
  run(questions, tick.memory.snapshots, response, inspect);
}

}  // namespace salvo
