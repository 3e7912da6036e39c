#include "service/rpc/client.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/support/client_interceptor.h>
#include <grpcpp/version_info.h>

#if GRPC_CPP_VERSION_MINOR < 52
#include <absl/base/internal/sysinfo.h>
#endif

#include "salvo/v1/service.grpc.pb.h"

namespace salvo {
namespace {

namespace hooks = grpc::experimental;

/// gRPC's call credentials require TLS, which loopback and sidecar setups do not use.
class TokenSender final : public hooks::Interceptor,
                          public hooks::ClientInterceptorFactoryInterface {
 public:
  explicit TokenSender(std::string token) : token_(std::move(token)) {}

  hooks::Interceptor* CreateClientInterceptor(hooks::ClientRpcInfo* /*call*/) override {
    return new TokenSender(token_);
  }

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(hooks::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA))
      batch->GetSendInitialMetadata()->emplace("authorization", "Bearer " + token_);
    batch->Proceed();
  }

 private:
  std::string token_;
};

}  // namespace

using Stub = v1::SalvoService::Stub;

std::shared_ptr<grpc::Channel> open_channel(const std::string& address,
                                            const ClientAccess& access) {
#if GRPC_CPP_VERSION_MINOR < 52
  // Abseil looks this up in a file that may be missing, the first time that a lock is contended. If
  // that is just after a `connect`, gRPC 1.51 takes the file's errno for the socket's.
  (void)absl::base_internal::NominalCPUFrequency();
#endif
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto credentials =
      access.tls ? grpc::SslCredentials({access.ca, access.private_key, access.certificate_chain})
                 : grpc::InsecureChannelCredentials();
  std::vector<std::unique_ptr<hooks::ClientInterceptorFactoryInterface>> senders;
  if (!access.token.empty()) senders.push_back(std::make_unique<TokenSender>(access.token));
  return hooks::CreateCustomChannelWithInterceptors(address, credentials, arguments,
                                                    std::move(senders));
}

template <class Response, class Method, class Request>
Response Client::call(Method method, const Request& request) {
  grpc::ClientContext context;
  Response response;
  Stub stub(channel_);
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (status.ok()) return response;
  const auto code = static_cast<Code>(status.error_code());
  throw RequestError(code, (code == Code::kUnavailable ? "no answer from " + address_ + ": " : "") +
                               status.error_message());
}

v1::PutMeshResponse Client::put_mesh(const v1::PutMeshRequest& request) {
  return call<v1::PutMeshResponse>(&Stub::PutMesh, request);
}

v1::FireResponse Client::fire(const v1::FireRequest& request) {
  return call<v1::FireResponse>(&Stub::Fire, request);
}

v1::CastResponse Client::cast(const v1::CastRequest& request) {
  return call<v1::CastResponse>(&Stub::Cast, request);
}

v1::SightResponse Client::sight(const v1::SightRequest& request) {
  return call<v1::SightResponse>(&Stub::Sight, request);
}

v1::EstimateResponse Client::estimate(const v1::EstimateRequest& request) {
  return call<v1::EstimateResponse>(&Stub::Estimate, request);
}

v1::GetInfoResponse Client::info() {
  return call<v1::GetInfoResponse>(&Stub::GetInfo, v1::GetInfoRequest());
}

}  // namespace salvo
