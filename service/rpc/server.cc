#include "service/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <future>

#include "salvo/v1/service.grpc.pb.h"
#include "service/rpc/health_service.h"
#include "service/rpc/listener.h"
#include "service/rpc/play_handler.h"
#include "service/rpc/unary_handler.h"

namespace salvo {
namespace {

// Handlers take raw bytes, so that limits are checked before parsing takes any memory.
using Api = v1::SalvoService;
using RawService = Api::WithRawCallbackMethod_PutMesh<
    Api::WithRawCallbackMethod_Fire<Api::WithRawCallbackMethod_Play<Api::WithRawCallbackMethod_Cast<
        Api::WithRawCallbackMethod_Sight<Api::WithRawCallbackMethod_Estimate<
            Api::WithRawCallbackMethod_GetInfo<Api::Service>>>>>>>;

/// How long the work in flight has to finish when the server stops.
constexpr std::chrono::seconds kLastCall{10};
/// How long the last answers then have to reach their clients.
constexpr std::chrono::seconds kLastBytes{1};
constexpr std::chrono::milliseconds kDrainPoll{5};
constexpr size_t kConnectionBufferBytes = size_t{64} << 20U;
/// Descriptors that the main port leaves for health checks, and as many again for files and
/// metrics.
constexpr size_t kSpareDescriptors = 32;

grpc::Status stopping_status() {
  return {grpc::StatusCode::UNAVAILABLE, "the server is stopping: resume on a new stream"};
}

bool may_offload(Engine& engine) {
  const std::string backend = engine.info().backend();
  return backend == "cuda" || backend == "auto";
}

}  // namespace

bool is_local_address(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  const bool is_loopback =
      host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos;
  return address.starts_with("unix:") || is_loopback || host == "localhost" || host == "[::1]";
}

class Server::Service final : public RawService {
 public:
  Service(Engine& engine, const std::string& address, unsigned cores, ServerOptions options)
      : limits_(engine.context().limits),
        options_(std::move(options)),
        handling_{.engine = engine,
                  .options = options_,
                  .slice_cost = usual_bulk_slice_cost(may_offload(engine), cores),
                  .memory = MemoryBudget(limits_.request_memory_bytes),
                  .bulk_workers = TaskQueue(std::max(cores, 2U), Priority::kBackground),
                  .tick_workers = TaskQueue(cores)} {
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    if (!options_.health_address.empty()) open_health_port();
    open_main_port(address);
  }

  ~Service() override {
    drain({});
    std::unique_lock lock(mutex_);
    const auto open = streams_;
    lock.unlock();
    for (const auto& [key, stream] : open) stream->end(stopping_status());
    main_health_.close();
    close_main_port();
    health_port_.port.reset();
    if (health_port_.server) health_port_.server->Shutdown(std::chrono::system_clock::now());
  }

  [[nodiscard]] const std::string& address() const { return main_port_.address; }
  [[nodiscard]] const std::string& health_address() const { return health_port_.address; }

  [[nodiscard]] ServerLoad load() {
    const std::lock_guard lock(mutex_);
    return {streams_.size(), handling_.calls_in_flight, handling_.memory.used_bytes()};
  }

  void drain(std::chrono::milliseconds grace) {
    options_.health->worsen_to(Health::State::kDraining);
    wait_until_idle(grace);
  }

 private:
  using Bytes = grpc::ByteBuffer;
  using CallContext = grpc::CallbackServerContext;

  /// Each stream may have a connection and a recording, and each call a connection.
  [[nodiscard]] size_t most_descriptors() const {
    return 2 * limits_.streams + limits_.queued_requests + 1024;
  }

  void open_main_port(const std::string& address) {
    grpc::ServerBuilder builder;
    builder.RegisterService(this);
    builder.RegisterCallbackGenericService(&main_health_);
    // A proxy may bring all clients on one connection. Our own refusals should come before gRPC's
    // bounds, which make a client wait, or reset any call.
    const size_t buffer_bytes = std::max(limits_.request_memory_bytes, limits_.message_bytes);
    main_port_ =
        listen(builder, {.address = address,
                         .message_bytes = limits_.message_bytes,
                         .buffer_bytes = buffer_bytes + kConnectionBufferBytes,
                         .calls_per_connection = limits_.streams + limits_.queued_requests + 1024,
                         .most_descriptors = most_descriptors(),
                         .spare_descriptors = 2 * kSpareDescriptors,
                         .reflection = true,
                         .access = options_.access,
                         .observer = options_.observer});
  }

  void wait_until_idle(std::chrono::milliseconds timeout) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    for (ServerLoad left = load(); left.streams + left.calls > 0; left = load()) {
      if (std::chrono::steady_clock::now() >= deadline) return;
      std::this_thread::sleep_for(kDrainPoll);
    }
  }

