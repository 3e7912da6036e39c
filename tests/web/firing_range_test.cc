#include "tools/range/firing_range.h"

#include <fmt/format.h>

#include "host/backends/cpu/cpu_backend.h"
#include "host/conformance/arena.h"
#include "service/engine/read_weapon.h"
#include "tests/store/studio.h"
#include "tools/range/field_guide.h"

namespace salvo {
namespace {

class RangeCalls : public testing::Test {
 protected:
  void open(LengthUnit unit = {}) {
    calls_ = range_.emplace(engine_, std::vector<WeaponFile>{}, make_arena(), unit).calls();
    metre_ = unit.per_metre;
  }

  /// At a height on the dummy that stands 10 m away, 15 degrees to the left.
  Json shoot(const char* call, const Json& weapon, float metres_up) {
    const SinCos bearing = sincos_degrees(15);
    return calls_.at(call)(
        {{"file", 0},
         {"weapon", weapon},
         {"id", 1},
         {"time", 0},
         {"view_time", 0},
         {"round", 0},
         {"origin", json_of(Vec3{0, 1.65F, 26} * metre_)},
         {"skill", 0},
         {"frozen", true},
         {"aim", json_of(Vec3{-10 * bearing.sin, metres_up - 1.65F, -10 * bearing.cos})},
         {"look", Json::array()},
         {"look_seconds", 0}});
  }

  Json curves(const char* weapon) {
    return calls_.at("curves")({{"file", 0},
                                {"weapon", Json::parse(weapon)},
                                {"trials", 3},
                                {"target", "standing"},
                                {"aim", "chest"},
                                {"health", 100},
                                {"farthest", 40},
                                {"skill", 0},
                                {"reaction_seconds", 0},
                                {"aim_error_degrees", 0},
                                {"recoil_control", 0},
                                {"lead", 1}});
  }

  Engine engine_{make_cpu_backend()};
  std::optional<FiringRange> range_;
  PageCalls calls_;
  float metre_ = 1;
};

TEST_F(RangeCalls, TheDummiesAreAtTheirDistancesInAnyUnit) {
  for (const LengthUnit& unit : {LengthUnit{}, LengthUnit{"cm", 100}}) {
    open(unit);
    EXPECT_EQ(calls_.at("open")({})["dummies"].size(), 7U);
    const Json weapon{{"range", 11 * metre_}, {"damage", 10}, {"zone_multipliers", {{"head", 4}}}};
    const Json shot = shoot("fire", weapon, 1.67F);
    EXPECT_EQ(shot["damage"].at(0)["amount"], 40);
    EXPECT_NEAR(length(vector_in(shot["hits"].at(0)["position"]) - vector_in(shot["origin"])),
                (10 - 0.12) * metre_, 1e-3 * metre_);
  }
}

TEST_F(RangeCalls, ThePreviewLandsWhereAssistSendsTheShotAndItsCirclesFade) {
  open();
  const Json preview = shoot("preview", Json::parse(R"({"range": 99, "damage": 1, "pellets": 9,
      "spread": {"cone": {"half_angle_degrees": 30}},
      "assist": {"critical_degrees": 4, "effective_range": 5, "falloff_range": 15}})"),
                             1.9F);
  EXPECT_EQ(preview["assist"], "ASSIST_CRITICAL");
  EXPECT_EQ(preview["paths"].size(), 1U);
  EXPECT_EQ(preview["damage"].at(0)["part"], 0);
  // Half way through its fading, at twice the distance.
  EXPECT_NEAR(preview["circles"]["critical"].get<float>(), 1, 0.05);
}

TEST_F(RangeCalls, TheCameraKicksHoldsAndReturns) {
  open();
  const Json shot =
      shoot("fire", Json::parse(R"({"range": 99, "rounds_per_minute": 120, "magazine": 1,
      "reload_seconds": 3, "recoil": {"top_degrees": 2, "bottom_degrees": 2, "side_degrees": 2,
      "kick_seconds": 0.25, "recovery_delay_seconds": 0.25, "recovery_seconds": 0.5}})"),
            1);
  const Json& path = shot["camera"]["recoil"];
  const size_t eighth = (path.size() - 1) / 8;
  for (const auto& [eighths, up] : {std::pair{0, 0}, {1, 1}, {3, 2}, {6, 1}, {8, 0}})
    EXPECT_NEAR(path[eighths * eighth][1].get<float>(), up, 1e-5) << eighths;
  EXPECT_EQ(shot["seconds_to_next"], 3);
  EXPECT_EQ(shot["rounds_left"], 0);
}

