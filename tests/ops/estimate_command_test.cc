// How `salvo estimate` splits a request, as a real server's metrics show it.
#include <google/protobuf/util/json_util.h>

#include "tests/ops/served.h"

namespace salvo {
namespace {

const std::string kAnsweredEstimates = R"(salvo_requests_total{code="OK",method="Estimate"})";

/// Runs the command on 16 scenarios of 4 rounds, which differ in their time to kill.
void expect_sixteen_estimates_in_order(const Served& server, uint32_t trials) {
  v1::EstimateRequest request = trials_at_ball(trials);
  const v1::Scenario first = request.scenarios(0);
  request.clear_scenarios();
  for (int n = 0; n < 16; ++n) {
    v1::Scenario& scenario = *request.add_scenarios() = first;
    scenario.set_rounds(4);
    scenario.set_health(15);  // The second round of 10 damage kills.
    scenario.set_round_interval_seconds(static_cast<float>(n));
  }
  std::string json;
  ASSERT_TRUE(google::protobuf::util::MessageToJsonString(request, &json).ok());
  Program command({"estimate", save_file("estimate.json", json), "--server", server.address});
  ASSERT_EQ(command.wait(), 0) << command.log();
  const auto response = from_json<v1::EstimateResponse>(command.output());
  ASSERT_EQ(response.estimates_size(), 16);
  for (int n = 0; n < 16; ++n) EXPECT_EQ(response.estimates(n).median_kill_seconds(), n);
}

TEST(EstimateCommand, TheScenariosOfAShortRequestShareOneBatch) {
  const Served server;
  expect_sixteen_estimates_in_order(server, 256);
  EXPECT_EQ(server.metric(R"(salvo_compute_duration_seconds_count{backend="cpu"})"), 1);
}

TEST(EstimateCommand, ALongRequestIsSplitToShowProgress) {
  const Served server;
  expect_sixteen_estimates_in_order(server, 10000);
  EXPECT_GT(server.metric(kAnsweredEstimates), 1);
}

TEST(EstimateCommand, AServerWithLowLimitsGetsSmallerCalls) {
  const Served server({"--max-shots=4"});
  expect_sixteen_estimates_in_order(server, 10);
  EXPECT_EQ(server.metric(kAnsweredEstimates), 16);
}

}  // namespace
}  // namespace salvo
