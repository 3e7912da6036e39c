#include <netinet/in.h>
#include <netinet/tcp.h>

#include <grpcpp/generic/generic_stub.h>

#include <future>
#include <semaphore>

#include "tests/core/spy_backend.h"
#include "tests/service/rig.h"
#include "tools/load/load.h"

namespace salvo {
namespace {

using namespace std::chrono_literals;

/// Sends bytes as they are. A stream's single message looks just like a one-shot call.
std::pair<grpc::Status, std::string> call_raw(const LiveServer& live, const std::string& method,
                                              const std::string& bytes) {
  const grpc::Slice slice(bytes);
  const grpc::ByteBuffer request(&slice, 1);
  grpc::ByteBuffer response;
  grpc::ClientContext context;
  std::promise<grpc::Status> done;
  grpc::GenericStub stub(open_channel(live.server.address()));
  stub.UnaryCall(&context, method, {}, &request, &response,
                 [&](const grpc::Status& status) { done.set_value(status); });
  const grpc::Status status = done.get_future().get();
  grpc::Slice whole;
  (void)response.DumpToSingleSlice(&whole);
  return {status, std::string(whole.begin(), whole.end())};
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Server, AnswersEveryOneShotCallAsTheEngineDoes) {
  LiveServer live;
  const v1::PutMeshRequest upload = upload_of(arena_level()->data());
  EXPECT_EQ(live.client.put_mesh(upload).id(), mesh_id(arena_level()->data()));
  for (const uint32_t size : {10U, 5000U}) {  // Read on gRPC's thread, and on a worker.
    const ConformanceRequests requests = describe(arena_scene(1, {size, size}));
    EXPECT_EQ(differences(live.client.fire(requests.fire), live.engine.fire(requests.fire)), "");
    EXPECT_EQ(differences(live.client.cast(requests.cast), live.engine.cast(requests.cast)), "");
    EXPECT_EQ(differences(live.client.sight(requests.sight), live.engine.sight(requests.sight)),
              "");
  }
  EXPECT_EQ(live.client.fire(shot_at_ball()).results(0).damage(0).amount(), 10);
  EXPECT_EQ(live.client.info().backend(), "cpu");
  EXPECT_EQ(live.client.info().limits().shots(), Limits().shots);
}

TEST(Server, ErrorsArriveWithTheirCodeAndPath) {
  Limits limits;
  limits.message_bytes = 1000;
  LiveServer live(limits);
  v1::FireRequest request = shot_at_ball();
  const auto refusal = [&] { return refusal_of([&] { return live.client.fire(request); }); };
  (*request.mutable_setup()->mutable_weapons())["gun"].set_range(0);
  EXPECT_EQ(refusal(), R"(3: setup.weapons["gun"].range must be above 0, not 0)");
  request.mutable_setup()->set_level("abc");
  EXPECT_THAT(refusal(), testing::StartsWith(R"(5: setup.level is "abc")"));
  request.mutable_setup()->set_level(std::string(1000, 'a'));
  EXPECT_THAT(refusal(), testing::StartsWith("8: "));
}

TEST(Server, RefusesBytesThatDoNotParseOrWouldSwell) {
  const LiveServer live;
  const auto fire = [&](const std::string& bytes) {
    const grpc::Status status = call_raw(live, "/salvo.v1.SalvoService/Fire", bytes).first;
    EXPECT_EQ(status.error_code(), grpc::StatusCode::INVALID_ARGUMENT);
    return status.error_message();
  };
  EXPECT_THAT(fire("\xff\xff\xff"), HasSubstr("do not parse"));
  EXPECT_THAT(fire(repeated("\x1a\xff", 200000)), HasSubstr("do not parse"));
  EXPECT_THAT(fire(repeated({"\x1a\x00", 2}, 2000000)), HasSubstr("more shots than the limit"));
  EXPECT_THAT(fire(repeated({"\x12\x00", 2}, 5000000)),
              HasSubstr("more nested messages than the limit"));
  EXPECT_THAT(fire("\x20\x09"), HasSubstr("detail has the unknown value 9"));

  v1::PlayResponse tick;
  ASSERT_TRUE(
      tick.ParseFromString(call_raw(live, "/salvo.v1.SalvoService/Play", "\xff\xff\xff").second));
  EXPECT_THAT(tick.error(), HasSubstr("do not parse"));
}

TEST(Server, GivesUpOnAPeerThatStopsReadingAsGrpcsOwnListenerWould) {
  LiveServer live;
  (void)live.client.info();
  const std::string& address = live.server.address();
  const int port = std::stoi(address.substr(address.rfind(':') + 1));
  std::vector<int> timeouts;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    sockaddr_in own{};
    sockaddr_in peer{};
    socklen_t length = sizeof own;
    if (getsockname(descriptor, reinterpret_cast<sockaddr*>(&own), &length) != 0 ||
        own.sin_family != AF_INET || ntohs(own.sin_port) != port ||
        getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &length) != 0)
      continue;
    length = sizeof(int);
    getsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeouts.emplace_back(), &length);
  }
  EXPECT_THAT(timeouts, testing::ElementsAre(20000));
}

