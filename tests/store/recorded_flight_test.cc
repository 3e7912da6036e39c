#include "service/recording/recorded_shot.h"
#include "tests/store/studio.h"
#include "tools/explain/explain_shot.h"
#include "tools/verify/difference.h"

namespace salvo {
namespace {

/// In tick 2, entity 1 throws a grenade that lands 5 ahead. Entity 7 walks toward that place, and
/// entity 8 stands behind a wall. A snapshot is kept for only two ticks.
Ticks grenade_ticks(int count = 50) {
  Ticks ticks(count);
  ticks[0] = parsed<v1::PlayRequest>(R"({"setup": {"max_rewind_seconds": 0.1,
    "weapons": {"grenade": {"range": 99, "radius": 0.05, "blast": {"radius": 4, "damage": 100},
      "projectile": {"speed": 10, "gravity": 8, "lifetime_seconds": 2,
                     "bounce": {"restitution": 0.3, "friction": 5}}}},
    "bodies": {"ball": {"parts": [{"sphere": {"radius": 0.5}}]},
      "yard": {"parts": [
        {"name": "floor", "role": "ROLE_OBSTACLE",
         "box": {"center": {"y": -2.05}, "half_extents": {"x": 50, "y": 1, "z": 50}}},
        {"role": "ROLE_OBSTACLE",
         "box": {"center": {"x": -1}, "half_extents": {"x": 0.1, "y": 5, "z": 50}}}]}}}})");
  for (int n = 0; n < count; ++n) {
    v1::Snapshot& snapshot = *ticks[n].add_snapshots() = parsed<v1::Snapshot>(R"({"entities": [
      {"id": 7, "body": "ball", "pose": {"position": {"z": -5}}},
      {"id": 8, "body": "ball", "pose": {"position": {"x": -2, "z": -5}}}]})");
    if (n == 0)
      *snapshot.add_entities() =
          parsed<v1::Entity>(R"({"id": 9, "body": "yard", "persistent": true})");
    snapshot.set_time(0.05 * n);
    snapshot.mutable_entities(0)->mutable_pose()->mutable_position()->set_x(
        6 - 0.1F * static_cast<float>(n));
    ticks[n].set_tick(n);
    ticks[n].set_detail(v1::DETAIL_HITS);
  }
  *ticks[2].add_shots() =
      parsed<v1::Shot>(R"({"id": 5, "shooter": 1, "weapon": "grenade", "aim": {"z": -1}})");
  return ticks;
}

class RecordedFlights : public Studio {
 protected:
  /// Expects the shot, fired alone, to have the hits and the end of the stream's last flight.
  void expect_alone_to_fly_as_recorded(const fs::path& file, const ShotChoice& choice = {5}) {
    v1::Flight played;
    google::protobuf::RepeatedPtrField<v1::Hit> hits;
    for (const v1::PlayResponse& response : responses_) {
      ASSERT_EQ(response.error(), "");
      if (response.flights().empty()) continue;
      played = *response.flights().rbegin();
      hits.MergeFrom(played.hits());
    }
    *played.mutable_hits() = hits;
    v1::Flight alone = Engine(std::make_unique<ReferenceBackend>())
                           .fire(request_for_recorded_shot(file, choice))
                           .flights(0);
    if (played.status() == v1::FLIGHT_STATUS_CANCELLED) {
      alone.set_status(played.status());
      alone.clear_state();
    }
    // A tick sums only its own hits and blast.
    alone.clear_damage();
    played.clear_damage();
    EXPECT_EQ(first_difference(alone, played), std::nullopt);
  }

  static std::string story(const fs::path& file) {
    const Limits limits;
    MeshStore meshes(limits, [](const SharedMesh&) {});
    ReferenceBackend backend;
    std::string text;
    for_each_recorded_shot(file, {5}, backend, [&](const RecordedShot& shot) {
      text += explain_shot(shot, {limits, meshes}, backend);
    });
    return text;
  }
};

TEST_F(RecordedFlights, AGrenadeIsFollowedToItsBlast) {
  const fs::path file = record(grenade_ticks());
  expect_alone_to_fly_as_recorded(file);
  const std::string text = story(file);
  // It falls 1 in half a second. Entity 7 is then 1.8 aside and 1 above, less its radius.
  for (const char* line :
       {"It saw the world at 0.1000 s, the newest", "At 0.1000 s it left \\(0, 0, 0\\)",
        "At 0.6000 s.* bounced off part 0 \"floor\" of entity 9", "it was at rest",
        "At 2.1000 s it expired", "Entity 7, 1.559 away, took 61.0",
        "Entity 8, 1.736 away, was in cover from 56.[56]", "61.0[0-9]* damage to entity 7"}) {
    EXPECT_THAT(text, testing::ContainsRegex(line));
  }
}

TEST_F(RecordedFlights, EndWhereTheStreamEndedThem) {
  const auto named = parsed<v1::FlightsOfShot>(R"({"shooter": 1, "shot": 5})");
  Ticks detonated = grenade_ticks();
  Ticks cancelled = detonated;
  *detonated[15].add_detonate() = named;
  *cancelled[15].add_cancel() = named;
  for (const auto& [ticks, words] :
       {std::pair{detonated, "was detonated, in tick 15"},
        std::pair{cancelled, "was cancelled, in tick 15"},
        std::pair{grenade_ticks(9), "still moving when the recording"}}) {
    const fs::path file = record(ticks);
    expect_alone_to_fly_as_recorded(file);
    EXPECT_THAT(story(file), HasSubstr(words));
  }
}

TEST_F(RecordedFlights, AreToldFromOthersWithTheSameId) {
  Ticks ticks = grenade_ticks();
  (*ticks[1].add_shots() = ticks[2].shots(0)).set_fuse_seconds(0.3F);
  ticks[1].mutable_shots(0)->mutable_aim()->set_y(1);
  // Only the second is the last in each response from its launch on.
  const fs::path file = record(ticks);
  responses_[1].clear_flights();
  expect_alone_to_fly_as_recorded(file, {5, 1, 2});
}

TEST_F(RecordedFlights, SayWhenTheSetupChangedUnderThem) {
  Ticks ticks = grenade_ticks();
  v1::Setup& setup = *ticks[4].mutable_setup() = ticks[0].setup();
  setup.mutable_weapons()->at("grenade").mutable_projectile()->set_gravity(20);
  const fs::path file = record(ticks);
  EXPECT_THAT(story(file), HasSubstr("On the stream it went otherwise"));
  EXPECT_THAT(failure_of([&] { return request_for_recorded_shot(file, 5); }),
              HasSubstr("flies differently"));
}

TEST_F(RecordedFlights, ABarrelAndAThickRayAreExplainedToo) {
  Ticks ticks = grenade_ticks(3);
  (*ticks[0].mutable_setup()->mutable_weapons())["fist"] =
      parsed<v1::Weapon>(R"({"range": 9, "hitbox_radius": 0.25})");
  *ticks[2].mutable_shots(0) =
      parsed<v1::Shot>(R"({"id": 5, "weapon": "grenade", "detonate": true, "origin": {"z": -5}})");
  *ticks[2].add_shots() =
      parsed<v1::Shot>(R"({"id": 5, "weapon": "fist", "origin": {"x": 4.8}, "aim": {"z": -1}})");
  EXPECT_THAT(
      story(record(ticks)),
      AllOf(HasSubstr("It fired no ray"), HasSubstr("Entity 8, 1.5 away, was in cover from 62.5"),
            HasSubstr("0.25 against hitboxes"), HasSubstr("of entity 7 by 0.25,")));
}

}  // namespace
}  // namespace salvo
