// Every example file, and every request in docs/mechanics with what its page says that it returns.
#include <google/protobuf/text_format.h>

#include "tests/mechanics/yard.h"
#include "tools/text/json_reader.h"

namespace salvo::mechanics {
namespace {

std::filesystem::path source_path(const std::string& path) {
  return std::filesystem::path(SALVO_SOURCE_DIR) / path;
}

/// Each substring of `text` between the two marks.
std::vector<std::string> all_between(const std::string& text, const std::string& open,
                                     const std::string& close) {
  std::vector<std::string> found;
  for (size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

/// The value at a path such as "results[0].damage[1].amount", as text.
std::string value_at(const google::protobuf::Message& message, const std::string& path) {
  const size_t dot = path.find('.');
  const std::string step = path.substr(0, dot);
  const size_t bracket = step.find('[');
  const int index = bracket == std::string::npos ? -1 : std::stoi(step.substr(bracket + 1));
  const auto* field = message.GetDescriptor()->FindFieldByName(step.substr(0, bracket));
  const auto& access = *message.GetReflection();
  if (field == nullptr || (index >= 0 && index >= access.FieldSize(message, field)))
    return "missing";
  if (dot != std::string::npos) {
    return value_at(index < 0 ? access.GetMessage(message, field)
                              : access.GetRepeatedMessage(message, field, index),
                    path.substr(dot + 1));
  }
  const auto printed = [&](int at) {
    std::string text;
    google::protobuf::TextFormat::PrintFieldValueToString(message, field, at, &text);
    return text;
  };
  if (!field->is_repeated() || index >= 0) return printed(index);
  std::string list = "[";
  for (int at = 0; at < access.FieldSize(message, field); ++at)
    list += (at > 0 ? ", " : "") + printed(at);
  return list + "]";
}

/// Each claim is a path, `separator` and a value. A decimal is right to the digits that it gives.
void expect_claims(const google::protobuf::Message& response,
                   const std::vector<std::string>& claims, const std::string& separator) {
  EXPECT_FALSE(claims.empty());
  for (const std::string& claim : claims) {
    const std::string path = claim.substr(0, claim.find(separator));
    const std::string said = all_between(claim, separator, " |").at(0);
    std::string value = value_at(response, path);
    if (const size_t point = said.find('.'); point != std::string::npos && value != "missing") {
      value = fmt::format("{:.{}f}", std::stod(value), said.size() - point - 1);
    }
    EXPECT_EQ(value, said) << path;
  }
}

void expect_answer(const std::filesystem::path& file, const std::string& json,
                   const std::vector<std::string>& claims, const std::string& separator) {
  SCOPED_TRACE(file.string());
  if (file.stem() == "sight") {
    v1::SightRequest request;
    read_json(json, file.string(), request);
    expect_claims(engine().sight(request), claims, separator);
  } else if (file.stem() == "estimates") {
    v1::EstimateRequest request;
    read_json(json, file.string(), request);
    expect_claims(engine().estimate(request), claims, separator);
  } else {
    v1::FireRequest request;
    read_json(json, file.string(), request);
    EXPECT_EQ(error_for(request), "");
    expect_claims(engine().fire(request), claims, separator);
  }
}

TEST(Docs, EveryRequestReturnsWhatItsPageSays) {
  int requests = 0;
  for (const auto& page : std::filesystem::directory_iterator(source_path("docs/mechanics"))) {
    for (const std::string& example : all_between(read_text(page.path()), "```json\n", "\n## ")) {
      expect_answer(page.path(), example.substr(0, example.find("```")),
                    all_between(example, "\n| `", "\n"), "` | ");
      ++requests;
    }
  }
  EXPECT_GE(requests, 9);
}

TEST(Examples, EveryRequestReturnsWhatItsCommentSays) {
  int requests = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples/requests"))) {
    const std::string text = read_text(file.path());
    expect_answer(file.path(), text, all_between(text, "// It returns ", "\n"), " = ");
    ++requests;
  }
  EXPECT_GE(requests, 3);
}

v1::Setup example_setup(const std::string& name) {
  v1::Setup setup;
  read_json(read_text(source_path("examples/weapons/" + name + ".json")), name, setup);
  return setup;
}

Yard armed_with(const std::string& name) {
  return Yard(protobuf_text(example_setup(name).weapons().at(name)));
}

TEST(Examples, EveryWeaponHurtsATargetAtPointBlank) {
  int weapons = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples/weapons"))) {
    const v1::Setup setup = example_setup(file.path().stem());
    for (const auto& [name, weapon] : setup.weapons()) {
      const v1::FireResponse response =
          engine().fire(Yard(protobuf_text(weapon)).entity(2, slab(1.5, 3)).request({""}));
      const auto& damage =
          weapon.has_projectile() ? response.flights(0).damage() : response.results(0).damage();
      ASSERT_EQ(damage.size(), 1) << name;
      EXPECT_GT(damage[0].amount(), 0) << name;
      ++weapons;
    }
  }
  EXPECT_GE(weapons, 21);
}

TEST(Examples, TheBloomingRifleGrowsBetweenItsStatedAngles) {
  std::vector<std::string> rounds(12);
  for (size_t n = 0; n < rounds.size(); ++n)
    rounds[n] = fmt::format("continues: true time: {}e-1", n);
  const auto results = armed_with("blooming-rifle").burst(rounds);
  EXPECT_NEAR(0.32 * (1 + results[10].state().bloom()), 1.97, 0.005);
  EXPECT_LT(results[9].state().bloom(), results[10].state().bloom());
}

/// Flies the sniper's bullet as docs/mechanics/bullets.md says, and returns the hit that stops it.
v1::Hit fly_sniper_bullet(const Yard& yard, const std::string& aim) {
  constexpr double kSpeed = 800;
  constexpr double kTick = 1.0 / 60;
  constexpr Point kGravity{0, -9.81, 0};
  v1::ShotResult result =
      yard.fire(fmt::format("{} view_time: 0 first_length: {}", aim, kSpeed * kTick));
  Point velocity = ray_of(result) * kSpeed + kGravity * kTick;
  Point position;
  double travelled = 0;
  for (int tick = 1; tick < 100 && !result.ray_stopped().at(0); ++tick) {
    const double length = result.ray_distances(0);
    position = position + ray_of(result) * length;
    travelled += length;
    const double inside = result.ray_inside().empty() ? 0 : result.ray_inside(0);
    const Point step = velocity * kTick + kGravity * (kTick * kTick / 2);
    velocity = velocity + kGravity * kTick;
    result =
        yard.fire(fmt::format("origin {} aim {} view_time: {} segment {{inside: {} length: "
                              "{} travelled: {} penetration_left: {}}}",
                              text_of(position), text_of(step), tick * kTick, inside, step.length(),
                              travelled, result.ray_penetration_left(0)));
  }
  return result.hits().empty() ? v1::Hit() : *result.hits().rbegin();
}

TEST(Examples, TheSnipersBulletDropsAndMustLeadARunner) {
  // The wall straddles the end of the third tick, and costs a tenth of the budget.
  Yard yard = armed_with("sniper");
  yard.solid(39.5, 40.5, "wood").sheet(800).entity(2, ball(0, 0, 400, 0.12));
  yard.snapshot("time: 1").again(2, "pose {position {x: 4}}");

  const v1::Hit led = fly_sniper_bullet(yard, "aim {x: 1.933 z: -400}");
  EXPECT_EQ(led.entity(), 2);
  EXPECT_NEAR(led.position().y(), 0, 0.005);
  EXPECT_NEAR(led.damage(), 120 * 0.875 * 0.9, 0.05);

  // In a whole second it falls 4.905, and the reticle lifts it by twice 1.226.
  const v1::Hit unled = fly_sniper_bullet(yard, "");
  EXPECT_EQ(unled.material(), "stone");
  EXPECT_NEAR(unled.position().y(), -2.452, 0.005);
}

v1::Flight flight_in(const Yard& yard, const std::string& shot = "") {
  return engine().fire(yard.request({shot})).flights(0);
}

// With drag k, a flat shot covers x in (e^kx - 1) / kv, and has v e^-kx left.
TEST(Examples, TheMagnumSniperIsZeroedAndSlowsAsAFlatShotDoes) {
  const v1::Flight flight = flight_in(armed_with("magnum-sniper").sheet(400));
  EXPECT_NEAR(flight.position().y(), 0, 0.002);
  EXPECT_NEAR(flight.time(), std::expm1(0.00064 * 400) / (0.00064 * 900), 1e-4);
  EXPECT_NEAR(-flight.velocity().z(), 900 * std::exp(-0.00064 * 400), 0.1);
}

TEST(Examples, TheHandGrenadeRisesAsDragAllowsAndKillsWithinFiveMetres) {
  Yard yard = armed_with("hand-grenade");
  // Thrown straight up, it stops after atan(v sqrt(k / g)) / sqrt(gk), at ln(1 + kv² / g) / 2k.
  const double seconds = std::atan(18.5 * std::sqrt(0.0023 / 9.81)) / std::sqrt(9.81 * 0.0023);
  const double height = std::log1p(0.0023 * 18.5 * 18.5 / 9.81) / (2 * 0.0023);
  yard.entity(2, ball(0, height, 5.5, 0.5));
  const v1::Flight flight = flight_in(yard, fmt::format("aim {{y: 1}} fuse_seconds: {}", seconds));
  EXPECT_NEAR(flight.position().y(), height, 0.001);
  EXPECT_NEAR(flight.damage().at(0).amount(), 100, 0.01);
}

TEST(Examples, TheRocketFallsAsAShellAndSparesItsDirectHitTheBlast) {
  const double drop = 9.81 / 2 * std::pow(100.0 / 145, 2);
  const v1::Flight flight = flight_in(armed_with("rocket").entity(2, ball(0, -drop, 100.533, 0.5)));
  EXPECT_NEAR(flight.position().y(), -drop, 0.002);
  EXPECT_EQ(flight.explosions_size(), 1);
  EXPECT_EQ(flight.damage().at(0).amount(), 150);
}

TEST(Examples, TheStickyBombGoesOffWhereItsVictimCarriedIt) {
  Yard yard(protobuf_text(example_setup("sticky-bomb").weapons().at("sticky-bomb")),
            "max_rewind_seconds: 10");
  yard.entity(2, slab(2, 3)).snapshot("time: 1").again(2);
  yard.snapshot("time: 9").again(2, "pose {position {x: 16}}");
  const v1::Flight flight = flight_in(yard, "view_time: 0");
  EXPECT_EQ(flight.time(), 5);
  EXPECT_NEAR(flight.position().x(), 8, 0.001);
  EXPECT_NEAR(flight.damage().at(0).amount(), 1 + 250 * (1 - 0.05 / 4), 0.1);
}

TEST(Examples, TheArrowSlowsAndSticks) {
  const v1::Flight flight = flight_in(armed_with("bow").sheet(20));
  // The path's slope adds a little to a flat shot's drag.
  EXPECT_NEAR(flight.hits().at(0).time(), std::expm1(0.0015 * 20) / (0.0015 * 60), 1e-4);
  EXPECT_NEAR(flight.position().z(), -20, 0.001);
  EXPECT_EQ(flight.time(), 10);
}

TEST(Examples, TheKnifeFallsAsItsFileSays) {
  const v1::Flight flight = flight_in(armed_with("throwing-knife").sheet(5.01));
  EXPECT_NEAR(flight.position().y(), -9.81 / 2 * std::pow(5.0 / 14, 2), 0.001);
}

TEST(Examples, TheSwordHitsOnceAnywhereInItsArcAndNotBeyondItsReach) {
  const auto swing = [](double degrees, double distance) {
    const Point at = offset_aim(degrees, 0) * distance;
    return armed_with("sword").entity(2, ball(at.x, 0, -at.z, 0.01)).fire().damage();
  };
  for (int degrees = -45; degrees <= 45; ++degrees) {
    for (const double distance : {0.3, 1.4})
      EXPECT_EQ(swing(degrees, distance).at(0).amount(), 55) << degrees;
  }
  EXPECT_EQ(swing(0, 1.6).size(), 1);
  EXPECT_EQ(swing(0, 1.62).size(), 0);
}

}  // namespace
}  // namespace salvo::mechanics