TEST(Server, WillNotShareAPort) {
  LiveServer live;
  EXPECT_THROW(Server(live.engine, live.server.address()), std::runtime_error);
}

TEST(Server, ListensOnANameOrASocketFileAndRefusesWhatIsNoAddress) {
  Engine engine(make_cpu_backend());
  const std::string file = testing::TempDir() + "salvo_" + std::to_string(getpid());
  EXPECT_EQ(Client(Server(engine, "unix:" + file).address()).info().backend(), "cpu");
  // The client gets the number, since gRPC's resolver leaks when it is given the name.
  const Server named(engine, "localhost:0");
  const std::string port = named.address().substr(named.address().find(':'));
  EXPECT_EQ(Client("127.0.0.1" + port).info().backend(), "cpu");
  std::remove(file.c_str());
  for (const char* address :
       {"", "50051", ":0", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:0x"})
    EXPECT_THAT([&] { Server(engine, address); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("not HOST:PORT")));
}

TEST(Server, TellsLocalAddressesFromOthers) {
  for (const char* address : {"127.0.0.1:1", "localhost:0", "[::1]:5", "unix:/run/salvo"})
    EXPECT_TRUE(is_local_address(address));
  for (const char* address : {"0.0.0.0:1", "[::]:1", "127.example.org:1", ":1"})
    EXPECT_FALSE(is_local_address(address));
}

TEST(Server, DrainingFailsHealthWarnsStreamsAndThenEndsThem) {
  auto live = std::make_unique<LiveServer>();
  const auto health = [&] { return call_raw(*live, "/grpc.health.v1.Health/Check", "").second; };
  PlayStream stream(live->server.address());
  EXPECT_FALSE(stream.ask(tick_of(kRangeSetup)).draining());
  EXPECT_EQ(health(), "\x08\x01");  // SERVING.

  live->server.drain(0ms);
  EXPECT_EQ(health(), "\x08\x02");
  const v1::PlayResponse warned = stream.ask(tick_of(one_shot()));
  EXPECT_TRUE(warned.draining());
  EXPECT_EQ(warned.results_size(), 1);
  EXPECT_EQ(PlayStream(live->server.address()).ending().error_code(),
            grpc::StatusCode::UNAVAILABLE);
  auto ending = std::async(std::launch::async, [&] { return stream.ending(); });
  live.reset();
  EXPECT_EQ(ending.get().error_code(), grpc::StatusCode::UNAVAILABLE);
}

TEST(Server, ABackendThatIsLostSendsClientsElsewhereWithTheirTicksUnanswered) {
  const ServerOptions options;
  bool is_lost = false;
  Engine engine(std::make_unique<SpyBackend>([&](const Batch&) {
    if (is_lost) options.health->worsen_to(Health::State::kBroken);
    throw BackendError("a fault");
  }));
  const Server server(engine, "127.0.0.1:0", 1, options);
  const auto refusal = [&] {
    return refusal_of([&] { return Client(server.address()).fire(shot_at_ball()); });
  };
  const v1::PlayRequest tick = tick_of(kRangeSetup + "," + one_shot());
  PlayStream stream(server.address());
  EXPECT_EQ(stream.ask(tick).code(), grpc::StatusCode::INTERNAL);
  EXPECT_THAT(refusal(), testing::StartsWith("13: "));

  is_lost = true;
  v1::PlayResponse response;
  EXPECT_TRUE(stream.call->Write(tick));
  EXPECT_FALSE(stream.call->Read(&response));
  EXPECT_EQ(stream.ending().error_code(), grpc::StatusCode::UNAVAILABLE);
  EXPECT_THAT(refusal(), testing::StartsWith("14: "));
  EXPECT_THAT(PlayStream(server.address()).ending().error_message(), HasSubstr("lost its GPU"));
}

TEST(Server, TellsAMatchLogOfEachTickFromTheFirstThatIsAnswered) {
  struct Log final : MatchLog {
    explicit Log(std::string& all) : heard(all) {}
    ~Log() override { heard += "end"; }
    void add(const v1::PlayRequest& request, const v1::PlayResponse& /*response*/,
             const Match& match) noexcept override {
      heard += std::to_string(request.tick()) + ":" + std::to_string(match.history.size()) + " ";
    }
    std::string& heard;
  };
  std::string heard;
  {
    Engine engine(make_cpu_backend());
    const Server server(engine, "127.0.0.1:0", 1,
                        {.open_match_log = [&] { return std::make_unique<Log>(heard); }});
    EXPECT_NE(PlayStream(server.address()).ask(tick_of(one_shot())).code(), 0);
    PlayStream stream(server.address());
    (void)stream.ask(tick_of(R"("tick": 1,)" + kRangeSetup + "," + ball_snapshot(0, 0)));
    EXPECT_NE(stream.ask(tick_of(R"("tick": 2,)" + ball_snapshot(0, 0))).code(), 0);
    (void)stream.ask(tick_of(R"("tick": 3,)" + ball_snapshot(0.5, 0)));
  }
  EXPECT_EQ(heard, "1:1 2:1 3:2 end");
}

TEST(Server, RefusesAStreamPastItsLimitUntilOneVanishes) {
  Limits limits;
  limits.streams = 1;
  struct Closings : ServerObserver {
    void request_ended(Rpc /*rpc*/, int /*code*/, const std::string& /*error*/,
                       std::chrono::steady_clock::duration /*taken*/) override {}
    void connection_closed(Closing /*why*/) override {}
    void call_ended(const std::string& /*cause*/) override {}
    void call_closed(Rpc /*rpc*/) override { count.release(); }
    std::counting_semaphore<> count{0};
  } closings;
  Engine engine(make_cpu_backend(), limits);
  const Server server(engine, "127.0.0.1:0", 2, {.observer = &closings});
  auto first = std::make_unique<PlayStream>(server.address());
  (void)first->ask(tick_of(kRangeSetup));
  EXPECT_EQ(PlayStream(server.address()).ending().error_code(),
            grpc::StatusCode::RESOURCE_EXHAUSTED);
  first.reset();
  for (int n = 0; n < 2; ++n) ASSERT_TRUE(closings.count.try_acquire_for(30s));
  EXPECT_EQ(PlayStream(server.address()).ask(tick_of(kRangeSetup)).code(), 0);
}

TEST(Server, AClientThatStopsReadingIsHeldBackAndLosesNothing) {
  constexpr int kTicks = 600;  // With 86 kB an answer, far more than any buffer holds.
  std::atomic<int> computed = 0;
  const LiveServer live({}, std::make_unique<SpyBackend>([&](const Batch&) { ++computed; }));
  PlayStream stream(live.server.address());
  const auto setup = tick_of(R"("setup": {"weapons": {"gun": {"range": 1, "pellets": 4000}}})");
  const auto heavy = tick_of(one_shot() + R"(, "detail": "DETAIL_RAYS")");
  (void)stream.ask(setup);
  auto writer = std::async(std::launch::async, [&] {
    v1::PlayRequest tick = heavy;
    for (int n = 0; n < kTicks; tick.set_tick(++n)) EXPECT_TRUE(stream.call->Write(tick));
  });
  // A client that does read is the clock: with no backpressure, the first would keep up with it.
  PlayStream reader(live.server.address());
  (void)reader.ask(setup);
  for (int n = 0; n < kTicks; ++n) (void)reader.ask(heavy);
  EXPECT_LT(computed - kTicks, kTicks / 2);

  v1::PlayResponse response;
  for (int n = 0; n < kTicks; ++n)
    ASSERT_TRUE(stream.call->Read(&response) && response.tick() == uint64_t(n));
  writer.get();
}

TEST(Load, SendsEveryTickThroughChurnAndCountsTheAnswers) {
  const LiveServer live;
  LoadOptions options{
      live.server.address(), 3, {.players = 10, .tick_rate = 100, .life_seconds = 0.2}, 0.5};
  const LoadReport steady = run_load(arena_level(), options);
  EXPECT_EQ(steady.ticks, 150U);
  EXPECT_EQ(steady.errors, 0U) << steady.first_error;
  EXPECT_GT(steady.shots_that_hit, 0U);

  options.match_seconds = 0.1;
  options.parse_only = true;
  const LoadReport floor = run_load(arena_level(), options);
  EXPECT_EQ(floor.ticks, 150U - 3 * 5);  // A new match's first tick is not timed.
  EXPECT_EQ(floor.errors + floor.shots_that_hit, 0U);
}

TEST(Load, CountsFailedTicksAsErrors) {
  Limits limits;
  limits.entities = 5;
  const LiveServer live(limits);
  const LoadReport report =
      run_load(arena_level(), {live.server.address(), 1, {.players = 6, .tick_rate = 100}, 0.1});
  EXPECT_EQ(report.errors, 11U);
  EXPECT_THAT(report.first_error, HasSubstr("entities"));
}

}  // namespace
}  // namespace salvo
