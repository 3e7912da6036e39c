#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

/// At distance 10 the circles' radii are 0.5 (critical), 1 (hit), 2 (pull), 1 and 3 (sticky).
Yard assisted(const std::string& assist = "", const std::string& weapon = "") {
  const auto degrees = [](double radius) { return std::atan(radius / 10) / kDegree; };
  return Yard(fmt::format(
      "{} assist {{critical_degrees: {} hit_degrees: {} pull_degrees: {} sticky_inner_degrees: {}"
      " sticky_outer_degrees: {} sticky_scale: 0.4 effective_range: 20 {}}}",
      weapon, degrees(0.5), degrees(1), degrees(2), degrees(1), degrees(3), assist));
}

/// "HIT 2.0 -> 2.0" is help toward entity 2's part 0, which then took the damage.
std::string help(const Yard& yard, const std::string& shot = "") {
  const v1::ShotResult result = yard.fire(shot);
  std::string text = v1::AssistKind_Name(result.assist()).substr(7);
  if (result.assist() != v1::ASSIST_NONE)
    text += fmt::format(" {}.{}", result.assist_entity(), result.assist_part());
  for (const v1::Damage& damage : result.damage())
    text += fmt::format(" -> {}.{}", damage.entity(), damage.part());
  return text;
}

std::string at_gap(double gap, double distance = 10, const std::string& more = "") {
  return ball(gap + 0.25, 0, distance, 0.25, more);
}

TEST(Assist, TheGapPicksTheCircle) {
  const std::pair<double, std::string> rules[] = {{-0.1, "NONE -> 2.0"},
                                                  {0.49, "CRITICAL 2.0 -> 2.0"},
                                                  {0.51, "HIT 2.0 -> 2.0"},
                                                  {0.99, "HIT 2.0 -> 2.0"},
                                                  {1.01, "PULL 2.0"},
                                                  {1.99, "PULL 2.0"},
                                                  {2.01, "NONE"}};
  for (const auto& [gap, expected] : rules)
    EXPECT_EQ(help(assisted().entity(2, at_gap(gap, 10, "critical: true"))), expected) << gap;
}

TEST(Assist, CirclesNarrowPastTheEffectiveRange) {
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.79, 23))), "HIT 2.0 -> 2.0");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.81, 23))), "PULL 2.0");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.01, 25.1))), "NONE");
  EXPECT_EQ(help(assisted("falloff_range: 60").entity(2, at_gap(0.99, 40))), "HIT 2.0 -> 2.0");
  EXPECT_EQ(help(assisted("falloff_range: 20").entity(2, at_gap(0.01, 20.1))), "NONE");
}

TEST(Assist, AimsJustInsideTheNearestPoint) {
  const Point aim = ray_of(assisted().entity(2, at_gap(0.8)).fire());
  EXPECT_NEAR(aim.x / -aim.z * 10, 0.805, 0.005);
}

TEST(Assist, PullClosesItsFractionOfTheGap) {
  const Point aim = ray_of(assisted().entity(2, at_gap(1.75)).fire());
  EXPECT_TRUE(same_point(aim, Point{0.25 * 1.75, 0, -10}.unit()));
}

TEST(Assist, PullNeverTurnsAMissIntoAHit) {
  // The full pull would pass 0.99 from the aim at 10, straight into a part that no circle
  // reaches.
  EXPECT_EQ(help(assisted().entity(2, at_gap(1.1) + ball(2.97, 0, 30, 0.25))), "PULL 2.0");
}

TEST(Assist, PullDrawsAnAimAtACoveredBodyTowardWhatShows) {
  // The body spans heights -0.1 to 1.9, and shows from 1.3 up.
  Yard yard = assisted().entity(2, slab(10, 10.1), "pose {position {y: 0.9}}");
  yard.entity(3, slab(5, 5.01, "role: ROLE_OBSTACLE"), "pose {position {y: -0.35}}");
  EXPECT_EQ(help(yard), "PULL 2.0 -> 3.0");
  EXPECT_GT(ray_of(yard.fire()).y, 0.01);
}

TEST(Assist, TakesAHeadOverABodyAndPastAHand) {
  const std::string head = at_gap(0.4, 10, "critical: true");
  EXPECT_EQ(help(assisted().entity(2, ball(0, 0, 10, 0.2) + head)), "CRITICAL 2.1 -> 2.1");
  EXPECT_EQ(help(assisted().entity(2, slab(8, 9) + head)), "CRITICAL 2.1 -> 2.1");
  EXPECT_EQ(help(assisted().entity(2, head).entity(3, slab(8, 9))), "NONE -> 3.0");
  EXPECT_EQ(help(assisted().entity(2, slab(8, 9, "role: ROLE_OBSTACLE") + head)), "NONE -> 2.0");
}

