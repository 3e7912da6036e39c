// What the handlers of all RPCs share.
#pragma once

#include <absl/cleanup/cleanup.h>
#include <grpcpp/server_context.h>

#include "host/threads/task_queue.h"
#include "service/rpc/connections.h"
#include "service/rpc/server.h"

namespace salvo {

/// A line of the log is not worth ending the process for.
template <class Telling>
void tell(Telling telling) noexcept {
  try {
    telling();
  } catch (const std::bad_alloc&) {
    return;
  }
}

/// gRPC has few threads, and every match needs them.
inline constexpr CpuTime kGrpcThreadAllowance = std::chrono::milliseconds(2);

struct Handling {
  Engine& engine;
  const ServerOptions& options;
  Connections& connections;
  std::atomic<size_t> calls_in_flight = 0;  ///< One-shot calls only.
  /// For parsing large requests and building BVHs, which would hold up gRPC's own threads.
  TaskQueue bulk_workers;
  // A large tick gets a thread of its own, so that none waits behind another stream's.
  TaskQueue tick_workers;
  TaskQueue slow_tick_workers;

  [[nodiscard]] const Limits& limits() const { return engine.context().limits; }

  /// Throws RESOURCE_EXHAUSTED if too many requests wait for these workers.
  void post(TaskQueue& workers, TaskQueue::Task task) const {
    if (!workers.try_post(std::move(task), limits().queued_requests))
      throw error_of(Ending::kQueueFull);
  }

  /// It holds the call, so it is safe to use after the handler has gone.
  [[nodiscard]] Reservation::Evict evictor_of(grpc::CallbackServerContext& context) const {
    grpc_call_ref(context.c_call());
    return [call = std::shared_ptr<grpc_call>(context.c_call(), grpc_call_unref),
            observer = options.observer](const std::string& cause) {
      (void)grpc_call_cancel_with_status(call.get(), GRPC_STATUS_RESOURCE_EXHAUSTED, cause.c_str(),
                                         nullptr);
      if (observer != nullptr) tell([&] { observer->call_ended(cause); });
    };
  }

  /// Whether the error is due to a permanently lost backend, so that another server could answer
  /// the request.
  [[nodiscard]] bool is_breakdown(int code) const {
    return code == grpc::StatusCode::INTERNAL && options.health->state() == Health::State::kBroken;
  }

  void report(Rpc rpc, int code, const std::string& error,
              std::chrono::steady_clock::duration taken) const noexcept {
    if (options.observer != nullptr)
      tell([&] { options.observer->request_ended(rpc, code, error, taken); });
  }
};

[[nodiscard]] inline grpc::Status status_of(const RequestError& error) {
  return {static_cast<grpc::StatusCode>(error.code()), error.what()};
}

/// For the exception that is being handled. A bare status takes no memory.
[[nodiscard]] inline grpc::Status current_status() noexcept {
  try {
    return status_of(current_request_error());
  } catch (...) {
    return {grpc::StatusCode::RESOURCE_EXHAUSTED, ""};
  }
}

/// A client whose window stays shut would hold a large answer for ever, and TCP sees nothing amiss.
inline void expect_to_be_read(Reservation& memory, size_t answer_bytes) {
  constexpr std::chrono::seconds kGrace{20};
  if (const size_t mebibytes = answer_bytes >> 20U; mebibytes > 0)
    memory.expire_at(std::chrono::steady_clock::now() + kGrace +
                     std::chrono::milliseconds(250 * mebibytes));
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

 private:
  [[nodiscard]] static google::protobuf::ArenaOptions options_for(size_t request_bytes) {
    google::protobuf::ArenaOptions options;
    options.max_block_size = size_t{1} << 20U;
    options.start_block_size = std::min(2 * request_bytes + 4096, options.max_block_size);
    return options;
  }

  google::protobuf::Arena arena_;
  Request* request_ = Request::default_instance().New(&arena_);
  Response* response_ = Response::default_instance().New(&arena_);
};

}  // namespace salvo
