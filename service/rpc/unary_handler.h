#pragma once

#include <grpcpp/support/server_callback.h>

#include "service/rpc/handling.h"
#include "service/rpc/wire.h"

namespace salvo {

/// One call of a one-shot RPC. `CallType` is void for those that need no backend. It deletes
/// itself.
template <class Request, class Response, class CallType = void>
class UnaryHandler final : public grpc::ServerUnaryReactor {
 public:
  UnaryHandler(Rpc rpc, Handling& handling, grpc::CallbackServerContext& context,
               const grpc::ByteBuffer& request, grpc::ByteBuffer& response)
      : rpc_(rpc),
        handling_(handling),
        interest_(interest_of(context, cancelled_)),
        request_bytes_(request),
        response_bytes_(response),
        memory_(handling.engine.context().memory, MemoryUse::kCall, handling.evictor_of(context)) {
    if (const Connections::Shared connection = handling.connections.authenticate(context.peer()))
      connection->count_message(request.Length());
    ++handling_.calls_in_flight;
    attempt([this] {
      if (request_bytes_.Length() > kSmallBytes) {
        memory_.join_queue(request_bytes_.Length());
        return on_worker([this] { parse(), start(); });
      }
      parse();
      if (builds_bvhs()) return on_worker([this] { start(); });
      try {
        start();
      } catch (const Outrun&) {
        exchange_->response().Clear();
        on_worker([this] { start(); });
      }
    });
  }

  void OnCancel() override { cancelled_ = true; }

  void OnDone() override {
    ServerObserver* const observer = handling_.options.observer;
    const Rpc rpc = rpc_;
    --handling_.calls_in_flight;
    delete this;
    if (observer != nullptr) tell([&] { observer->call_closed(rpc); });
  }

 private:
  /// Up to this size a request is read on gRPC's own thread, in about a tick's time.
  static constexpr size_t kSmallBytes = size_t{64} << 10U;

  template <class Step>
  void attempt(Step step) noexcept {
    try {
      step();
    } catch (...) {
      finish(current_status());
    }
  }

  template <class Step>
  void on_worker(Step step) {
    is_large_ = true;
    handling_.post(handling_.bulk_workers, [this, step] {
      attempt([&] {
        interest_.check();
        step();
      });
    });
  }

  void parse() {
    exchange_.emplace(request_bytes_.Length());
    parse_request(request_bytes_, handling_.limits(), exchange_->request(), &memory_);
  }

  [[nodiscard]] bool builds_bvhs() {
    if constexpr (std::is_void_v<CallType>) {
      return std::is_same_v<Request, v1::PutMeshRequest>;
    } else {
      return may_build_bvhs(exchange_->request().setup(), handling_.engine.context().meshes);
    }
  }

  void start() {
    if constexpr (std::is_same_v<Request, v1::PutMeshRequest>) {
      exchange_->response() = handling_.engine.put_mesh(exchange_->request());
      send();
    } else if constexpr (std::is_same_v<Request, v1::GetInfoRequest>) {
      exchange_->response() = handling_.engine.info();
      send();
    } else {
      {
        const WorkMeter meter({is_large_ ? CpuTime::max() : kGrpcThreadAllowance, interest_});
        call_ = std::make_unique<CallType>(handling_.engine.context(), exchange_->request(),
                                           exchange_->response());
      }
      handling_.engine.start(*call_, {.interest = interest_, .memory = &memory_},
                             [this](const std::optional<RequestError>& error) {
                               attempt([&] { error ? finish(status_of(*error)) : answer(); });
                             });
    }
  }

  /// A large response is serialized on a worker, to free the batcher's thread.
  void answer() {
    if (!is_large_) return send();
    handling_.bulk_workers.post_first([this] { attempt([this] { send(); }); });
  }

  void send() {
    response_bytes_ = serialize(exchange_->response());
    finish(grpc::Status::OK);
  }

  void finish(grpc::Status status) {
    // Freed now, because OnDone runs on a gRPC thread, where freeing would delay ticks.
    call_.reset();
    exchange_.reset();
    memory_.settle(status.ok() ? request_bytes_.Length() + response_bytes_.Length() : 0);
    expect_to_be_read(memory_, response_bytes_.Length());
    if (handling_.is_breakdown(status.error_code())) status = breakdown_status();
    handling_.report(rpc_, status.error_code(), status.error_message(),
                     std::chrono::steady_clock::now() - arrival_);
    Finish(std::move(status));
  }

  Rpc rpc_;
  Handling& handling_;
  std::chrono::steady_clock::time_point arrival_ = std::chrono::steady_clock::now();
  std::atomic<bool> cancelled_ = false;
  Interest interest_;
  const grpc::ByteBuffer& request_bytes_;
  grpc::ByteBuffer& response_bytes_;
  Reservation memory_;
  std::optional<Exchange<Request, Response>> exchange_;
  std::unique_ptr<Call> call_;
  bool is_large_ = false;
};

}  // namespace salvo
