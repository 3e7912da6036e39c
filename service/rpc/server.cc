#include "service/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <future>

#include "host/threads/repeater.h"
#include "salvo/v1/service.grpc.pb.h"
#include "service/rpc/health_service.h"
#include "service/rpc/listener.h"
#include "service/rpc/memory_watch.h"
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

constexpr const char* kRemovedToken = "the stream's token has been removed";

grpc::Status removed_token_status() { return {grpc::StatusCode::UNAUTHENTICATED, kRemovedToken}; }

grpc::Status stopping_status() {
  return {grpc::StatusCode::UNAVAILABLE, "the server is stopping: resume on a new stream"};
}

size_t resident_without_meshes(const MemoryBudget& budget) {
  const size_t resident = resident_bytes();
  return resident - std::min(resident, budget.usage().of(MemoryUse::kMeshes));
}

/// gRPC ends the process if it cannot start one of its own.
void check_room_for_grpc_threads() {
  const TaskQueue as_many(2 * std::clamp(std::thread::hardware_concurrency(), 2U, 16U) + 8);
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
        budget_(*engine.context().memory),
        shares_(limits_, resident_without_meshes(budget_)),
        connections_(std::min(shares_.unauthenticated_connections, main_descriptors() / 2)),
        handling_{.engine = engine,
                  .options = options_,
                  .connections = connections_,
                  .bulk_workers = TaskQueue(std::max(cores, 2U), Priority::kBackground),
                  .tick_workers = TaskQueue(cores, Priority::kNormal, SIZE_MAX),
                  .slow_tick_workers = TaskQueue(1, Priority::kBackground, SIZE_MAX)},
        watch_(budget_, connections_, shares_.arriving_bytes, options_.observer) {
    budget_.restrict_to(shares_.reserved_bytes, limits_.request_memory_bytes);
    housekeeper_.emplace(MemoryWatch::kPause, [this] { keep_house(); });
    check_room_for_grpc_threads();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    if (!options_.health_address.empty()) open_health_port();
    open_main_port(address);
  }

  ~Service() override {
    drain({});
    housekeeper_.reset();
    for (const auto& [key, stream] : open_streams()) stream->end(stopping_status());
    main_health_.close();
    close_main_port();
    health_port_.port.reset();
    if (health_port_.server) health_port_.server->Shutdown(std::chrono::system_clock::now());
  }

  [[nodiscard]] const std::string& address() const { return main_port_.address; }
  [[nodiscard]] const std::string& health_address() const { return health_port_.address; }

  [[nodiscard]] ServerLoad load() {
    const std::lock_guard lock(mutex_);
    return {streams_.size(), handling_.calls_in_flight, budget_.usage()};
  }

  void drain(std::chrono::milliseconds grace) {
    options_.health->worsen_to(Health::State::kDraining);
    wait_until_idle(grace);
  }

 private:
  using Bytes = grpc::ByteBuffer;
  using CallContext = grpc::CallbackServerContext;

  using Streams = std::map<PlayHandler*, std::shared_ptr<PlayHandler>>;

  [[nodiscard]] Streams open_streams() {
    const std::lock_guard lock(mutex_);
    return streams_;
  }

  void keep_house() {
    watch_.check();
    if (++checks_done_ % 100 == 0) (void)health_connections_.limit_arriving_bytes(SIZE_MAX);
    if (options_.access == nullptr || token_changes_ == options_.access->token_changes()) return;
    const uint64_t changes = options_.access->token_changes();
    for (const auto& [key, stream] : open_streams()) {
      if (has_token(*stream)) continue;
      stream->end(removed_token_status());
      if (options_.observer != nullptr) options_.observer->call_ended(kRemovedToken);
    }
    token_changes_ = changes;
  }

  [[nodiscard]] bool has_token(const PlayHandler& stream) const {
    const Access* const access = options_.access;
    return access == nullptr || !access->needs_token() || access->admits(stream.authorization());
  }

  [[nodiscard]] size_t main_descriptors() const {
    return descriptor_ceiling(most_descriptors(), 2 * kSpareDescriptors);
  }

  /// Each stream may have a connection and a recording, and each call a connection.
  [[nodiscard]] size_t most_descriptors() const {
    return 2 * limits_.streams + limits_.queued_requests + 1024;
  }

  void open_main_port(const std::string& address) {
    grpc::ServerBuilder builder;
    builder.RegisterService(this);
    builder.RegisterService(&main_health_);
    // A proxy may bring all clients on one connection. Our own refusals should come before gRPC's
    // bounds, which make a client wait, or reset any call.
    main_port_ =
        listen(builder, {.address = address,
                         .connections = connections_,
                         .message_bytes = limits_.message_bytes,
                         .buffer_bytes = 2 * shares_.arriving_bytes + kConnectionBufferBytes,
                         .calls_per_connection = limits_.streams + limits_.queued_requests + 1024,
                         .most_descriptors = main_descriptors(),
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
    const auto closed = std::make_shared<std::promise<void>>();
    const std::future<void> has_closed = closed->get_future();
    handling_.tick_workers.post_first([&server, closed] {
      server.Shutdown(std::chrono::system_clock::now() + kLastCall);
      closed->set_value();
    });
    wait_until_idle(kLastCall);
    // gRPC also waits for each client to acknowledge GOAWAY, which an idle one may never do.
    if (has_closed.wait_for(kLastBytes) == std::future_status::timeout)
      grpc_server_cancel_all_calls(server.c_server());
    has_closed.wait();
  }

  void open_health_port() {
    grpc::ServerBuilder builder;
    builder.RegisterService(&open_health_);
    health_port_ = listen(builder, {.address = options_.health_address,
                                    .connections = health_connections_,
                                    .message_bytes = 4096,
                                    .buffer_bytes = kConnectionBufferBytes,
                                    .calls_per_connection = 64,
                                    .most_descriptors = descriptor_ceiling(
                                        most_descriptors() + kSpareDescriptors, kSpareDescriptors),
                                    .observer = options_.observer});
  }

  template <class Request, class Response, class CallType = void>
  grpc::ServerUnaryReactor* handle(Rpc rpc, CallContext* context, const Bytes* in, Bytes* out) {
    try {
      return new UnaryHandler<Request, Response, CallType>(rpc, handling_, *context, *in, *out);
    } catch (const std::bad_alloc&) {
      grpc::ServerUnaryReactor* const plain = context->DefaultReactor();
      plain->Finish(current_status());
      return plain;
    }
  }

  grpc::ServerUnaryReactor* PutMesh(CallContext* context, const Bytes* in, Bytes* out) override {
    return handle<v1::PutMeshRequest, v1::PutMeshResponse>(Rpc::kPutMesh, context, in, out);
  }

  grpc::ServerUnaryReactor* Fire(CallContext* context, const Bytes* in, Bytes* out) override {
    return handle<v1::FireRequest, v1::FireResponse, FireCall>(Rpc::kFire, context, in, out);
  }

  grpc::ServerUnaryReactor* Cast(CallContext* context, const Bytes* in, Bytes* out) override {
    return handle<v1::CastRequest, v1::CastResponse, CastCall>(Rpc::kCast, context, in, out);
  }

  grpc::ServerUnaryReactor* Sight(CallContext* context, const Bytes* in, Bytes* out) override {
    return handle<v1::SightRequest, v1::SightResponse, SightCall>(Rpc::kSight, context, in, out);
  }

  grpc::ServerUnaryReactor* Estimate(CallContext* context, const Bytes* in, Bytes* out) override {
    return handle<v1::EstimateRequest, v1::EstimateResponse, EstimateCall>(Rpc::kEstimate, context,
                                                                           in, out);
  }

  grpc::ServerUnaryReactor* GetInfo(CallContext* context, const Bytes* in, Bytes* out) override {
    return handle<v1::GetInfoRequest, v1::GetInfoResponse>(Rpc::kGetInfo, context, in, out);
  }

  grpc::ServerBidiReactor<Bytes, Bytes>* Play(CallContext* context) override {
    std::shared_ptr<PlayHandler> stream;
    grpc::Status admission;
    try {
      stream = std::make_shared<PlayHandler>(handling_, *context,
                                             [this](PlayHandler* done) { forget(done); });
      const std::lock_guard lock(mutex_);
      admission = stream_admission(*stream);
      streams_[stream.get()] = stream;
    } catch (const std::bad_alloc&) {
      return nullptr;  // gRPC then ends the call.
    }
    if (!admission.ok()) {
      handling_.report(Rpc::kPlay, admission.error_code(), admission.error_message(), {});
      stream->end(admission);
    }
    stream->begin();
    return stream.get();
  }

  [[nodiscard]] grpc::Status stream_admission(const PlayHandler& stream) const {
    if (!has_token(stream)) return removed_token_status();  // Since its headers came.
    const Health::State state = options_.health->state();
    if (state == Health::State::kBroken) return breakdown_status();
    if (state == Health::State::kDraining) return stopping_status();
    if (streams_.size() < limits_.streams) return grpc::Status::OK;
    return {grpc::StatusCode::RESOURCE_EXHAUSTED,
            "the server has its limit of " + std::to_string(limits_.streams) + " streams"};
  }

  /// A history is too slow to free on gRPC's threads.
  void forget(PlayHandler* stream) noexcept {
    const auto free = [this, stream] {
      std::unique_lock lock(mutex_);
      auto ended = streams_.extract(stream);
      lock.unlock();
      ended = {};
      if (options_.observer != nullptr) tell([&] { options_.observer->call_closed(Rpc::kPlay); });
    };
    try {
      handling_.tick_workers.post(free);
    } catch (const std::bad_alloc&) {
      free();
    }
  }

  const Limits& limits_;
  ServerOptions options_;
  MemoryBudget& budget_;
  MemoryShares shares_;
  Connections connections_;
  Connections health_connections_{kSpareDescriptors / 2};
  std::mutex mutex_;
  Streams streams_;
  Handling handling_;  ///< Its workers use the two before it.
  MemoryWatch watch_;
  uint64_t token_changes_ = 0;
  uint64_t checks_done_ = 0;
  HealthService main_health_{*options_.health, options_.access};
  HealthService open_health_{*options_.health, nullptr};
  Listener health_port_;
  Listener main_port_;
  std::optional<Repeater> housekeeper_;
};

Server::Server(Engine& engine, const std::string& address, unsigned cores, ServerOptions options)
    : service_(std::make_unique<Service>(engine, address, cores, std::move(options))) {}

Server::~Server() = default;

const std::string& Server::address() const { return service_->address(); }

const std::string& Server::health_address() const { return service_->health_address(); }

ServerLoad Server::load() const { return service_->load(); }

void Server::drain(std::chrono::milliseconds grace) { service_->drain(grace); }

}  // namespace salvo
