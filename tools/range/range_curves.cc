#include "tools/range/range_curves.h"

#include <set>

#include "host/conformance/arena.h"
#include "service/engine/write_result.h"
#include "tools/explain/shot_account.h"
#include "tools/range/dummies.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

constexpr int kEvenDistances = 20;
constexpr size_t kMostFalloffSteps = 12;
/// A kill that takes longer does not count.
constexpr double kDuelSeconds = 6;
constexpr uint32_t kMostDuelRounds = 64;
/// In Y up, the dummy's front is this far ahead of its middle.
constexpr float kChestDepthMetres = 0.12F;

/// To the dummy's chest. A falloff's corners and the end of the range get a point on either side.
std::set<float> curve_distances(const TrialWeapon& weapon, float farthest) {
  std::set<float> distances;
  const float nearest = min(weapon.metre, farthest / kEvenDistances);
  const auto add = [&](float distance) {
    if (distance >= nearest && distance <= farthest) distances.insert(distance);
  };
  add(nearest);
  for (int n = 1; n <= kEvenDistances; ++n) add(farthest * static_cast<float>(n) / kEvenDistances);
  const auto add_edge = [&](float distance) {
    for (const float side : {-1.0F, 1.0F}) add(distance + side * farthest / 400);
  };
  const std::vector<FalloffPoint>& falloff = weapon.spec.falloff;
  for (size_t n = 0; n < std::min(falloff.size(), kMostFalloffSteps); ++n)
    add_edge(falloff[n].distance);
  add_edge(weapon.spec.view.range + weapon.spec.view.thickness.hitbox_radius);
  return distances;
}

/// Whole magazines if they fit, so that damage a second counts the reloads fairly.
uint32_t duel_rounds(const Cadence& cadence) {
  uint32_t rounds = 4;
  while (rounds < kMostDuelRounds && seconds_to_round(cadence, rounds) < kDuelSeconds) ++rounds;
  if (cadence.magazine == 0 || cadence.magazine > kMostDuelRounds) return rounds;
  return std::max(rounds / cadence.magazine, 1U) * cadence.magazine;
}

/// The first part of that name or zone.
std::pair<int, Vec3> find_part(const v1::Body& body, const std::string& name) {
  for (int n = 0; n < body.parts_size(); ++n) {
    const v1::Part& part = body.parts(n);
    if (part.name() != name && part.zone() != name) continue;
    if (part.has_capsule())
      return {n, (vector_of(part.capsule().a()) + vector_of(part.capsule().b())) / 2};
    return {n, vector_of(part.has_box() ? part.box().center() : part.sphere().center())};
  }
  throw RequestError(Code::kInvalidArgument, "the dummy has no " + in_quotes(name));
}

class CurveMeter {
 public:
  CurveMeter(Engine& engine, const TrialWeapon& weapon, const Json& call)
      : engine_(engine),
        weapon_(weapon),
        call_(call),
        farthest_(
            checked(call.at("farthest").get<float>(), {1e-3, 1e7}, Field().field("farthest"))),
        distances_(curve_distances(weapon, farthest_)),
        health_(call.at("health")) {}

  [[nodiscard]] const std::set<float>& distances() const { return distances_; }

  [[nodiscard]] Json duels(uint32_t rounds) const {
    const std::string target = call_.at("target");
    const Dummy dummy{target == "strafing"   ? DummyKind::kStrafing
                      : target == "armoured" ? DummyKind::kArmoured
                                             : DummyKind::kStanding,
                      {},
                      180};
    v1::EstimateRequest request = on_open_floor();
    request.set_trials(call_.at("trials"));
    const bool moves = dummy.kind == DummyKind::kStrafing;
    const double last_seconds = std::min(seconds_to_round(weapon_.spec.cadence, rounds) +
                                             weapon_.spec.view.projectile.lifetime_seconds,
                                         60.0);
    add_dummy_snapshots({&dummy, 1}, weapon_.metre, moves ? -1 : 0,
                        moves ? kStrafeSeconds + last_seconds : 0, *request.mutable_snapshots());

    const Vec3 point = find_part(weapon_.setup.bodies().at("dummy"), call_.at("aim")).second;
    for (const float distance : distances_) {
      v1::Scenario& scenario = add_scenario(distance, point, request);
      scenario.set_rounds(rounds);
      scenario.set_health(health_);
      scenario.mutable_shot()->set_skill(call_.at("skill"));
      v1::Human& human = *scenario.mutable_human();
      human.set_reaction_seconds(call_.at("reaction_seconds"));
      human.set_aim_error_degrees(call_.at("aim_error_degrees"));
      human.set_recoil_control(call_.at("recoil_control"));
      human.set_lead(call_.at("lead"));
      if (moves) scenario.mutable_motion()->set_start_window_seconds(kStrafeSeconds);
    }

    Json points = Json::array();
    for (const v1::ScenarioEstimate& got : estimates(request)) {
      const auto or_null = [](bool has, float value) { return has ? json_of(value) : Json(); };
      points.push_back(
          {{"kill_seconds", or_null(got.has_median_kill_seconds(), got.median_kill_seconds())},
           {"low", or_null(got.has_median_kill_seconds_low(), got.median_kill_seconds_low())},
           {"high", or_null(got.has_median_kill_seconds_high(), got.median_kill_seconds_high())},
           {"damage_per_second", json_of(got.damage_per_second())}});
    }
    return points;
  }

