#include "service/engine/engine.h"

#include <future>
#include <set>

#include "host/pipeline/results_version.h"
#include "host/threads/float_mode.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

BatcherOptions with_limits(BatcherOptions batching, const Limits& limits) {
  batching.max_waiting = limits.queued_requests;
  // A unit of work is usually a fifth of this.
  batching.longest_job =
      std::max<CpuTime>(std::chrono::microseconds(limits.work), std::chrono::seconds(10));
  return batching;
}

}  // namespace

v1::PutMeshResponse summary_of(const MeshData& data, const std::string& id) {
  v1::PutMeshResponse summary;
  summary.set_id(id);
  summary.set_triangles(static_cast<uint32_t>(data.indices.size() / 3));
  const Aabb bounds = bounds_of(data);
  write(without_negative_zero(bounds.low), *summary.mutable_min());
  write(without_negative_zero(bounds.high), *summary.mutable_max());
  const std::set<uint32_t> used(data.material_indices.begin(), data.material_indices.end());
  std::set<std::string> names;
  for (const uint32_t index : used) names.insert(data.materials[index]);
  names.erase("");
  summary.mutable_materials()->Add(names.begin(), names.end());
  return summary;
}

RequestError error_of(Ending ending, const std::string& failure) {
  switch (ending) {
    case Ending::kCancelled:
      return {Code::kCancelled, Lapsed(false).what()};
    case Ending::kDeadlinePassed:
      return {Code::kDeadlineExceeded, Lapsed(true).what()};
    case Ending::kQueueFull:
      return {Code::kResourceExhausted,
              "the server's queue is full: try again, or on another server"};
    case Ending::kOutOfMemory:
      return {Code::kResourceExhausted, "the server is out of memory"};
    case Ending::kOverLimit:
      return {Code::kResourceExhausted, failure};
    default:
      return {Code::kInternal, "the backend failed: " + failure};
  }
}

Engine::Engine(std::unique_ptr<Backend> backend, const Limits& limits, BatcherOptions batching)
    : backend_(std::move(backend)),
      limits_(limits),
      memory_(std::make_shared<MemoryBudget>(limits.memory_bytes)),
      meshes_(
          limits, [this](const SharedMesh& mesh) { backend_->prepare(mesh); }, memory_),
      context_{limits_, meshes_, memory_},
      batcher_(*backend_, with_limits(batching, limits)) {}

void Engine::start(Call& call, Submission submission, Done done) {
  submission.job = &call.job();
  submission.is_tick = call.is_tick();
  // Made now, since there may be no memory for it when it is needed.
  static const RequestError out_of_memory = error_of(Ending::kOutOfMemory);
  submission.done = [&call, memory = submission.memory, done = std::move(done)](
                        Ending ending, const std::string& failure) {
    std::optional<RequestError> error;
    try {
      try {
        if (ending != Ending::kDone) throw error_of(ending, failure);
        const WorkMeter meter({.memory = memory});
        call.respond();
      } catch (...) {
        error = current_request_error();
      }
    } catch (const std::bad_alloc&) {
      error = out_of_memory;
    }
    done(error);
  };
  batcher_.submit(std::move(submission));
}

void Engine::finish(Call& call) {
  Reservation memory(memory_, call.is_tick() ? MemoryUse::kTick : MemoryUse::kCall);
  // Shared, because `set_value` may still be running when the wait ends.
  const auto ended = std::make_shared<std::promise<std::optional<RequestError>>>();
  auto outcome = ended->get_future();
  start(call, {.memory = &memory, .owns_thread = true},
        [ended](const std::optional<RequestError>& error) { ended->set_value(error); });
  if (const auto error = outcome.get()) throw RequestError(*error);
}

template <class CallType, class Response, class Request>
Response Engine::answer(const Request& request) {
  const StandardFloatMode mode;
  Response response;
  CallType call(context_, request, response);
  finish(call);
  return response;
}

v1::PutMeshResponse Engine::put_mesh(const v1::PutMeshRequest& request) {
  const StandardFloatMode mode;
  const StoredMesh stored = meshes_.put(request.mesh(), Field().field("mesh"));
  return summary_of(stored.mesh->data(), stored.id);
}

v1::FireResponse Engine::fire(const v1::FireRequest& request) {
  return answer<FireCall, v1::FireResponse>(request);
}

v1::CastResponse Engine::cast(const v1::CastRequest& request) {
  return answer<CastCall, v1::CastResponse>(request);
}

v1::SightResponse Engine::sight(const v1::SightRequest& request) {
  return answer<SightCall, v1::SightResponse>(request);
}

v1::EstimateResponse Engine::estimate(const v1::EstimateRequest& request) {
  return answer<EstimateCall, v1::EstimateResponse>(request);
}

void Engine::play(Match& match, const v1::PlayRequest& request,
                  const std::function<void(v1::PlayResponse&)>& deliver) {
  const StandardFloatMode mode;
  v1::PlayResponse response;
  try {
    TickCall call(context_, match, request, response);
    finish(call);
    deliver(response);
    call.commit();
  } catch (const MemoryRefused&) {
    throw current_request_error();
  }
}

v1::PlayResponse Engine::play(Match& match, const v1::PlayRequest& request) {
  v1::PlayResponse response;
  try {
    play(match, request, [&](v1::PlayResponse& answer) { response = std::move(answer); });
  } catch (const RequestError& error) {
    write_failed_tick(request.tick(), error, response);
  }
  return response;
}

v1::GetInfoResponse Engine::info() {
  v1::GetInfoResponse response;
  response.set_version(SALVO_VERSION);
  response.set_results_version(kResultsVersion);
  response.set_backend(backend_->name());
  response.set_device(backend_->device());
  v1::Limits& limits = *response.mutable_limits();
  for (const LimitRow& row : kLimitRows) (limits.*row.write)(limits_.*row.member);
  return response;
}

}  // namespace salvo