TEST(Assist, AHandStillStopsPelletsThatMissTheHead) {
  Yard yard = assisted("", "pellets: 2 spread {pattern {offsets {} offsets {right_degrees: -5}}}");
  const v1::ShotResult result =
      yard.entity(2, slab(8, 9) + at_gap(0.4, 10, "critical: true")).fire();
  ASSERT_EQ(result.hits_size(), 2);
  EXPECT_EQ(result.hits(0).part(), 1);
  EXPECT_EQ(result.hits(1).part(), 0);
}

TEST(Assist, TheLeastAngleWinsThenTheLowerIdThenTheLowerPart) {
  const std::string left = ball(-0.75, 0, 10, 0.25);
  EXPECT_EQ(help(assisted().entity(2, left).entity(3, at_gap(0.6, 15))), "HIT 3.0 -> 3.0");
  EXPECT_EQ(help(assisted().entity(3, left).entity(2, at_gap(0.5))), "HIT 2.0 -> 2.0");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5) + left)), "HIT 2.0 -> 2.0");
}

TEST(Assist, ConsidersOnlyHostileHitboxesAheadAndInRange) {
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5), "team: 1"), "team: 1"), "NONE");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5)), "ignore: 2"), "NONE");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5)), "shooter: 2"), "NONE");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5), "disabled_parts: 0")), "NONE");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5, 10, "role: ROLE_OBSTACLE"))), "NONE");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5, -10))), "NONE");
  EXPECT_EQ(help(assisted("", "range: 9").entity(2, at_gap(0.5))), "NONE");
}

TEST(Assist, ReachesThroughOnlyWhatDoesNotSlowABullet) {
  EXPECT_EQ(help(assisted("", "penetration: 9").sheet(5, "glass").entity(2, at_gap(0.5))), "NONE");
  EXPECT_EQ(help(assisted().sheet(5, "leaves").entity(2, at_gap(0.5))), "HIT 2.0 -> 2.0");
  EXPECT_EQ(help(assisted().entity(2, at_gap(0.5)).entity(3, slab(4, 5, "role: ROLE_VOLUME"))),
            "HIT 2.0 -> 2.0");
}

TEST(Assist, FindsAHeadThatShowsAboveAWall) {
  // The head spans heights 0.3 to 0.7, and the wall's shadow reaches twice the wall's height.
  const auto behind = [](double top) {
    const std::string wall = fmt::format("pose {{position {{y: {}}}}}", top - 1);
    return help(assisted()
                    .entity(2, ball(0, 0.5, 10, 0.2))
                    .entity(3, slab(5, 5.01, "role: ROLE_OBSTACLE"), wall));
  };
  EXPECT_EQ(behind(0.34), "HIT 2.0 -> 2.0");
  EXPECT_EQ(behind(0.36), "NONE -> 3.0");
}

TEST(Assist, ActsBeforeSpreadOrOnEachRayAfterIt) {
  const std::string spread =
      "pellets: 2 spread {pattern {offsets {right_degrees: 3} offsets {up_degrees: 3}}}";
  EXPECT_EQ(help(assisted("", spread).entity(2, ball(0, 0, 10, 0.25))), "NONE");
  const v1::ShotResult each =
      assisted("per_ray: true", spread).entity(2, ball(0, 0, 10, 0.25)).fire();
  EXPECT_EQ(each.hits_size(), 2);
  EXPECT_TRUE(same_point(point_of(each.direction()), {0, 0, -1}, 0));
}

TEST(Stickiness, FallsLinearlyNearAMajorPartForControllersOnly) {
  const std::pair<double, double> scales[] = {{-0.1, 0.4}, {0.9, 0.4}, {2.5, 0.85}, {3.1, 1}};
  for (const auto& [gap, scale] : scales) {
    EXPECT_NEAR(
        assisted().entity(2, at_gap(gap, 10, "major: true")).fire("controller: true").look_scale(),
        scale, 1e-5);
  }
  const std::string spine = at_gap(0.5, 10, "major: true");
  EXPECT_EQ(assisted().entity(2, spine).fire().look_scale(), 1);
  EXPECT_EQ(assisted().entity(2, at_gap(0.5)).fire("controller: true").look_scale(), 1);
  EXPECT_EQ(assisted().sheet(5).entity(2, spine).fire("controller: true").look_scale(), 1);
}

TEST(Assist, ADryShotAimsAndFiresNothing) {
  const Yard yard = assisted().entity(2, at_gap(0.8));
  EXPECT_EQ(help(yard, "dry: true"), "HIT 2.0");
  EXPECT_EQ(yard.fire("dry: true").ray_distances_size(), 0);
  EXPECT_TRUE(same_point(point_of(yard.fire("dry: true").direction()), ray_of(yard.fire()), 0));
}

}  // namespace
}  // namespace salvo::mechanics
