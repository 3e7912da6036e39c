#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

/// Entity 2's face is 5 away at first, and 13 away half a second later.
Yard receding(const std::string& later = "", double start = 0, const std::string& setup = "") {
  Yard yard("", setup);
  yard.snapshot(fmt::format("time: {}", start)).entity(2, slab(5, 6));
  yard.snapshot(fmt::format("time: {}", start + 0.5)).again(2, "pose {position {z: -8}} " + later);
  return yard;
}

TEST(Rewind, MovesEntitiesLinearlyEvenAfterAMonth) {
  EXPECT_EQ(receding().tell(), "hitbox 2.0 13 for 100");
  EXPECT_EQ(receding().tell("view_time: 0.123"), "hitbox 2.0 6.968 for 100");
  EXPECT_EQ(receding("", 2.6e6).tell("view_time: 2600000.123"), "hitbox 2.0 6.968 for 100");
}

TEST(Rewind, IsClampedToTheHistoryAndTheLimit) {
  const auto seen_at = [](const Yard& yard, double time) {
    const v1::ShotResult result = yard.fire(fmt::format("view_time: {}", time));
    return std::pair(result.view_time(), result.clamped());
  };
  EXPECT_EQ(seen_at(receding(), -1), std::pair(0.0, true));
  EXPECT_EQ(seen_at(receding(), 0), std::pair(0.0, false));
  EXPECT_EQ(seen_at(receding(), 2), std::pair(0.5, true));
  EXPECT_EQ(seen_at(receding("", 0, "max_rewind_seconds: 0.125"), 0.25), std::pair(0.375, true));
  EXPECT_EQ(seen_at(receding().snapshot("time: 1.25"), 0), std::pair(0.25, true));
}

TEST(Rewind, TheEarlierSnapshotSaysWhatExists) {
  EXPECT_EQ(receding("disabled_parts: 0").tell("view_time: 0.25"), "hitbox 2.0 9 for 100");
  EXPECT_EQ(receding().entity(3, slab(1, 2)).tell("view_time: 0.25"), "hitbox 2.0 9 for 100");
  EXPECT_EQ(receding().snapshot("time: 1").tell("view_time: 0.9"), "hitbox 2.0 13 for 100");
  EXPECT_EQ(receding().snapshot("time: 1").tell("view_time: 1"), "");
}

TEST(Rewind, DoesNotSweepATeleportOrAChangeOfBody) {
  EXPECT_EQ(receding("teleported: true").tell("view_time: 0.25"), "hitbox 2.0 5 for 100");
  EXPECT_EQ(receding("body: '3'").entity(3, slab(1, 2)).tell("view_time: 0.25"),
            "hitbox 2.0 5 for 100");
}

TEST(Rewind, PresentEntitiesAreSeenAtTheShotsOwnTime) {
  EXPECT_EQ(receding().tell("view_time: 0 time: 0.25 present: 2"), "hitbox 2.0 9 for 100");
  EXPECT_EQ(receding().tell("view_time: 0 time: 7 present: 2"), "hitbox 2.0 13 for 100");
  EXPECT_EQ(receding().tell("view_time: 0 time: 7 present: 3"), "hitbox 2.0 5 for 100");
}

TEST(Rewind, APersistentEntityStaysUntilItIsSentAgainOrRemoved) {
  Yard yard("", "max_rewind_seconds: 99");
  yard.entity(2, slab(5, 6), "persistent: true");
  for (int time = 1; time <= 20; ++time) {
    yard.snapshot(fmt::format("time: {} {}", time, time == 18 ? "removed: 2" : ""));
    if (time == 10) yard.again(2, "persistent: true pose {position {z: -8}}");
  }
  EXPECT_EQ(yard.tell("view_time: 8.5"), "hitbox 2.0 5 for 100");
  EXPECT_EQ(yard.tell("view_time: 9.5"), "hitbox 2.0 9 for 100");
  EXPECT_EQ(yard.tell("view_time: 17.5"), "hitbox 2.0 13 for 100");
  EXPECT_EQ(yard.tell("view_time: 18"), "");
  EXPECT_EQ(yard.tell(), "");
}

TEST(Rewind, FindsTheTipOfAnAnimatedLimbThroughAnyTurn) {
  exact::Chance chance;
  for (int trial = 0; trial < 200; ++trial) {
    // The limb turns about its own centre, which moves in a line, in an entity that moves and
    // turns.
    const Point center = chance.within(2);
    const Point half = chance.within(1).unit();
    const Point shift = chance.within(1);
    const Point travel = chance.within(5);
    const Turn limb = chance.turn();
    const Turn body = chance.turn();
    const double fraction = chance.between(0, 1);
    const Point move = limb(center) * -1 + center + shift;
    const Quat q = limb.rounded();
    Yard yard;
    yard.entity(2, "parts {capsule {a " + text_of(center - half) + "b " + text_of(center + half) +
                       "radius: 0.01}}");
    yard.snapshot("time: 1").again(
        2, fmt::format("pose {{position {} rotation {}}} part_poses: [{}, {}, {}, {}, {}, {}, {}]",
                       text_of(travel), text_of(body), move.x, move.y, move.z, -q.x, -q.y, -q.z,
                       -q.w));

    const Point outward = body.times(fraction)(limb.times(fraction)(half));
    const Point tip = travel * fraction + body.times(fraction)(center + shift * fraction) + outward;
    const Point side = outward.cross(chance.within(1)).unit();
    ASSERT_EQ(yard.tell(fmt::format("view_time: {} origin {} aim {}", fraction,
                                    text_of(tip + side * 9), text_of(side * -1))),
              "hitbox 2.0 8.99 for 100")
        << trial;
  }
}

}  // namespace
}  // namespace salvo::mechanics