  /// If every ray lands there: the dummy has only that part, and the shot neither tilts nor
  /// spreads.
  [[nodiscard]] Json shots_to_kill(const std::string& zone) const {
    v1::EstimateRequest request = on_open_floor();
    request.set_trials(1);
    const Dummy dummy{DummyKind::kArmoured, {}, 180};
    add_dummy_snapshots({&dummy, 1}, weapon_.metre, 0, 0, *request.mutable_snapshots());
    const v1::Body& body = weapon_.setup.bodies().at("armoured");
    const auto [kept, point] = find_part(body, zone);
    for (int n = 0; n < body.parts_size(); ++n) {
      if (n != kept) request.mutable_snapshots(0)->mutable_entities(0)->add_disabled_parts(n);
    }
    for (const float distance : distances_) {
      v1::Shot& shot = *add_scenario(distance, point, request).mutable_shot();
      shot.set_spread_scale(0);
      shot.set_skill(1e6);
    }
    Json shots = Json::array();
    for (const v1::ScenarioEstimate& got : estimates(request))
      shots.push_back(json_of(std::ceil(health_ / got.mean_damage())));
    return shots;
  }

 private:
  [[nodiscard]] v1::EstimateRequest on_open_floor() const {
    v1::EstimateRequest request;
    *request.mutable_setup() = weapon_.setup;
    MeshData floor;
    const float half = 2 * farthest_ + 20 * weapon_.metre;
    add_box(floor, {{0, -weapon_.metre, 0}, no_rotation()}, {half, weapon_.metre, half}, "");
    *request.mutable_setup()->add_meshes() = upload_of(floor).mesh();
    request.mutable_setup()->set_level(mesh_id(floor));
    return request;
  }

  v1::Scenario& add_scenario(float distance, Vec3 point, v1::EstimateRequest& request) const {
    v1::Scenario& scenario = *request.add_scenarios();
    v1::Shot& shot = *scenario.mutable_shot();
    shot.set_weapon(kTrialWeapon);
    shot.set_target(1);
    shot.set_view_time(0);
    write(Vec3{-point.x, point.y, distance + kChestDepthMetres * weapon_.metre},
          *shot.mutable_origin());
    write(point, *scenario.mutable_human()->mutable_aim_point());
    return scenario;
  }

  [[nodiscard]] google::protobuf::RepeatedPtrField<v1::ScenarioEstimate> estimates(
      const v1::EstimateRequest& request) const {
    v1::EstimateResponse response = engine_.estimate(request);
    for (const v1::ScenarioEstimate& got : response.estimates()) {
      if (!got.error().empty()) throw RequestError(Code::kInvalidArgument, got.error());
    }
    return std::move(*response.mutable_estimates());
  }

  Engine& engine_;
  const TrialWeapon& weapon_;
  const Json& call_;
  float farthest_;
  std::set<float> distances_;
  float health_;
};

}  // namespace

Json measure_curves(Engine& engine, const TrialWeapon& weapon, const Json& call) {
  const CurveMeter meter(engine, weapon, call);
  const uint32_t rounds = duel_rounds(weapon.spec.cadence);
  Json curves{{"rounds", rounds}, {"duels", meter.duels(rounds)}};
  for (const float distance : meter.distances()) curves["distances"].push_back(json_of(distance));
  for (const char* zone : {"head", "chest", "leg", "vest"})
    curves["shots_to_kill"][zone] = meter.shots_to_kill(zone);
  return curves;
}

}  // namespace salvo
