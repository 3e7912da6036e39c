// `salvo replay --shot` and `salvo view` must name the same near miss.
#include <fmt/format.h>

#include "host/backends/reference/reference_backend.h"
#include "tests/view/blobs.h"
#include "tools/explain/explain_shot.h"
#include "tools/text/json_reader.h"
#include "tools/view/shot_picture.h"

namespace salvo::view {
namespace {

/// A ball of radius 1 that a shot down -z passes at a distance of |x| - 1.
struct Ball {
  int id;
  double x;
  double ahead;
  int team = 2;
};

/// The shooter is in team 1, the gun's range is 100, and entity 9 is ignored.
void expect_both_to_name(int id, std::initializer_list<Ball> balls, const std::string& gap = "") {
  std::string entities;
  for (const Ball& ball : balls) {
    entities += fmt::format(
        R"({{"id": {}, "team": {}, "body": "ball", "pose": {{"position": {{"x": {}, "z": {}}}}}}},)",
        ball.id, ball.team, ball.x, -ball.ahead);
  }
  v1::FireRequest request;
  read_json(R"({"setup": {"weapons": {"gun": {"range": 100, "damage": 10}},
                          "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}}},
                "shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}, "team": 1, "ignore": [9]}],
                "detail": "DETAIL_HITS", "snapshots": [{"entities": [)" +
                entities + "]}]}",
            "test", request);
  ReferenceBackend backend;
  const std::string text = explain_shot({.request = request}, test_engine().context(), backend);
  const std::string verdict = draw_shot(test_engine(), request, {}, {{160, 160}}).caption[1];
  EXPECT_THAT(text, HasSubstr(fmt::format("part 0 of entity {} ", id)));
  EXPECT_THAT(verdict, HasSubstr(fmt::format("entity {}'s part 0", id)));
  if (gap.empty()) return;
  EXPECT_THAT(text, HasSubstr(" by " + gap + ","));
  EXPECT_THAT(verdict, HasSubstr(gap + " left of"));
}

TEST(NearMiss, IsTheLeastAngleAndNotTheLeastDistance) {
  // atan(1 / 10) is 5.7 degrees, and atan(2 / 80) is 1.4.
  expect_both_to_name(2, {{1, 2, 10}, {2, 3, 80}}, "2");
}

TEST(NearMiss, IsOutOfRangeOnlyIfThatIsMuchNearerToTheLine) {
  // 0.29 degrees for the far one, against 0.57 and then 2.3.
  expect_both_to_name(1, {{1, 1.5, 50}, {2, 2, 200}}, "0.5");
  expect_both_to_name(2, {{1, 3, 50}, {2, 2, 200}}, "1");
}

TEST(NearMiss, IsATeammateOrAnIgnoredEntityOnlyIfTheRayWentThroughIt) {
  expect_both_to_name(2, {{1, 1.1, 20, 1}, {9, -1.1, 20}, {2, 4, 30}}, "3");
  expect_both_to_name(1, {{1, 0.5, 20, 1}, {2, 4, 30}});
  expect_both_to_name(9, {{9, 0.5, 20}, {2, 4, 30}});
}

TEST(NearMiss, IsNamedHoweverWideTheShotWentButIsNeverBehind) {
  expect_both_to_name(2, {{1, 0, -5}, {2, 11, 10}});  // 45 degrees.
}

}  // namespace
}  // namespace salvo::view
