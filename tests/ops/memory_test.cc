// What clients can make a real server hold.
#include <sys/socket.h>

#include <csignal>
#include <future>

#include "tests/ops/served.h"

namespace salvo {
namespace {

std::string times_over(const std::string& text, size_t times) {
  std::string all = text;
  while (all.size() < times * text.size()) all += all;
  all.resize(times * text.size());
  return all;
}

std::string with_length(char tag, const std::string& bytes) {
  std::string field(1, tag);
  size_t length = bytes.size();
  for (; length >= 128; length /= 128) field += static_cast<char>(length % 128 + 128);
  return field + static_cast<char>(length) + bytes;
}

/// Fails the test if the server's peak memory grows by more while this lives.
class GrowthCheck {
 public:
  GrowthCheck(const Served& server, size_t most_bytes)
      : server_(server), ceiling_(server.peak_resident_bytes() + most_bytes) {}
  ~GrowthCheck() {
    EXPECT_TRUE(!kMemoryIsMeasurable || server_.peak_resident_bytes() <= ceiling_)
        << server_.peak_resident_bytes() << " is over " << ceiling_;
  }
  GrowthCheck(const GrowthCheck&) = delete;
  GrowthCheck& operator=(const GrowthCheck&) = delete;

 private:
  const Served& server_;
  size_t ceiling_;
};

bool is_idle(const Served& server) {
  return server.metric("salvo_streams") == 0 && server.metric("salvo_calls_in_hand") == 0 &&
         server.metric("salvo_request_memory_bytes") == 0;
}

TEST(Memory, RequestsThatWouldSwellAreRefusedBeforeTheyDo) {
  const Served server({"--max-request-memory-bytes=200000000", "--max-triangles=3000000"});
  const GrowthCheck growth(server, 48 * kMebibyte);
  const auto refusal = [&](const std::string& method, const std::string& bytes) {
    return call_with_bytes(open_channel(server.address), method, bytes).status.error_message();
  };
  const auto mesh_of = [](size_t triangles) {
    return with_length('\x0a', with_length('\x12', std::string(3 * triangles, '\0')));
  };
  EXPECT_THAT(refusal("Fire", times_over({"\x1a\x00", 2}, 2000000)), HasSubstr("more shots than"));
  EXPECT_THAT(refusal("Fire", times_over({"\x1a\x00", 2}, 250000)), HasSubstr("would take about"));
  EXPECT_THAT(refusal("Fire", times_over({"\x12\x00", 2}, 2000000)), HasSubstr("would take about"));
  EXPECT_THAT(refusal("Fire", "\x7b" + times_over({"\x0a\x00", 2}, 2000000) + "\x7c"),
              HasSubstr("group"));
  EXPECT_THAT(refusal("PutMesh", mesh_of(3000001)), HasSubstr("more triangles in a mesh than"));
  EXPECT_THAT(refusal("PutMesh", mesh_of(3000000)), HasSubstr("would take about"));
  // 40 kB that ask for 8 million hits.
  EXPECT_THAT(refusal("Fire", volley(2000, 4000, v1::DETAIL_HITS).SerializeAsString()),
              HasSubstr("would take about"));

  PlayStream stream(server.address);
  v1::PlayRequest tick = tick_of(R"("tick": 77)");
  for (int n = 0; n < 250000; ++n) tick.add_shots();
  const v1::PlayResponse refused = stream.ask(tick);
  EXPECT_EQ(std::pair(refused.tick(), refused.code()), std::pair(uint64_t{77}, 8));
  EXPECT_EQ(stream.ask(tick_of(kRangeSetup)).code(), 0);
}

TEST(Memory, ARequestTakesNoMoreThanWasEstimated) {
  const std::vector<std::pair<std::string, std::string>> requests{
      {"PutMesh", strip_of(150000).SerializeAsString()},
      {"Cast", fan_of_rays(300000).SerializeAsString()},
      {"Fire", volley(30000, 1).SerializeAsString()},
      {"Fire", volley(80, 4000, v1::DETAIL_RAYS).SerializeAsString()},
      {"Fire", volley(20, 4000, v1::DETAIL_HITS).SerializeAsString()}};
  for (const auto& [method, bytes] : requests) {
    // The refusal of a server with too little says what it estimated.
    const Served small({"--max-request-memory-bytes=20000000"});
    const std::string refusal =
        call_with_bytes(open_channel(small.address), method, bytes).status.error_message();
    const std::string opening = "the request would take about ";
    ASSERT_TRUE(refusal.starts_with(opening)) << refusal;
    const size_t estimated = std::stoul(refusal.substr(opening.size()));
    const Served server;
    SCOPED_TRACE(method + " of " + std::to_string(bytes.size()));
    // The margin is for code and threads that are used for the first time.
    const GrowthCheck growth(server, estimated + 16 * kMebibyte);
    EXPECT_TRUE(call_with_bytes(open_channel(server.address), method, bytes).status.ok());
  }
}

TEST(Memory, ClientsWithoutATokenCannotMakeTheServerHoldTheirRequests) {
  const Served server({"--token-file", save_file("tokens", "a-token-of-some-length")});
  const GrowthCheck growth(server, 24 * kMebibyte);
  const std::string large(64 * kMebibyte, '\0');
  const auto channel = open_channel(server.address);
  for (const char* method : {"PutMesh", "Play"})
    EXPECT_EQ(call_with_bytes(channel, method, large).status.error_code(), grpc::UNAUTHENTICATED);
  EXPECT_EQ(call_with_bytes(channel, "/grpc.health.v1.Health/Check", large).bytes, "\x08\x01");
}

TEST(Memory, GrpcCutsOffAMessageThatIsFarPastTheLimit) {
  const Served server({"--max-message-bytes=1000000", "--max-request-memory-bytes=1000000"});
  const GrowthCheck growth(server, 128 * kMebibyte);
  const std::string huge(192 * kMebibyte, '\0');
  EXPECT_FALSE(call_with_bytes(open_channel(server.address), "PutMesh", huge).status.ok());
  EXPECT_EQ(Client(server.address).fire(volley(1, 1)).results_size(), 1);
}

TEST(Memory, ACompressedMessageIsNotInflated) {
  const Served server;
  const GrowthCheck growth(server, 16 * kMebibyte);
  grpc::ClientContext context;
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  v1::CastResponse response;
  const auto stub = v1::SalvoService::NewStub(open_channel(server.address));
  EXPECT_EQ(stub->Cast(&context, fan_of_rays(1000000), &response).error_code(),
            grpc::UNIMPLEMENTED);
}

TEST(Overload, AtTenTimesCapacityItRefusesKeepsMatchesGoingAndRecovers) {
  // Each of these is estimated at about 13 MB, so four fit.
  constexpr size_t kBudget = 64 * kMebibyte;
  constexpr int kClients = 40;
  const std::string fire = volley(25, 4000, v1::DETAIL_RAYS).SerializeAsString();
  const std::string cast = fan_of_rays(85000).SerializeAsString();
  const Served server(
      {"--max-request-memory-bytes=" + std::to_string(kBudget), "--log-level=trace"});
  const RawAnswer answers[] = {call_with_bytes(open_channel(server.address), "Fire", fire),
                               call_with_bytes(open_channel(server.address), "Cast", cast)};
  PlayStream match(server.address);
  (void)match.ask(tick_of(kRangeSetup + "," + ball_snapshot(0, 0)));
  // Taking all in would need over 500 MB. gRPC's buffers have a budget of their own.
  const GrowthCheck growth(server, 3 * kBudget);

  std::atomic<int> answered = 0;
  std::atomic<int> refused = 0;
  std::atomic<int> clients_left = kClients;
  std::vector<std::jthread> clients;
  clients.reserve(kClients);
  for (int n = 0; n < kClients; ++n) {
    clients.emplace_back([&, casts = n % 4 == 0] {
      const auto channel = open_channel(server.address);
      for (int round = 0; round < 4; ++round) {
        const RawAnswer got =
            call_with_bytes(channel, casts ? "Cast" : "Fire", casts ? cast : fire);
        ++(got.status.ok() ? answered : refused);
        EXPECT_TRUE(got.status.ok() ? got.bytes == answers[casts].bytes
                                    : got.status.error_code() == grpc::RESOURCE_EXHAUSTED)
            << got.status.error_message();
      }
      --clients_left;
    });
  }
  const v1::PlayRequest tick = tick_of(one_shot());
  do {
    ASSERT_EQ(match.ask(tick).results(0).damage(0).amount(), 10);
  } while (clients_left > 0);
  EXPECT_GT(answered, 0);
  EXPECT_GT(refused, 0);
  const auto refusals = [&](const std::string& method) {
    return server.metric(R"(salvo_requests_total{code="RESOURCE_EXHAUSTED",method=")" + method +
                         "\"}");
  };
  EXPECT_EQ(refusals("Fire") + refusals("Cast"), refused);

