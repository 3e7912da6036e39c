#include "tools/explain/explain_ray.h"

#include <fmt/format.h>

#include "kernels/pipeline/shot_steps.h"
#include "service/engine/field.h"

namespace salvo {
namespace {

bool is_on_bounds(const TracedShot& traced, const Hit& hit) {
  return hit.kind == HitKind::kTrueHit || hit.kind == HitKind::kGraze ||
         (hit.kind == HitKind::kHitbox &&
          exposure_of(traced.filter, find_entity(traced.filter, hit.entity).state()).as_bounds);
}

std::string what_was_hit(const TracedShot& traced, const Hit& hit) {
  if (hit.kind == HitKind::kLevel) return fmt::format("hit triangle {} of the level", hit.triangle);
  if (is_on_bounds(traced, hit)) {
    return fmt::format("{} the bounds of {}",
                       hit.kind == HitKind::kGraze     ? "grazed"
                       : hit.kind == HitKind::kTrueHit ? "made a true hit on"
                                                       : "hit",
                       entity_words(traced, hit.entity));
  }
  const char* verb = hit.kind == HitKind::kVolume     ? "entered"
                     : hit.kind == HitKind::kCosmetic ? "brushed"
                                                      : "hit";
  return fmt::format("{} {}", verb, part_words(traced, hit.entity, hit.part));
}

std::string hit_line(const TracedShot& traced, int index) {
  const Hit& hit = traced.report.hits[index];
  std::string line = fmt::format("  At {:.6g} it {}", hit.distance, what_was_hit(traced, hit));
  if (const std::string& material = traced.result.hits(index).material(); !material.empty()) {
    line += ", made of " + in_quotes(material);
  }
  line += ", at " + point_words(hit.position);
  if (hit.exit_distance != kNoExit) line += fmt::format(", up to {:.6g}", hit.exit_distance);
  if (hit.harm != Harm::kHarmless) {
    line += fmt::format(": {:.6g} damage{}", hit.damage,
                        hit.harm == Harm::kCriticalDamage ? ", critical" : "");
  }
  return line + ".\n";
}

std::string near_miss_line(const TracedShot& traced, const RayAccount& flown) {
  if (!flown.nearest) return "  No hitbox that it could damage lay ahead.\n";
  const auto& [part, ray, approach] = *flown.nearest;
  const Ray& line = flown.ray;
  const std::string what =
      part.index == kNone
          ? fmt::format("the {} of {}", part.name, entity_words(traced, part.entity))
          : (part.mesh.empty() ? "" : "the AABB of ") + part_words(traced, part.entity, part.index);
  if (approach.along <= 0) return fmt::format("  It was fired away from {}.\n", what);
  const char* subject = ends_before(line, part.shape) ? "Had it gone on, it would have" : "It";
  if (approach.gap == 0) {
    return fmt::format("  {} passed through {}, at {:.6g}{}.\n", subject, what, approach.along,
                       part.kind == PartKind::kIgnored ? ", which is ignored or disabled" : "");
  }
  const std::string turn =
      turn_words(traced.filter.scene->rules.space,
                 unit_or(approach.nearest - line.origin, line.direction), line.direction);
  return fmt::format("  {} missed {} by {:.4g}, at {:.6g}{}.\n", subject, what, approach.gap,
                     approach.along, turn.empty() ? "" : ", and was off by " + turn);
}

}  // namespace

std::string ray_steps(const TracedShot& traced, uint32_t ray) {
  const SceneView& scene = *traced.filter.scene;
  const Space space = scene.rules.space;
  const Shot& shot = traced.report.shot;
  const ShotOutcome& outcome = traced.report.outcome;
  const Vec3 tilted =
      apply_tilt(space, outcome.direction, outcome.max_tilt_degrees, rng_of(scene, shot, ray));
  const Vec3 spread = spawn_ray(scene, shot, outcome, ray).direction;

  std::string lines;
  const WeaponView& weapon = weapon_of(scene, shot);
  // A step that the shot scaled to nothing is listed, as that may be the very thing in dispute.
  if (weapon.tilt.max_degrees > 0 && !shot.is_segment) {
    lines += step_line("tilt", space, outcome.direction, tilted,
                       fmt::format("it could be up to {:.4g}°", outcome.max_tilt_degrees));
  }
  if (scatters(weapon.spread, 1) && !shot.is_segment) {
    const float scale = spread_scale_of(shot, outcome);
    lines += step_line("spread", space, tilted, spread,
                       scale != 1 ? fmt::format("at {:.4g} times the weapon's", scale) : "");
  }
  if (is_assisted_per_ray(scene, shot))
    lines += step_line("assist", space, spread, traced.report.rays[ray].direction);
  if (const Thickness thickness = weapon.thickness; is_thick(thickness)) {
    lines +=
        fmt::format("  It had a radius of {:.6g} against walls, and {:.6g} against hitboxes.\n",
                    thickness.radius, thickness.hitbox_radius);
  }
  return lines;
}

std::string explain_ray(const TracedShot& traced, uint32_t ray) {
  std::string lines = ray_steps(traced, ray);
  bool hurt_someone = false;
  for (int index = 0; index < traced.result.hits_size(); ++index) {
    const Hit& hit = traced.report.hits[index];
    if (hit.ray != ray) continue;
    lines += hit_line(traced, index);
    hurt_someone |= hit.harm != Harm::kHarmless && hit.kind != HitKind::kObstacle;
  }
  const RayOutcome& flown = traced.report.rays[ray];
  lines += fmt::format("  It {} {:.6g}.\n",
                       flown.stopped != 0 ? "was stopped at" : "flew its full length of",
                       flown.distance);
  return hurt_someone ? lines : lines + near_miss_line(traced, traced.account.rays[ray]);
}

}  // namespace salvo
