#include "tools/explain/explain_ray.h"

#include <fmt/core.h>

#include "kernels/pipeline/steps.h"
#include "service/engine/field.h"

namespace salvo {
namespace {

std::string ray_steps(const ShotStory& story, uint32_t ray) {
  const SceneView& scene = *story.filter.scene;
  const Space space = scene.rules.space;
  const Shot& shot = story.report.shot;
  const ShotOutcome& outcome = story.report.outcome;
  const Vec3 tilted =
      apply_tilt(space, outcome.direction, outcome.max_tilt_degrees, rng_of(scene, shot, ray));
  const Vec3 spread = expand_ray(scene, shot, outcome, ray).direction;

  std::string lines;
  if (outcome.max_tilt_degrees > 0) {
    lines += step_line("tilt", space, outcome.direction, tilted,
                       fmt::format("it could be up to {:.4g}°", outcome.max_tilt_degrees));
  }
  if (const float scale = spread_scale_of(shot, outcome);
      scatters(weapon_of(scene, shot).spread, scale)) {
    lines += step_line("spread", space, tilted, spread,
                       scale != 1 ? fmt::format("at {:.4g} times the weapon's", scale) : "");
  }
  if (is_assisted_per_ray(scene, shot))
    lines += step_line("assist", space, spread, story.report.rays[ray].direction);
  return lines;
}

bool is_on_bounds(const ShotStory& story, const Hit& hit) {
  return hit.kind == HitKind::kTrueHit || hit.kind == HitKind::kGraze ||
         (hit.kind == HitKind::kHitbox &&
          exposure_of(story.filter, find_entity(story.filter, hit.entity).state()).as_bounds);
}

std::string what_was_met(const ShotStory& story, const Hit& hit) {
  if (hit.kind == HitKind::kLevel) return fmt::format("hit triangle {} of the level", hit.triangle);
  if (is_on_bounds(story, hit)) {
    return fmt::format("{} the bounds of {}",
                       hit.kind == HitKind::kGraze     ? "grazed"
                       : hit.kind == HitKind::kTrueHit ? "made a true hit on"
                                                       : "hit",
                       entity_words(story, hit.entity));
  }
  const char* verb = hit.kind == HitKind::kVolume     ? "entered"
                     : hit.kind == HitKind::kCosmetic ? "brushed"
                                                      : "hit";
  return fmt::format("{} {}", verb, part_words(story, hit.entity, hit.part));
}

std::string hit_line(const ShotStory& story, const Hit& hit) {
  std::string line = fmt::format("  At {:.6g} it {}", hit.distance, what_was_met(story, hit));
  if (const auto material = material_name(story.scene, story.report.shot, hit); !material.empty()) {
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

struct NearMiss {
  uint32_t entity;
  uint32_t part;  ///< kNone for its bounds.
  Approach approach;

  /// By angle, since that is what a shooter sees. Of those on the line, the first.
  [[nodiscard]] auto rank() const {
    return std::tuple(approach.gap / approach.along, approach.along, entity, part);
  }
};

/// Among what the shot could have damaged; or of its target, if it has one.
std::optional<NearMiss> nearest_miss(const ShotStory& story, const Ray& line) {
  const QueryFilter& filter = story.filter;
  std::optional<NearMiss> best;
  const auto consider_entity = [&](const PosedEntity& entity) {
    const Exposure exposure = exposure_of(filter, entity.state());
    const uint32_t id = entity.state().id;
    if (exposure.only_blocks || (filter.target != 0 && id != filter.target)) return;
    const auto consider = [&](uint32_t part, const Shape& shape) {
      NearMiss miss{id, part, approach_to(shape, to_local(entity.pose, line))};
      miss.approach.nearest = to_world(entity.pose, miss.approach.nearest);
      if (miss.approach.along > 0 && (!best || miss.rank() < best->rank())) best = miss;
    };
    if (exposure.as_bounds) return consider(kNone, bounds_shape(entity.body(), 1));
    for (uint32_t part = 0; part < entity.body().parts.size; ++part) {
      if (has_part(entity, part, exposure.roles & kHitboxes))
        consider(part, part_shape(entity, part));
    }
  };
  for_each_entity(filter, [](const Aabb& /*bounds*/) { return true; }, consider_entity);
  return best;
}

std::string near_miss_line(const ShotStory& story, const RayOutcome& flown) {
  const Shot& shot = story.report.shot;
  const Ray line{shot.origin, 0, flown.direction, kMaxDistance};
  const std::optional<NearMiss> miss = nearest_miss(story, line);
  if (!miss) return "  No hitbox that it could damage lay ahead.\n";

  std::string what = "the bounds of " + entity_words(story, miss->entity);
  if (miss->part != kNone) {
    const bool is_mesh =
        find_entity(story.filter, miss->entity).body().parts[miss->part].mesh != nullptr;
    what = (is_mesh ? "the box round " : "") + part_words(story, miss->entity, miss->part);
  }
  const Approach& approach = miss->approach;
  const char* subject = approach.along > flown.distance ? "Had it gone on, it would have" : "It";
  if (approach.gap == 0)
    return fmt::format("  {} passed through {}, at {:.6g}.\n", subject, what, approach.along);
  const std::string turn =
      turn_words(story.filter.scene->rules.space,
                 unit_or(approach.nearest - shot.origin, line.direction), line.direction);
  return fmt::format("  {} missed {} by {:.4g}, at {:.6g}{}.\n", subject, what, approach.gap,
                     approach.along, turn.empty() ? "" : ", and was off by " + turn);
}

}  // namespace

std::string explain_ray(const ShotStory& story, uint32_t ray) {
  std::string lines = ray_steps(story, ray);
  bool hurt_someone = false;
  for (const Hit& hit : story.report.hits) {
    if (hit.ray != ray) continue;
    lines += hit_line(story, hit);
    hurt_someone |= hit.harm != Harm::kHarmless && hit.kind != HitKind::kObstacle;
  }
  const RayOutcome& flown = story.report.rays[ray];
  lines += fmt::format("  It {} {:.6g}.\n",
                       flown.stopped != 0 ? "was stopped at" : "flew its full length of",
                       flown.distance);
  return hurt_someone ? lines : lines + near_miss_line(story, flown);
}

}  // namespace salvo
