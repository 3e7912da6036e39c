#include "service/engine/write_result.h"

#include "host/pipeline/results_version.h"

namespace salvo {
namespace {

void write_hit(const Scene& scene, const Shot& shot, const Hit& hit, v1::Hit& message) {
  message.set_ray(hit.ray);
  message.set_kind(static_cast<v1::HitKind>(hit.kind));
  message.set_entity(hit.entity);
  message.set_part(hit.part);
  message.set_triangle(hit.triangle);
  if (const std::string_view name = material_name(scene, shot, hit); !name.empty()) {
    message.set_material(name.data(), name.size());
  }
  message.set_distance(hit.distance);
  if (hit.exit_distance != kNoExit) message.set_exit_distance(hit.exit_distance);
  write(hit.position, *message.mutable_position());
  write(hit.normal, *message.mutable_normal());
  message.set_damage(hit.damage);
  message.set_critical(hit.harm == Harm::kCriticalDamage);
}

void write_aim(const ShotOutcome& outcome, v1::ShotResult& result) {
  write(outcome.direction, *result.mutable_direction());
  result.set_assist(static_cast<v1::AssistKind>(outcome.assist.kind));
  result.set_assist_entity(outcome.assist.entity);
  result.set_assist_part(outcome.assist.part);
  result.set_look_scale(outcome.look_scale);
  result.set_max_tilt_degrees(outcome.max_tilt_degrees);
  if (outcome.reports_state != 0) write(outcome.state, *result.mutable_state());
  if (!is_zero(outcome.rest_direction))
    write(outcome.rest_direction, *result.mutable_rest_direction());
  if (outcome.weapon_rotation != Quat{})
    write(outcome.weapon_rotation, *result.mutable_weapon_rotation());
}

void write_damage(const ShotReport& report, Staleness& staleness, v1::ShotResult& result) {
  for (const Damage& damage : report.damage) {
    if (damage.is_of_part != 0) {
      v1::PartDamage& part = *result.mutable_damage()->rbegin()->add_parts();
      part.set_part(damage.part);
      part.set_amount(damage.amount);
      continue;
    }
    v1::Damage& message = *result.add_damage();
    message.set_entity(damage.entity);
    message.set_amount(damage.amount);
    message.set_critical(damage.critical != 0);
    message.set_part(damage.part);
    message.set_stale(staleness.is_stale(report, damage.entity));
  }
}

void write_rays(std::span<const RayOutcome> rays, v1::ShotResult& result) {
  const bool any_inside = std::ranges::any_of(rays, [](auto& ray) { return ray.inside != 0; });
  const bool any_pierced = std::ranges::any_of(rays, [](auto& ray) { return ray.pierced != 0; });
  for (const RayOutcome& ray : rays) {
    for (uint32_t axis = 0; axis < 3; ++axis) result.add_ray_directions(ray.direction[axis]);
    result.add_ray_distances(ray.distance);
    result.add_ray_stopped(ray.stopped != 0);
    result.add_ray_penetration_left(ray.penetration_left);
    if (any_inside) result.add_ray_inside(ray.inside);
    if (any_pierced) result.add_ray_pierced(ray.pierced);
  }
}

}  // namespace

void write(Vec3 v, v1::Vec3& message) {
  message.set_x(v.x);
  message.set_y(v.y);
  message.set_z(v.z);
}

void write(Quat q, v1::Quat& message) {
  message.set_x(q.x);
  message.set_y(q.y);
  message.set_z(q.z);
  message.set_w(q.w);
}

void write(Offset offset, v1::Offset& message) {
  message.set_right_degrees(offset.right_degrees);
  message.set_up_degrees(offset.up_degrees);
}

void write(const RecoilState& state, v1::RecoilState& message) {
  write(state.from_offset, *message.mutable_from_offset());
  write(state.to_offset, *message.mutable_to_offset());
  message.set_time(state.time);
  message.set_round(state.round);
  write(state.start_aim, *message.mutable_start_aim());
  message.set_bloom(state.bloom);
}

void write_result(const Scene& scene, const ShotReport& report, Staleness& staleness,
                  v1::ShotResult& result) {
  if (report.outcome.no_path != 0) result.set_status(v1::STATUS_NO_PATH);
  result.set_view_time(report.instant.time);
  result.set_clamped(report.instant.clamped);
  write_aim(report.outcome, result);
  if (report.shot.has_eye && !is_zero(report.outcome.origin - report.shot.origin))
    write(report.outcome.origin, *result.mutable_origin());
  write_damage(report, staleness, result);
  write_rays(report.rays, result);
  for (const Hit& hit : report.hits) write_hit(scene, report.shot, hit, *result.add_hits());
}

void write_views(const Scene& scene, const SightWork& work, v1::SightResponse& response) {
  const SceneView view = scene.view();
  auto seen = work.seen().begin();
  for (const uint32_t viewer : ids_of(view, work.query().viewers)) {
    v1::View& message = *response.add_views();
    message.set_viewer(viewer);
    for (const uint32_t target : ids_of(view, work.query().targets)) {
      if (*seen++ != 0) message.add_visible(target);
    }
  }
  response.mutable_absent()->Add(work.absent().begin(), work.absent().end());
  response.set_view_time(work.instant().time);
  response.set_clamped(work.instant().clamped);
  response.set_results_version(kResultsVersion);
}

}  // namespace salvo
