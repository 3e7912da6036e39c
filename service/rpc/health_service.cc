#include "service/rpc/health_service.h"

#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include <optional>
#include <utility>

#include "internal/health.pb.h"
#include "service/rpc/wire.h"

namespace salvo {

namespace {

using grpc::health::v1::HealthCheckResponse;
using Serving = HealthCheckResponse::ServingStatus;

/// Bounded, since each call can hold a flow-control window of unread bytes. At most half may be
/// Watches.
constexpr size_t kMaxUnauthenticated = 64;

Serving serving_of(const std::string& service, Health::State state) {
  if (service == "liveness")
    return state == Health::State::kBroken ? HealthCheckResponse::NOT_SERVING
                                           : HealthCheckResponse::SERVING;
  if (!service.empty() && service != "salvo.v1.SalvoService")
    return HealthCheckResponse::SERVICE_UNKNOWN;
  return state == Health::State::kServing ? HealthCheckResponse::SERVING
                                          : HealthCheckResponse::NOT_SERVING;
}

}  // namespace

/// A Check or a Watch. It deletes itself. Its own functions need the service's lock.
class HealthService::Call final : public Reactor {
 public:
  Call(HealthService& owner, bool is_watch, bool is_unauthenticated)
      : owner_(owner), is_watch_(is_watch), is_unauthenticated_(is_unauthenticated) {
    owner_.calls_.insert(this);
    if (is_unauthenticated_) ++owner_.unauthenticated_;
  }

  void begin() {
    if (!is_unauthenticated_) return StartRead(&request_);
    if (owner_.unauthenticated_ > kMaxUnauthenticated / (is_watch_ ? 2 : 1))
      return end({grpc::StatusCode::RESOURCE_EXHAUSTED, "too many health calls without a token"});
    service_ = "";
    report();
  }

  void report() {
    if (!service_ || is_writing_ || has_ended_) return;
    const Serving serving = serving_of(*service_, owner_.health_.state());
    if (!is_watch_ && serving == HealthCheckResponse::SERVICE_UNKNOWN)
      return end({grpc::StatusCode::NOT_FOUND, "ask for the service \"\" or \"liveness\""});
    if (std::exchange(reported_, serving) == serving) return;
    HealthCheckResponse response;
    response.set_status(serving);
    response_ = serialize(response);
    is_writing_ = true;
    has_ended_ = !is_watch_;
    is_watch_ ? StartWrite(&response_) : StartWriteAndFinish(&response_, {}, grpc::Status::OK);
  }

  void end(const grpc::Status& status) {
    if (!std::exchange(has_ended_, true)) Finish(status);
  }

 private:
  void OnReadDone(bool ok) override {
    grpc::health::v1::HealthCheckRequest request;
    const bool parsed = ok && request_.Length() <= 4096 && parse_trusted(request_, request);
    request_.Clear();
    const std::lock_guard lock(owner_.mutex_);
    if (!parsed) return end({grpc::StatusCode::INVALID_ARGUMENT, "this is no HealthCheckRequest"});
    service_ = request.service();
    report();
  }

  void OnWriteDone(bool ok) override {
    const std::lock_guard lock(owner_.mutex_);
    is_writing_ = false;
    ok ? report() : end(grpc::Status::CANCELLED);
  }

  void OnCancel() override {
    const std::lock_guard lock(owner_.mutex_);
    end(grpc::Status::CANCELLED);
  }

  void OnDone() override {
    const std::lock_guard lock(owner_.mutex_);
    owner_.calls_.erase(this);
    if (is_unauthenticated_) --owner_.unauthenticated_;
    delete this;
  }

  HealthService& owner_;
  bool is_watch_;
  bool is_unauthenticated_;
  bool is_writing_ = false;
  bool has_ended_ = false;
  std::optional<std::string> service_;
  std::optional<Serving> reported_;
  grpc::ByteBuffer request_;
  grpc::ByteBuffer response_;
};

HealthService::HealthService(Health& health, const Access* access)
    : health_(health), access_(access) {
  add_method("/grpc.health.v1.Health/Check", false);
  add_method("/grpc.health.v1.Health/Watch", true);
  health_.subscribe(this, [this] {
    const std::lock_guard lock(mutex_);
    for (Call* call : calls_) call->report();
  });
}

HealthService::~HealthService() { health_.unsubscribe(this); }

void HealthService::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (Call* call : calls_) call->end({grpc::StatusCode::UNAVAILABLE, "the server is stopping"});
}

/// As a stream both ways, since gRPC reads any other call's request before it tells us.
void HealthService::add_method(const char* path, bool is_watch) {
  using namespace grpc::internal;
  AddMethod(new RpcServiceMethod(path, RpcMethod::BIDI_STREAMING, nullptr));
  MarkMethodRawCallback(methods_++, new CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                                        [this, is_watch](grpc::CallbackServerContext* context) {
                                          return begin_call(*context, is_watch);
                                        }));
}

HealthService::Reactor* HealthService::begin_call(const grpc::CallbackServerContext& context,
                                                  bool is_watch) {
  const bool is_unauthenticated =
      access_ != nullptr && access_->needs_token() && !access_->admits(authorization_of(context));
  const std::lock_guard lock(mutex_);
  auto* call = new Call(*this, is_watch, is_unauthenticated);
  closed_ ? call->end({grpc::StatusCode::UNAVAILABLE, "the server is stopping"}) : call->begin();
  return call;
}

}  // namespace salvo
