#include "service/rpc/health_service.h"

#include <google/protobuf/wrappers.pb.h>

#include <optional>
#include <utility>

#include "service/rpc/listener.h"
#include "service/rpc/wire.h"

namespace salvo {

/// HealthCheckResponse.ServingStatus.
enum class Serving : uint8_t { kYes = 1, kNo = 2, kUnknownService = 3 };

namespace {

/// Bounded, since each call can hold a flow-control window of unread bytes. At most half may be
/// Watches.
constexpr size_t kMaxUnauthenticated = 64;

Serving serving_of(const std::string& service, Health::State state) {
  if (service == "liveness") return state == Health::State::kBroken ? Serving::kNo : Serving::kYes;
  if (!service.empty() && service != "salvo.v1.SalvoService") return Serving::kUnknownService;
  return state == Health::State::kServing ? Serving::kYes : Serving::kNo;
}

}  // namespace

/// A Check or a Watch. It deletes itself. Its own functions need the service's lock.
class HealthService::Call final : public grpc::ServerGenericBidiReactor {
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
    if (!is_watch_ && serving == Serving::kUnknownService)
      return end({grpc::StatusCode::NOT_FOUND, "ask for the service \"\" or \"liveness\""});
    if (std::exchange(reported_, serving) == serving) return;
    // The response has the layout of this message, and the request that of a StringValue.
    google::protobuf::UInt32Value response;
    response.set_value(static_cast<uint32_t>(serving));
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
    google::protobuf::StringValue request;
    const bool parsed = ok && request_.Length() <= 4096 && parse_trusted(request_, request);
    request_.Clear();
    const std::lock_guard lock(owner_.mutex_);
    if (!parsed) return end({grpc::StatusCode::INVALID_ARGUMENT, "this is no HealthCheckRequest"});
    service_ = request.value();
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

bool HealthService::is_unauthenticated(const grpc::GenericCallbackServerContext& context) const {
  if (access_ == nullptr || !access_->needs_token()) return false;
  const auto header = context.client_metadata().find("authorization");
  return header == context.client_metadata().end() ||
         !access_->admits({header->second.data(), header->second.size()});
}

grpc::ServerGenericBidiReactor* HealthService::CreateReactor(
    grpc::GenericCallbackServerContext* context) {
  const std::string prefix(kHealthPathPrefix);
  const bool is_watch = context->method() == prefix + "Watch";
  if (!is_watch && context->method() != prefix + "Check")
    return CallbackGenericService::CreateReactor(context);  // UNIMPLEMENTED.
  const std::lock_guard lock(mutex_);
  auto* call = new Call(*this, is_watch, is_unauthenticated(*context));
  closed_ ? call->end({grpc::StatusCode::UNAVAILABLE, "the server is stopping"}) : call->begin();
  return call;
}

}  // namespace salvo
