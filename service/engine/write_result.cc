#include "service/engine/write_result.h"

#include "host/pipeline/results_version.h"
#include "service/engine/flight_codec.h"

namespace salvo {
namespace {

/// For a string of a length that the job's estimate of its results leaves out.
void take_bytes_of(std::string_view text, size_t usual_size) {
  if (text.size() > usual_size) WorkMeter::take_bytes(3 * text.size());
}

void write_hit(const Hit& hit, std::string_view material, v1::Hit& message) {
  message.set_ray(hit.ray);
  message.set_kind(static_cast<v1::HitKind>(hit.kind));
  message.set_entity(hit.entity);
  message.set_part(hit.part);
  message.set_triangle(hit.triangle);
  take_bytes_of(material, 32);
  if (!material.empty()) message.set_material(material.data(), material.size());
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

/// For a shot or a flight.
template <class Report, class Result>
void write_damage(std::span<const Damage> sums, const Report& report, Staleness& staleness,
                  Result& result) {
  for (const Damage& damage : sums) {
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

void write_explosion(const Explosion& explosion, v1::Explosion& message) {
  message.set_ray(explosion.ray);
  write(explosion.position, *message.mutable_position());
  for (const BlastVictim& victim : explosion.victims) {
    v1::Victim& added = *message.add_victims();
    added.set_entity(victim.entity);
    added.set_amount(victim.amount);
    added.set_distance(victim.distance);
    added.set_exposure(victim.exposure);
    write(victim.direction, *added.mutable_direction());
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

void write_result(const Job& job, const ShotReport& report, IndexRange explosions,
                  Staleness& staleness, v1::ShotResult& result) {
  if (report.outcome.no_path != 0) result.set_status(v1::STATUS_NO_PATH);
  result.set_view_time(report.instant.time);
  result.set_clamped(report.instant.clamped);
  write_aim(report.outcome, result);
  if (report.shot.has_eye && !is_zero(report.outcome.origin - report.shot.origin))
    write(report.outcome.origin, *result.mutable_origin());
  std::vector<Damage> with_blasts;
  if (explosions.count > 0) with_blasts.assign(report.damage.begin(), report.damage.end());
  for (uint32_t n = 0; n < explosions.count; ++n) {
    const Explosion explosion = job.follow_ups.explosion(explosions.first + n);
    write_explosion(explosion, *result.add_explosions());
    add_damage(explosion.victims, with_blasts);
  }
  write_damage(explosions.count > 0 ? with_blasts : report.damage, report, staleness, result);
  if (job.fire.detail() != Detail::kDamage) write_rays(report.rays, result);
  for (const Hit& hit : report.hits)
    write_hit(hit, material_name(job.scene, report.shot, hit), *result.add_hits());
}

void write_flight(const Scene& scene, const FlightReport& report, Detail detail,
                  Staleness& staleness, v1::Flight& message) {
  const FlightState& flight = report.state;
  message.set_shooter(flight.shooter);
  message.set_shot(flight.shot);
  message.set_ray(flight.ray);
  message.set_time(flight.view_time + flight.motion.age_seconds);
  write(without_negative_zero(to_float(flight.motion.position)), *message.mutable_position());
  write(without_negative_zero(to_float(flight.motion.velocity)), *message.mutable_velocity());
  message.set_status(static_cast<v1::FlightStatus>(flight.status));
  if (flight.goes_on()) encode_flight(scene, flight, *message.mutable_state());
  take_bytes_of(message.state(), 1024);
  write_damage(damage_of(report), report, staleness, message);
  if (report.explosion) write_explosion(*report.explosion, *message.add_explosions());
  if (detail != Detail::kHits) return;
  for (const FlightHit& hit : report.hits) {
    v1::Hit& added = *message.add_hits();
    write_hit(hit.hit, material_name(scene, hit), added);
    added.set_time(hit.time);
    added.set_bounced(hit.bounced != 0);
  }
}

void write_views(const Scene& scene, const SightWork& work, v1::SightResponse& response) {
  const SceneView view = scene.view();
  const Span<const uint32_t> viewers = ids_of(view, work.query().viewers);
  const Span<const uint32_t> targets = ids_of(view, work.query().targets);
  std::vector<uint32_t> visible(targets.size);
  for (uint32_t viewer = 0; viewer < viewers.size; ++viewer) {
    v1::View& message = *response.add_views();
    message.set_viewer(viewers[viewer]);
    auto end = visible.begin();
    for (uint32_t target = 0; target < targets.size; ++target) {
      *end = targets[target];
      end += work.sees(viewer, target);  // Without a branch, which would mostly be guessed wrong.
    }
    message.mutable_visible()->Add(visible.begin(), end);
  }
  response.mutable_absent()->Add(work.absent().begin(), work.absent().end());
  response.set_view_time(work.instant().time);
  response.set_clamped(work.instant().clamped);
  response.set_results_version(kResultsVersion);
}

}  // namespace salvo