TEST_F(RangeCalls, CurvesHaveAPointOnEitherSideOfAFalloffStep) {
  open();
  const Json got = curves(R"({"range": 99, "damage": 50, "rounds_per_minute": 120,
      "falloff": [{"distance": 13, "scale": 1}, {"distance": 13.001, "scale": 0.5}]})");
  std::map<bool, float> nearest_gap{{true, 1}, {false, 1}};
  for (size_t n = 0; n < got["distances"].size(); ++n) {
    const float distance = got["distances"][n];
    const bool is_near = distance < 13;
    nearest_gap[is_near] = min(nearest_gap[is_near], abs(distance - 13));
    EXPECT_EQ(got["duels"][n]["kill_seconds"], is_near ? 0.5 : 1.5) << distance;
    EXPECT_EQ(got["duels"][n]["damage_per_second"], is_near ? 100 : 50);
    EXPECT_EQ(got["shots_to_kill"]["head"][n], is_near ? 1 : 2);
    EXPECT_EQ(got["shots_to_kill"]["vest"][n], is_near ? 4 : 8);
  }
  EXPECT_LT(nearest_gap[true] + nearest_gap[false], 0.25);
}

TEST_F(RangeCalls, AnErrorStartsWithItsFieldsPath) {
  open();
  EXPECT_THAT(failure_of([&] { return curves(R"({"range": 1, "falloff": [{"scale": -1}]})"); }),
              testing::StartsWith("weapon.falloff[0].scale must be"));
  EXPECT_THAT(failure_of([&] { return curves(R"({"range": 1, "pierce": {"count": 0.5}})"); }),
              testing::StartsWith("weapon.pierce.count"));
}

/// Tries each number of a message at both ends of its stated range, and beyond them.
void try_ranges(const Json& guide, const std::string& type, const Json::json_pointer& at,
                const Json& valid, std::set<std::string>& tried) {
  for (const Json& field : guide[type]) {
    const std::string name = field["name"];
    Json::json_pointer here = at / name;
    if (field["shape"] != "one") here /= field["shape"] == "list" ? "0" : "head";
    if (field.contains("message") && valid.contains(here))
      try_ranges(guide, field["message"], here, valid, tried);
    if (field["type"] != "float" && field["type"] != "uint32") continue;
    ASSERT_TRUE(field.contains("high")) << type << '.' << name << " states no range";
    const auto error_at = [&](double value) {
      Json weapon = valid;
      weapon[here] = value;
      return failure_of([&] { return read_weapon(parsed<v1::Weapon>(weapon.dump()), Field()); });
    };
    const double low = field["low"];
    const double high = field["high"];
    const auto out_of_range =
        testing::ContainsRegex(fmt::format("{0}[^ ]* must be (at|above)|{0}: ", name));
    EXPECT_THAT(error_at(high), Not(out_of_range));
    EXPECT_THAT(error_at(2 * high + 1), out_of_range);
    EXPECT_THAT(error_at(low - std::abs(low) - 1), out_of_range);
    const bool depends_on_others = name == "weights" || name == "falloff_range";
    EXPECT_EQ(testing::Matches(out_of_range)(error_at(low)),
              field["above_low"] || depends_on_others)
        << name;
    tried.insert(fmt::format("{}.{}", type, name));
  }
}

TEST(FieldGuide, EveryRangeInTheProtoIsTheOneThatTheEngineChecks) {
  const Json guide = field_guide();
  std::set<std::string> tried;
  for (
      const char* weapon :
      {R"({"range": 1, "falloff": [{}], "reticle": {}, "spread": {"ball": {}}, "tilt": {}, "tactical": {},
            "recoil": {"recovery_seconds": 1}, "inertia": {"weights": [1]}, "pierce": {},
            "assist": {"effective_range": 1}, "attachments": [{"modifiers": [{"field": "tilt.base_defense"}]}]})",
       R"({"range": 1, "spread": {"cone": {}}, "blast": {"radius": 1},
            "projectile": {"speed": 1, "lifetime_seconds": 1, "bounce": {}}})"})
    try_ranges(guide, "Weapon", Json::json_pointer(), Json::parse(weapon), tried);
  for (const auto& [type, fields] : guide.items()) {
    for (const Json& field : fields)
      EXPECT_EQ(tried.contains(type + '.' + field["name"].get<std::string>()),
                field.contains("high"))
          << field;
  }
}

TEST(FieldGuide, HasUnitsAndDefaults) {
  const Json step = field_guide()["Projectile"][5];
  EXPECT_EQ(step["name"], "step_seconds");
  EXPECT_EQ(step["unit"], "s");
  EXPECT_EQ(step["default"], 1.0 / 256);
  EXPECT_EQ(field_guide()["Bounce"][4]["default"], 90);
}

}  // namespace
}  // namespace salvo
