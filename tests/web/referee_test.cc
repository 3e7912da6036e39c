// Each flag, raised by the one thing that it is for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/store/studio.h"
#include "tools/watch/recorded_match.h"

namespace salvo {
namespace {

class Refereed : public Studio {
 protected:
  /// Shooter 1 fires an honest burst at 64 Hz, 600 rounds a minute and five to a magazine, and so
  /// do 2 and 3. `cheat` changes the first one's rounds. Returns "round flag" for each that is
  /// raised.
  std::string flags_of(const std::function<void(int round, v1::Shot&)>& cheat, int rounds = 5) {
    Ticks ticks(8 * rounds + 40);
    ticks[0] = parsed<v1::PlayRequest>(R"({"setup": {
      "meshes": [{"positions": [0.3,-9,-9, 0.3,9,0, 0.3,-9,9], "indices": [0,1,2]}],
      "weapons": {"unrated": {"range": 99},
                  "gun": {"range": 99, "damage": 1, "rounds_per_minute": 600, "magazine": 5,
                          "reload_seconds": 1, "spread": {"cone": {"half_angle_degrees": 0.1}},
                          "recoil": {"recovery_seconds": 0.5}}},
      "bodies": {"player": {"parts": [{"sphere": {"radius": 0.5}}], "eye": {"y": 0.1}}}}})");
    v1::Setup& setup = *ticks[0].mutable_setup();
    setup.set_level(mesh_id(read_mesh(setup.meshes(0), 1, Field())));
    for (size_t n = 0; n < ticks.size(); ++n) {
      *ticks[n].add_snapshots() = parsed<v1::Snapshot>(R"({"entities": [{"id": 1, "body": "player"},
          {"id": 9, "body": "player", "pose": {"position": {"z": -10}}}]})");
      ticks[n].mutable_snapshots(0)->set_time(static_cast<double>(n) / 64);
    }
    for (int round = 0; round < rounds; ++round) {
      const double time = 0.5 + std::ceil(6.4 * round) / 64;  // Its tick's, so some come early.
      for (const uint32_t shooter : {1, 2, 3}) {
        auto shot = parsed<v1::Shot>(R"({"weapon": "gun", "aim": {"z": -1}, "continues": true})");
        shot.set_id(round + 1);
        shot.set_shooter(shooter);
        shot.set_time(time);
        shot.set_view_time(time - 0.05);
        if (shooter == 1) cheat(round, shot);
        *ticks.at(static_cast<size_t>(shot.time() * 64)).add_shots() = shot;
      }
    }

    ReferenceBackend backend;
    const RecordedMatch match({record(ticks)}, backend);
    std::vector<std::string> raised;
    int round = 0;
    for (const LoggedShot& shot : match.log().shots) {
      if (shot.shooter != 1) continue;
      for (size_t flag = 0; flag < kFlagCount; ++flag) {
        if (shot.flags[flag]) raised.push_back(fmt::format("{} {}", round, kFlagWords[flag].key));
      }
      ++round;
    }
    return fmt::to_string(fmt::join(raised, ", "));
  }

  std::string flags_with_round_2(const std::string& change) {
    return flags_of([&](int round, v1::Shot& shot) {
      if (round == 2) shot.MergeFrom(parsed<v1::Shot>(change));
    });
  }
};

TEST_F(Refereed, AnHonestBurstIsNotFlaggedThoughItsTicksRoundItsTimes) {
  EXPECT_EQ(flags_with_round_2("{}"), "");
}

TEST_F(Refereed, ARateThatIsOnlyALittleTooHighIsCaughtAsItAddsUp) {
  const auto every = [](int ticks, const char* weapon) {
    return [=](int round, v1::Shot& shot) {
      shot.set_time(0.5 + round * ticks / 64.0);
      shot.set_view_time(shot.time());
      shot.set_weapon(weapon);
    };
  };
  // Each round gains 6.25 ms, and one tick of 15.6 is forgiven.
  EXPECT_EQ(flags_of(every(6, "gun")), "3 fire_rate, 4 fire_rate");
  EXPECT_EQ(flags_of(every(2, "unrated"), 8), "");
  EXPECT_EQ(flags_of(every(1, "unrated"), 8), "6 fire_rate, 7 fire_rate");
}

TEST_F(Refereed, AMagazineNeedsItsReload) {
  EXPECT_EQ(flags_of([](int, v1::Shot&) {}, 6), "5 ammunition");
}

TEST_F(Refereed, EachOtherCheckHasItsFlag) {
  EXPECT_EQ(flags_with_round_2(R"({"id": 70})"), "2 shot_id, 3 shot_id");
  EXPECT_EQ(flags_with_round_2(R"({"origin": {"x": -1.4}})"), "");
  EXPECT_EQ(flags_with_round_2(R"({"origin": {"x": -1.6}})"), "2 muzzle");
  EXPECT_EQ(flags_with_round_2(R"({"origin": {"x": 0.4}})"), "2 through_wall");
  EXPECT_EQ(flags_with_round_2(R"({"origin": {"x": 0.4}, "eye": {}})"), "");
  EXPECT_EQ(flags_with_round_2(R"({"view_time": 0.5})"), "2 view_time");
  EXPECT_EQ(flags_with_round_2(R"({"state": {}})"), "2 recoil_dropped");
  EXPECT_EQ(flags_with_round_2(R"({"spread_scale": 0})"), "2 no_spread");
  // It turns right round, and only the turn back ends in a hit.
  EXPECT_EQ(flags_with_round_2(R"({"aim": {"z": 1}})"), "3 aim_snap");
}

}  // namespace
}  // namespace salvo