  void close_main_port() {
    main_port_.port.reset();
    grpc::Server& server = *main_port_.server;
    const auto closed = std::async(
        std::launch::async, [&] { server.Shutdown(std::chrono::system_clock::now() + kLastCall); });
    wait_until_idle(kLastCall);
    // gRPC also waits for each client to acknowledge GOAWAY, which an idle one may never do.
    if (closed.wait_for(kLastBytes) == std::future_status::timeout)
      grpc_server_cancel_all_calls(server.c_server());
  }

  void open_health_port() {
    grpc::ServerBuilder builder;
    builder.RegisterCallbackGenericService(&open_health_);
    health_port_ = listen(builder, {.address = options_.health_address,
                                    .message_bytes = 4096,
                                    .buffer_bytes = kConnectionBufferBytes,
                                    .calls_per_connection = 64,
                                    .most_descriptors = most_descriptors() + kSpareDescriptors,
                                    .spare_descriptors = kSpareDescriptors,
                                    .observer = options_.observer});
  }

  grpc::ServerUnaryReactor* PutMesh(CallContext* context, const Bytes* in, Bytes* out) override {
    return new UnaryHandler<v1::PutMeshRequest, v1::PutMeshResponse>(Rpc::kPutMesh, handling_,
                                                                     *context, *in, *out);
  }

  grpc::ServerUnaryReactor* Fire(CallContext* context, const Bytes* in, Bytes* out) override {
    return new UnaryHandler<v1::FireRequest, v1::FireResponse, FireCall>(Rpc::kFire, handling_,
                                                                         *context, *in, *out);
  }

  grpc::ServerUnaryReactor* Cast(CallContext* context, const Bytes* in, Bytes* out) override {
    return new UnaryHandler<v1::CastRequest, v1::CastResponse, CastCall>(Rpc::kCast, handling_,
                                                                         *context, *in, *out);
  }

  grpc::ServerUnaryReactor* Sight(CallContext* context, const Bytes* in, Bytes* out) override {
    return new UnaryHandler<v1::SightRequest, v1::SightResponse, SightCall>(Rpc::kSight, handling_,
                                                                            *context, *in, *out);
  }

  grpc::ServerUnaryReactor* Estimate(CallContext* context, const Bytes* in, Bytes* out) override {
    return new UnaryHandler<v1::EstimateRequest, v1::EstimateResponse, EstimateCall>(
        Rpc::kEstimate, handling_, *context, *in, *out);
  }

  grpc::ServerUnaryReactor* GetInfo(CallContext* context, const Bytes* in, Bytes* out) override {
    return new UnaryHandler<v1::GetInfoRequest, v1::GetInfoResponse>(Rpc::kGetInfo, handling_,
                                                                     *context, *in, *out);
  }

  grpc::ServerBidiReactor<Bytes, Bytes>* Play(CallContext* context) override {
    const auto stream = std::make_shared<PlayHandler>(handling_, *context,
                                                      [this](PlayHandler* done) { forget(done); });
    std::unique_lock lock(mutex_);
    const grpc::Status admission = stream_admission();
    streams_[stream.get()] = stream;
    lock.unlock();
    if (!admission.ok()) {
      handling_.report(Rpc::kPlay, admission.error_code(), admission.error_message(), {});
      stream->end(admission);
    }
    stream->begin();
    return stream.get();
  }

  [[nodiscard]] grpc::Status stream_admission() const {
    const Health::State state = options_.health->state();
    if (state == Health::State::kBroken) return breakdown_status();
    if (state == Health::State::kDraining) return stopping_status();
    if (streams_.size() < limits_.streams) return grpc::Status::OK;
    return {grpc::StatusCode::RESOURCE_EXHAUSTED,
            "the server has its limit of " + std::to_string(limits_.streams) + " streams"};
  }

  void forget(PlayHandler* stream) {
    ServerObserver* const observer = options_.observer;
    std::unique_lock lock(mutex_);
    auto ended = streams_.extract(stream);
    lock.unlock();
    ended = {};  // Frees its history, which is too slow to do under the lock.
    if (observer != nullptr) observer->call_closed(Rpc::kPlay);
  }

  const Limits& limits_;
  ServerOptions options_;
  Handling handling_;
  std::mutex mutex_;
  std::map<PlayHandler*, std::shared_ptr<PlayHandler>> streams_;
  HealthService main_health_{*options_.health, options_.access};
  HealthService open_health_{*options_.health, nullptr};
  Listener health_port_;
  Listener main_port_;
};

Server::Server(Engine& engine, const std::string& address, unsigned cores, ServerOptions options)
    : service_(std::make_unique<Service>(engine, address, cores, std::move(options))) {}

Server::~Server() = default;

const std::string& Server::address() const { return service_->address(); }

const std::string& Server::health_address() const { return service_->health_address(); }

ServerLoad Server::load() const { return service_->load(); }

void Server::drain(std::chrono::milliseconds grace) { service_->drain(grace); }

}  // namespace salvo
