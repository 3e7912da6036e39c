// Metrics, logs, health and draining, on a real server.
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <csignal>
#include <future>

#include "tests/ops/served.h"

namespace salvo {
namespace {

/// Each line's members, as text. It fails the test if a line is not a JSON object.
std::vector<std::map<std::string, std::string>> json_lines(const std::string& log) {
  std::vector<std::map<std::string, std::string>> entries;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    google::protobuf::Struct object;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(line, &object).ok()) << line;
    entries.emplace_back();
    for (const auto& [name, value] : object.fields()) entries.back()[name] = value.string_value();
  }
  return entries;
}

TEST(Metrics, CountWhatWasAskedFor) {
  const Served server({"--audit=1", "--log-level=debug"});
  EXPECT_THAT(server.output(), testing::MatchesRegex("listening on 127.0.0.1:[0-9]+\n"
                                                     "metrics on 127.0.0.1:[0-9]+\n"
                                                     "health on 127.0.0.1:[0-9]+\n"));
  Client client(server.address);
  (void)client.fire(volley(3, 7));
  (void)client.cast(fan_of_rays(10000));
  (void)client.estimate(trials_at_ball(100));
  (void)refusal_of([&] { return client.fire(volley(1, 0)); });
  PlayStream stream(server.address);
  EXPECT_EQ(stream.ask(tick_of(one_shot())).code(), 3);
  (void)stream.ask(tick_of(kRangeSetup + "," + one_shot()));

  const std::map<std::string, double> expected{
      {R"(salvo_requests_total{code="OK",method="Play"})", 1},
      {R"(salvo_requests_total{code="INVALID_ARGUMENT",method="Play"})", 1},
      {R"(salvo_requests_total{code="OK",method="Fire"})", 1},
      {R"(salvo_requests_total{code="INVALID_ARGUMENT",method="Fire"})", 1},
      {R"(salvo_request_duration_seconds_count{method="Cast"})", 1},
      {R"(salvo_rays_total{backend="cpu"})", 21 + 10000 + 100 + 1},
      {R"(salvo_batch_size_rays_bucket{backend="cpu",le="4096"})", 3},
      {R"(salvo_compute_duration_seconds_count{backend="cpu"})", 4},
      {R"(salvo_queue_duration_seconds_count{lane="urgent"})", 3},
      {R"(salvo_queue_duration_seconds_count{lane="bulk"})", 1},
      {R"(salvo_limit{name="streams"})", 4096},
      {"salvo_audited_batches_total", 4},
      {"salvo_audit_differences_total", 0},
      {"salvo_streams", 1},
      {"salvo_ready", 1}};
  // A tick is counted after its answer has left.
  EXPECT_TRUE(server.wait_until(
      [&] { return server.metric(R"(salvo_requests_total{code="OK",method="Play"})") > 0; }));
  for (const auto& [series, value] : expected) EXPECT_EQ(server.metric(series), value) << series;
}

TEST(Log, JsonHasOneObjectALineWhateverClientsSend) {
  Served server({"--log-format=json", "--log-level=debug"});
  v1::FireRequest request;
  request.mutable_setup()->set_level("\"}\n{\"level\": \"forged");
  (void)refusal_of([&] { return Client(server.address).fire(request); });
  // A level whose name is not UTF-8, which protobuf itself logs.
  (void)call_with_bytes(open_channel(server.address), "Fire", "\x0a\x03\x12\x01\xff");
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);
  std::vector<std::string> events;
  for (auto& entry : json_lines(server.log())) {
    EXPECT_THAT(entry["time"], testing::MatchesRegex("20..-..-..T..:..:..\\....Z"));
    EXPECT_NE(entry["level"], "forged");
    if (entry["event"] != "grpc") events.push_back(entry["event"] + entry["code"]);
  }
  EXPECT_THAT(events, testing::ElementsAre("backend", "serving", "requestNOT_FOUND", "protobuf",
                                           "requestINVALID_ARGUMENT", "draining", "stopping"));
}

TEST(Log, APortThatIsTakenStopsTheStartWithItsCause) {
  const Served first({"--log-level=warn"});
  EXPECT_EQ(first.log(), "");
  for (const std::string flag : {"--metrics-listen=", "--health-listen="}) {
    Program second({"serve", "--backend=cpu", "--listen=127.0.0.1:0", "--log-format=json",
                    flag + first.address});
    EXPECT_EQ(second.wait(), 1);
    EXPECT_THAT(json_lines(second.log()).back()["message"],
                HasSubstr(first.address + ": is it in use"));
    EXPECT_EQ(second.output(), "");
  }
}

TEST(HealthPort, HasNothingButHealth) {
  const Served server;
  const auto port = open_channel(server.health_address);
  for (const char* service : {"", "liveness", "salvo.v1.SalvoService"})
    EXPECT_EQ(health_of(port, service), "SERVING");
  EXPECT_EQ(health_of(port, "other"), "code 5");
  for (const char* method :
       {"GetInfo", "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"})
    EXPECT_EQ(call_with_bytes(port, method, "").status.error_code(), grpc::UNIMPLEMENTED);
}

TEST(Drain, FailsReadinessButNotLivenessAndFinishesTheWorkInFlight) {
  Served server({"--drain-seconds=600", "--log-level=trace"});
  const auto port = open_channel(server.health_address);
  grpc::ClientContext watching;
  const auto main_port = open_channel(server.address);
  const std::unique_ptr<grpc::ClientReader<google::protobuf::UInt32Value>> watch(
      grpc::internal::ClientReaderFactory<google::protobuf::UInt32Value>::Create(
          main_port.get(),
          {"/grpc.health.v1.Health/Watch", grpc::internal::RpcMethod::SERVER_STREAMING}, &watching,
          google::protobuf::StringValue()));
  google::protobuf::UInt32Value watched;
  EXPECT_TRUE(watch->Read(&watched) && watched.value() == 1);
  PlayStream match(server.address);
  EXPECT_FALSE(match.ask(tick_of(kRangeSetup)).draining());
  auto estimate = std::async(
      std::launch::async, [&] { return Client(server.address).estimate(trials_at_ball(400000)); });
  ASSERT_TRUE(
      server.wait_until([&] { return server.metric(R"(salvo_rays_total{backend="cpu"})") > 0; }));

  server.signal(SIGTERM);
  EXPECT_TRUE(watch->Read(&watched) && watched.value() == 2);
  EXPECT_EQ(health_of(port), "NOT_SERVING");
  EXPECT_EQ(health_of(port, "liveness"), "SERVING");
  EXPECT_EQ(server.metric("salvo_ready"), 0);
  EXPECT_TRUE(match.ask(tick_of(one_shot())).draining());
  match.call->WritesDone();
  EXPECT_EQ(estimate.get().estimates(0).hit().chance(), 1);
  EXPECT_EQ(server.wait(), 0);  // Long before its 600 seconds, though the watch is open.
}

}  // namespace
}  // namespace salvo