  match.context.TryCancel();
  EXPECT_TRUE(server.wait_until([&] { return is_idle(server); }));
  EXPECT_TRUE(call_with_bytes(open_channel(server.address), "Fire", fire).bytes ==
              answers[0].bytes);
}

TEST(Overload, MoreConnectionsThanOpenFilesAreTurnedAwayAndThePortLivesOn) {
  const Served server;
  PlayStream match(server.address);
  (void)match.ask(tick_of(kRangeSetup));
  // Of its 256, which it must first allow itself, 64 are spare and a few are in use.
  std::vector<std::shared_ptr<grpc::Channel>> in_use;
  do {
    in_use.push_back(open_channel(server.address));
  } while (in_use.size() < 300 && call_with_bytes(in_use.back(), "GetInfo", "").status.ok());
  EXPECT_THAT(in_use.size(), testing::AllOf(testing::Gt(150), testing::Le(192)));
  EXPECT_GE(server.metric("salvo_refused_connections_total"), 1);
  EXPECT_EQ(health_of(open_channel(server.health_address)), "SERVING");
  EXPECT_EQ(match.ask(tick_of(one_shot())).results_size(), 1);
  in_use.clear();
  EXPECT_TRUE(
      Program::poll_until([&] { return health_of(open_channel(server.address)) == "SERVING"; }));
}

TEST(VanishedClient, AProcessThatIsKilledMidMatchLeavesNothingBehind) {
  Served server({"--max-streams=8", "--log-level=trace"});
  for (int round = 1; round <= 2; ++round) {
    Program bots(
        {"load", "--server", server.address, "--matches=8", "--tick-rate=200", "--seconds=600"});
    const std::string ticks = R"(salvo_requests_total{code="OK",method="Play"})";
    const double before = server.metric(ticks);
    ASSERT_TRUE(server.wait_until([&] { return server.metric(ticks) > before + 40; }))
        << bots.log();
    EXPECT_EQ(server.metric("salvo_streams"), 8);
    bots.signal(SIGKILL);
    EXPECT_TRUE(server.wait_until([&] { return is_idle(server); }));
  }
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
}

TEST(VanishedClient, ItsTickInFlightIsDropped) {
  const Served server({"--max-rays=100000000", "--log-level=trace"});
  PlayStream stream(server.address);
  const v1::FireRequest heavy = volley(25000, 4000);
  v1::PlayRequest tick;
  *tick.mutable_setup() = heavy.setup();
  *tick.mutable_snapshots() = heavy.snapshots();
  *tick.mutable_shots() = heavy.shots();
  ASSERT_TRUE(stream.call->Write(tick));
  const std::string rays = R"(salvo_rays_total{backend="cpu"})";
  ASSERT_TRUE(server.wait_until([&] { return server.metric(rays) > 0; }));
  stream.context.TryCancel();
  EXPECT_TRUE(server.wait_until([&] { return is_idle(server); }));
  EXPECT_LT(server.metric(rays), 25000 * 4000);
}

}  // namespace
}  // namespace salvo
