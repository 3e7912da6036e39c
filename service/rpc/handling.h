// What the handlers of all RPCs share.
#pragma once

#include <grpcpp/server_context.h>

#include "host/threads/task_queue.h"
#include "service/rpc/memory_budget.h"
#include "service/rpc/memory_estimate.h"
#include "service/rpc/server.h"

namespace salvo {

struct Handling {
  Engine& engine;
  const ServerOptions& options;
  size_t slice_cost;
  MemoryBudget memory;
  std::atomic<size_t> calls_in_flight = 0;  ///< One-shot calls only.
  /// For parsing large requests and building BVHs, which would hold up gRPC's own threads.
  TaskQueue bulk_workers;
  /// Large ticks have their own, so that none waits behind another client's mesh.
  TaskQueue tick_workers;

  [[nodiscard]] const Limits& limits() const { return engine.context().limits; }

  /// Throws RESOURCE_EXHAUSTED if too many requests wait for these workers.
  void post(TaskQueue& workers, TaskQueue::Task task) const {
    if (!workers.try_post(std::move(task), limits().queued_requests))
      throw error_of(Ending::kQueueFull);
  }

  [[nodiscard]] size_t results_bytes(Call& call, Detail detail) const {
    return estimate_results(call.job(), detail, limits(), slice_cost);
  }

  /// Whether the error is due to a permanently lost backend, so that another server could answer
  /// the request.
  [[nodiscard]] bool is_breakdown(int code) const {
    return code == grpc::StatusCode::INTERNAL && options.health->state() == Health::State::kBroken;
  }

  void report(Rpc rpc, int code, const std::string& error,
              std::chrono::steady_clock::duration taken) const {
    if (options.observer != nullptr) options.observer->request_ended(rpc, code, error, taken);
  }
};

[[nodiscard]] inline grpc::Status status_of(const RequestError& error) {
  return {static_cast<grpc::StatusCode>(error.code()), error.what()};
}

[[nodiscard]] inline grpc::Status breakdown_status() {
  return {grpc::StatusCode::UNAVAILABLE, "the server has lost its GPU: use another server"};
}

/// Whether reading them may load a mesh or build its BVH, which is too slow for gRPC's own
/// threads.
[[nodiscard]] inline bool may_build_bvhs(const LoadedSetup::Bodies& bodies, MeshStore& meshes) {
  return std::ranges::any_of(bodies, [&](const auto& named) {
    return std::ranges::any_of(named.second.parts(), [&](const v1::Part& part) {
      return part.has_mesh() && meshes.would_load(part.mesh());
    });
  });
}

[[nodiscard]] inline bool may_build_bvhs(const v1::Setup& setup, MeshStore& meshes) {
  return !setup.meshes().empty() || (!setup.level().empty() && meshes.would_load(setup.level())) ||
         may_build_bvhs(setup.bodies(), meshes);
}

[[nodiscard]] inline Interest interest_of(const grpc::CallbackServerContext& context,
                                          const std::atomic<bool>& cancelled) {
  Interest interest{.cancelled = &cancelled};
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::hours(24 * 365))
    interest.deadline = std::chrono::steady_clock::now() + left;
  return interest;
}

/// A request and its response, whose thousands of small messages share a few allocations.
template <class Request, class Response>
class Exchange {
 public:
  explicit Exchange(size_t request_bytes) : arena_(options_for(request_bytes)) {}

  [[nodiscard]] Request& request() { return *request_; }
  [[nodiscard]] Response& response() { return *response_; }

  [[nodiscard]] Detail detail() const {
    if constexpr (requires { request_->detail(); }) return static_cast<Detail>(request_->detail());
    return Detail::kDamage;
  }

 private:
  [[nodiscard]] static google::protobuf::ArenaOptions options_for(size_t request_bytes) {
    google::protobuf::ArenaOptions options;
    options.max_block_size = size_t{1} << 20U;
    options.start_block_size = std::min(2 * request_bytes + 4096, options.max_block_size);
    return options;
  }

  google::protobuf::Arena arena_;
  Request* request_ = google::protobuf::Arena::CreateMessage<Request>(&arena_);
  Response* response_ = google::protobuf::Arena::CreateMessage<Response>(&arena_);
};

}  // namespace salvo
