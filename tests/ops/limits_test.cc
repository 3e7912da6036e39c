// Each limit that GetInfo reports, on a real server under a cap on memory.
#include <future>

#include "tests/ops/served.h"

namespace salvo {
namespace {

using testing::AllOf;
using testing::StartsWith;

/// Asks for `amount` of what a limit counts, and throws RequestError if it is refused.
using Ask = std::function<void(const Served&, Client&, int amount)>;

struct LimitCase {
  int limit;
  Ask ask;
  std::string code = "3";
  /// Unless they are set, the limit itself must pass and one more must not.
  int within = limit;
  int beyond = limit + 1;
};

v1::SightRequest crowd_of(int entities) {
  auto request = from_json<v1::SightRequest>("{" + kRangeSetup + "}");
  v1::Snapshot& snapshot = *request.add_snapshots();
  for (int id = 1; id <= entities; ++id) {
    v1::Entity& entity = *snapshot.add_entities();
    entity.set_id(id);
    entity.set_body("ball");
    entity.mutable_pose()->mutable_position()->set_x(static_cast<float>(3 * id));
  }
  request.mutable_query()->add_viewers(1);
  return request;
}

void throw_unless_ok(const grpc::Status& status) {
  if (!status.ok())
    throw RequestError(static_cast<Code>(status.error_code()), status.error_message());
}

void send_bytes(const Served& server, Client& /*client*/, int bytes) {
  // An unknown field, with a length of two bytes.
  const int length = bytes - 3;
  const std::string head{'\x7a', static_cast<char>(length % 128 + 128),
                         static_cast<char>(length / 128)};
  throw_unless_ok(
      call_with_bytes(open_channel(server.address), "GetInfo", head + std::string(length, 'x'))
          .status);
}

void send_nested(const Served& server, Client& /*client*/, int messages) {
  std::string empty_setups;
  while (messages-- > 0) empty_setups.append("\x0a\x00", 2);
  throw_unless_ok(call_with_bytes(open_channel(server.address), "Fire", empty_setups).status);
}

void resume_flights(const Served& /*server*/, Client& client, int flights) {
  v1::FireRequest request = volley(1, 1);
  v1::Projectile& projectile =
      *request.mutable_setup()->mutable_weapons()->at("gun").mutable_projectile();
  projectile.set_speed(1);
  projectile.set_lifetime_seconds(1);
  request.set_until(0);
  const std::string state = client.fire(request).flights().at(0).state();
  request.clear_shots();
  while (flights-- > 0) request.add_flights(state);
  (void)client.fire(request);
}

void send_snapshots(const Served& /*server*/, Client& client, int snapshots) {
  v1::FireRequest request = volley(1, 1);
  for (int time = 1; time < snapshots; ++time) request.add_snapshots()->set_time(time);
  (void)client.fire(request);
}

void send_parts(const Served& /*server*/, Client& client, int parts) {
  v1::FireRequest request = volley(1, 1);
  v1::Body& ball = (*request.mutable_setup()->mutable_bodies())["ball"];
  while (ball.parts_size() < parts) *ball.add_parts() = ball.parts(0);
  (void)client.fire(request);
}

void send_names(const Served& /*server*/, Client& client, int names) {
  v1::FireRequest request = volley(1, 1);
  while (names-- > 0) (*request.mutable_setup()->mutable_materials())[std::to_string(names)];
  (void)client.fire(request);
}

void open_streams(const Served& server, Client& /*client*/, int count) {
  ASSERT_TRUE(server.wait_until([&] { return server.metric("salvo_streams") == 0; }));
  std::deque<PlayStream> streams;
  for (v1::PlayResponse response; count-- > 0;) {
    PlayStream& stream = streams.emplace_back(server.address);
    if (!stream.call->Write(tick_of(kRangeSetup)) || !stream.call->Read(&response))
      throw_unless_ok(stream.ending());
  }
}

/// Each would take minutes. They are cancelled once one is refused, or once all have had a turn.
void queue_estimates(const Served& server, Client& /*client*/, int count) {
  ASSERT_TRUE(server.wait_until([&] { return server.metric("salvo_calls_in_hand") == 0; }));
  const auto started = [&] {
    return server.metric(R"(salvo_queue_duration_seconds_count{lane="bulk"})");
  };
  const double started_before = started();
  v1::EstimateRequest request = trials_at_ball(1 << 24);
  request.mutable_scenarios(0)->set_rounds(16);
  const auto stub = v1::SalvoService::NewStub(open_channel(server.address));
  std::deque<grpc::ClientContext> contexts(count);
  std::atomic<bool> one_ended = false;
  std::vector<std::future<grpc::Status>> calls;
  calls.reserve(count);
  for (grpc::ClientContext& context : contexts) {
    calls.push_back(std::async(std::launch::async, [&] {
      v1::EstimateResponse response;
      grpc::Status status = stub->Estimate(&context, request, &response);
      one_ended = true;
      return status;
    }));
  }
  EXPECT_TRUE(server.wait_until([&] { return one_ended || started() == started_before + count; }));
  for (grpc::ClientContext& context : contexts) context.TryCancel();
  for (auto& call : calls) {
    if (const grpc::Status status = call.get(); status.error_code() != grpc::CANCELLED)
      throw_unless_ok(status);
  }
}

/// This limit refuses nothing: the oldest snapshots go, and a shot at their time is clamped.
void rewind_over_poses(const Served& server, Client& /*client*/, int poses) {
  PlayStream stream(server.address);
  (void)stream.ask(tick_of(kRangeSetup));
  for (int n = 0; n <= poses; ++n) (void)stream.ask(tick_of(ball_snapshot(n / 64.0, 0)));
  if (stream.ask(tick_of(one_shot(R"("view_time": 0)"))).results(0).clamped())
    throw RequestError(Code{}, "clamped");
}

#define ASK(call) [](const Served&, Client& client, int n) { (void)client.call; }

const std::map<std::string, LimitCase> kLimitCases{
    {"message_bytes", {1000, send_bytes, "8"}},
    {"nested_messages", {150000, send_nested}},
    {"shots", {20, ASK(fire(volley(n, 1)))}},
    {"rays", {20, ASK(fire(volley(1, n)))}},
    {"hits", {20, ASK(fire(volley(1, n, v1::DETAIL_HITS))), "8"}},
    {"sight_pairs", {20, ASK(sight(crowd_of(n)))}},
    {"flights", {7, resume_flights}},
    {"snapshots", {20, send_snapshots}},
    {"entities", {20, ASK(sight(crowd_of(n)))}},
    {"history_poses", {20, rewind_over_poses, "0"}},
    {"parts", {20, send_parts}},
    {"names", {20, send_names}},
    {"triangles", {20, ASK(put_mesh(strip_of(n)))}},
    {"mesh_store_bytes", {100000, ASK(put_mesh(strip_of(n))), "8", 100, 10000}},
    {"streams", {3, open_streams, "8"}},
    {"queued_requests", {3, queue_estimates, "8", 3, 8}},
    {"trials", {20, ASK(estimate(trials_at_ball(n)))}},
    {"work", {2000, ASK(cast(fan_of_rays(n)))}},
    {"request_memory_bytes", {4000000, ASK(cast(fan_of_rays(n))), "8", 12000, 120000}},
    {"memory_bytes",
     {kMemoryIsMeasurable ? 100000000 : 1500000000, ASK(fire(volley(n, 4000, v1::DETAIL_HITS))),
      "8", 2, 2000}},
};

#undef ASK

std::vector<std::string> limit_names() {
  std::vector<std::string> names(v1::Limits::descriptor()->field_count());
  for (size_t i = 0; i < names.size(); ++i)
    names[i] = v1::Limits::descriptor()->field(static_cast<int>(i))->name();
  return names;
}

class EachLimit : public testing::TestWithParam<std::string> {};

TEST_P(EachLimit, IsSetByItsFlagReportedAndKept) {
  const std::string& name = GetParam();
  ASSERT_TRUE(kLimitCases.contains(name)) << "a new limit needs a case here";
  const LimitCase& tried = kLimitCases.at(name);
  std::string flag = "--max-" + name + "=" + std::to_string(tried.limit);
  std::ranges::replace(flag, '_', '-');
  const Served server({flag, "--log-level=trace"});
  Client client(server.address);
  EXPECT_EQ(v1::Limits::GetReflection()->GetUInt64(client.info().limits(),
                                                   v1::Limits::descriptor()->FindFieldByName(name)),
            static_cast<uint64_t>(tried.limit));

  const auto outcome = [&](int amount) {
    return refusal_of([&] { tried.ask(server, client, amount); });
  };
  const std::string cause = name == "history_poses"     ? "clamped"
                            : name == "queued_requests" ? "queue is full"
                                                        : std::to_string(tried.limit);
  EXPECT_THAT(outcome(tried.beyond), AllOf(StartsWith(tried.code + ": "), HasSubstr(cause)));
  EXPECT_EQ(outcome(tried.within), "it was accepted");
}

INSTANTIATE_TEST_SUITE_P(OverGrpc, EachLimit, testing::ValuesIn(limit_names()),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace salvo
