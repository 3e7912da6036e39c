#include "tools/range/range_shots.h"

#include <absl/strings/escaping.h>

#include "kernels/aim/attractor.h"
#include "kernels/aim/recoil.h"
#include "service/engine/write_result.h"
#include "tools/web/scene_json.h"

namespace salvo {
namespace {

/// After this long in a projectile's flight, the dummies stand still.
constexpr float kLongestWatchSeconds = 12;
constexpr int kCameraSamples = 96;

/// A tactical shot and tilt need a target: the dummy nearest to the aim's bearing.
uint32_t aimed_dummy(std::span<const Dummy> dummies, Vec3 origin, Vec3 aim) {
  const auto alignment = [&](const Dummy& dummy) {
    return dot(unit(across(dummy.position - origin, Vec3{0, 1, 0})), aim);
  };
  const auto best = std::ranges::max_element(dummies, {}, alignment);
  return best == dummies.end() ? 0 : static_cast<uint32_t>(best - dummies.begin()) + 1;
}

v1::FireRequest range_request(const TrialWeapon& weapon, std::span<const Dummy> dummies,
                              const Json& call) {
  const Field at;
  const double view_time =
      checked(call.at("view_time").get<double>(), kTime, at.field("view_time"));
  const WeaponView& view = weapon.spec.view;
  v1::FireRequest request;
  *request.mutable_setup() = weapon.setup;
  request.set_detail(v1::DETAIL_HITS);
  const float watched_seconds =
      call.at("frozen") ? 0 : min(view.projectile.lifetime_seconds, kLongestWatchSeconds);
  add_dummy_snapshots(dummies, weapon.metre, view_time, view_time + watched_seconds,
                      *request.mutable_snapshots());

  v1::Shot& shot = *request.add_shots();
  const Vec3 origin = vector_in(call.at("origin"));
  const Vec3 aim = vector_in(call.at("aim"));
  shot.set_id(call.at("id"));
  shot.set_weapon(kTrialWeapon);
  write(origin, *shot.mutable_origin());
  write(aim, *shot.mutable_aim());
  shot.set_time(call.at("time"));
  shot.set_view_time(view_time);
  shot.set_skill(call.at("skill"));
  shot.set_controller(true);
  if (view.tactical.enabled || view.tilt.max_degrees > 0)
    shot.set_target(aimed_dummy(dummies, origin, aim));
  for (const Json& turn : call.at("look"))
    write(Quat{turn.at(0), turn.at(1), turn.at(2), turn.at(3)}, *shot.add_look());
  shot.set_look_interval_seconds(call.at("look_seconds"));
  std::string state;
  if (absl::Base64Unescape(call.value("state", ""), &state) && !state.empty() &&
      !shot.mutable_state()->ParseFromString(state))
    at.field("state").refuse("does not parse");
  return request;
}

v1::FireResponse fire_valid(Engine& engine, const v1::FireRequest& request) {
  v1::FireResponse response = engine.fire(request);
  if (response.results(0).status() == v1::STATUS_INVALID)
    throw RequestError(Code::kInvalidArgument, response.results(0).error());
  return response;
}

Json scene_of_shot(Engine& engine, const TrialWeapon& weapon, const v1::FireRequest& request,
                   const v1::FireResponse& response) {
  return shot_json([&](const v1::FireRequest& again) { return engine.fire(again); }, request,
                   response, weapon.spec.view.blast.radius);
}

Json offset_json(Offset offset) { return {offset.right_degrees, offset.up_degrees}; }

/// Evenly spaced until the weapon is at rest: the recoil, and how much of the player's pull the
/// camera has given back.
Json camera_json(const Recoil& recoil, const v1::Shot& shot, const v1::ShotResult& result) {
  const auto offset_of = [](const v1::Offset& offset) {
    return Offset{offset.right_degrees(), offset.up_degrees()};
  };
  const v1::RecoilState& left = result.state();
  // Bloom fades as the recoil does, so a bloom of 1 tells how much is left.
  const RecoilState state{.from_offset = offset_of(left.from_offset()),
                          .to_offset = offset_of(left.to_offset()),
                          .bloom = 1,
                          .exists = 1};
  const Offset back =
      result.has_rest_direction()
          ? offset_between({}, unit(vector_of(shot.aim())), vector_of(result.rest_direction()))
          : Offset{};
  Json camera{{"seconds", seconds_to_rest(recoil)}};
  for (int n = 0; n <= kCameraSamples; ++n) {
    const RecoilNow now = recoil_at(recoil, state, seconds_to_rest(recoil) * n / kCameraSamples);
    camera["recoil"].push_back(offset_json(now.offset));
    camera["given_back"].push_back(offset_json(back * (1 - now.bloom)));
  }
  return camera;
}

/// As the angles that they span at the distance of the dummy that is aimed at.
Json circles_json(const Assist& assist, float distance) {
  const auto degrees = [&](float half_angle) {
    return json_of(atan2_degrees(Circle::of(assist, half_angle).radius_at(distance), distance));
  };
  return {{"critical", degrees(assist.critical_degrees)},
          {"hit", degrees(assist.hit_degrees)},
          {"pull", degrees(assist.pull_degrees)},
          {"sticky_inner", degrees(assist.sticky_inner_degrees)},
          {"sticky_outer", degrees(assist.sticky_outer_degrees)}};
}

}  // namespace

Json preview_shot(Engine& engine, const TrialWeapon& weapon, std::span<const Dummy> dummies,
                  const Json& call) {
  v1::FireRequest request = range_request(weapon, dummies, call);
  v1::Weapon& steady = request.mutable_setup()->mutable_weapons()->at(kTrialWeapon);
  v1::Shot& shot = *request.mutable_shots(0);
  shot.set_spread_scale(0);
  v1::Attachment& one_true_ray = *steady.add_attachments();
  const auto multiply = [&](const char* field, float factor) {
    v1::Modifier& modifier = *one_true_ray.add_modifiers();
    modifier.set_field(field);
    modifier.set_multiply(factor);
  };
  multiply("pellets", 1 / static_cast<float>(weapon.spec.view.pellets));
  if (steady.has_tilt()) multiply("tilt.max_degrees", 0);

  const v1::FireResponse response = fire_valid(engine, request);
  const v1::ShotResult& result = response.results(0);
  Json preview = scene_of_shot(engine, weapon, request, response);
  preview["assist"] = v1::AssistKind_Name(result.assist());
  preview["look_scale"] = json_of(result.look_scale());
  const Vec3 origin = vector_of(shot.origin());
  if (const uint32_t aimed = aimed_dummy(dummies, origin, vector_of(shot.aim()));
      aimed > 0 && weapon.spec.view.assist.enabled) {
    preview["circles"] =
        circles_json(weapon.spec.view.assist, length(dummies[aimed - 1].position - origin));
  }
  return preview;
}

Json fire_shot(Engine& engine, const TrialWeapon& weapon, std::span<const Dummy> dummies,
               const Json& call) {
  const v1::FireRequest request = range_request(weapon, dummies, call);
  const v1::FireResponse response = fire_valid(engine, request);
  const v1::ShotResult& result = response.results(0);
  Json shot = scene_of_shot(engine, weapon, request, response);
  shot["has_path"] = result.status() == v1::STATUS_OK;
  shot["state"] = absl::Base64Escape(result.state().SerializeAsString());
  if (result.has_state())
    shot["camera"] = camera_json(weapon.spec.view.recoil, request.shots(0), result);

  const Cadence& cadence = weapon.spec.cadence;
  const uint32_t round = call.at("round");
  shot["seconds_to_next"] = seconds_to_round(cadence, round + 1) - seconds_to_round(cadence, round);
  if (cadence.magazine > 0) shot["rounds_left"] = cadence.magazine - 1 - round % cadence.magazine;
  return shot;
}

}  // namespace salvo
