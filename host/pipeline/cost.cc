#include "host/pipeline/cost.h"

namespace salvo {
namespace {

// Real levels and crowds stay below these. An ordinary ray is about 16 visits.
constexpr double kOrdinaryVisits = 1024;
constexpr double kVisitsPerRay = 16;
constexpr size_t kOrdinaryParts = 4096;

/// A ray that gets through one surface of many that overlap searches all of them again.
constexpr size_t kSearchesWithMaterials = 16;

/// Assist traces to 18 points of a part that is behind cover.
constexpr size_t kRaysPerAssistedPart = 18;
/// For what turns the aim before assist sees it.
constexpr float kAimSlackDegrees = 10;
constexpr double kVoxelStepsPerRay = 16;

size_t parts_near_aim(const SceneView& scene, const Shot& shot) {
  const WeaponView& weapon = weapon_of(scene, shot);
  const Assist& assist = weapon.assist;
  const float degrees = std::max({assist.critical_degrees, assist.hit_degrees, assist.pull_degrees,
                                  assist.sticky_outer_degrees}) +
                        abs(weapon.reticle.right_degrees) + abs(weapon.reticle.up_degrees);
  const Circle circle = Circle::of(assist, min(degrees + kAimSlackDegrees, 89));
  size_t parts = 0;
  for_each_track(
      scene.intervals[shot.moment.interval], kHitboxes,
      CircleAabbTest(circle, shot.origin, shot.aim),
      [&](Track track, const Aabb& /*bounds*/) { parts += track.from->body->parts.size; });
  return parts;
}

size_t extra_assist_rays(const Scene& scene, const SceneView& view, const Shot& shot) {
  const Interval& interval = *scene.intervals()[shot.moment.interval];
  if (interval.listed.summary().hitbox_count + interval.still.summary().hitbox_count <=
      kOrdinaryParts)
    return 0;
  const size_t searches = is_assisted_per_ray(view, shot) ? most_rays(view, shot) : 1;
  const size_t parts = parts_near_aim(view, shot);
  return parts > kOrdinaryParts ? searches * parts * kRaysPerAssistedPart : 0;
}

size_t touch_check_rays(const SceneView& scene, const Shot& shot) {
  const TargetVoxels voxels(find_entity(filter_of(scene, shot), shot.target),
                            scene.rules.voxel_size);
  if (scene.voxels.empty()) return voxels.count();
  return static_cast<size_t>(voxel_steps(scene, shot, voxels) / kVoxelStepsPerRay);
}

/// The share of what is spread over the two longest sides of `bounds` that a radius spans.
double spanned_share(const Aabb& bounds, float radius) {
  const double share =
      std::min(radius / std::max(double{max_abs(half_extents(bounds))}, 1e-30), 1.0);
  return share * share;
}

/// How many parts of entities a radius spans, if they are evenly spread.
double spanned_parts(const Interval& interval, float radius) {
  double parts = 0;
  for (const EntitySummary* set : interval.summaries()) {
    if (set->count > 0)
      parts +=
          spanned_share(set->bounds, radius) * static_cast<double>(set->hitbox_count + set->count);
  }
  return parts;
}

}  // namespace

double voxel_steps(const SceneView& scene, const Shot& shot, const TargetVoxels& voxels) {
  if (scene.voxels.empty()) return 0;
  const auto steps_from = [&](Vec3 start) {
    const Vec3 steps = reach_from(voxels.around(), start) / scene.rules.voxel_size;
    return static_cast<double>(voxels.count()) * (steps.x + steps.y + steps.z);
  };
  return std::max(steps_from(shot.origin), shot.has_eye ? steps_from(shot.eye) : 0);
}

size_t ray_cost_in(const Scene& scene, Moment moment, Thickness thickness) {
  const Interval& interval = *scene.intervals()[moment.interval];
  const SharedMesh& level = scene.setup().spec().level;
  double visits = (level ? level->overlap() : 0) + interval.listed.summary().overlap +
                  interval.still.summary().overlap;
  if (is_thick(thickness)) {
    visits += spanned_parts(interval, thickness.largest());
    if (level)
      visits += spanned_share(level->bounds(), thickness.radius) * level->view().triangle_count;
  }
  if (visits <= kOrdinaryVisits) return 1;
  const size_t searches = scene.setup().view().materials.empty() ? 1 : kSearchesWithMaterials;
  return 1 + searches * static_cast<size_t>((visits - kOrdinaryVisits) / kVisitsPerRay);
}

size_t blast_cost_in(const Scene& scene, const Blast& blast, Moment moment) {
  const auto parts =
      static_cast<size_t>(spanned_parts(*scene.intervals()[moment.interval], blast.radius));
  return capped_product(std::max(kRaysPerBlast, parts), ray_cost_in(scene, moment));
}

size_t cost_in(const Scene& scene, const Shot& shot) {
  const SceneView view = scene.view();
  size_t rays = cost_of(view, shot);
  if (is_assisted(view, shot)) rays += extra_assist_rays(scene, view, shot);
  if (needs_touch_check(view, shot)) rays += touch_check_rays(view, shot);
  const Thickness thickness = weapon_of(view, shot).thickness;
  return capped_product(rays, std::max(ray_cost_in(scene, shot.moment, thickness),
                                       ray_cost_in(scene, shot.present_moment, thickness)));
}

size_t cost_per_target_in(const Scene& scene, const SightQuery& query) {
  const SceneView view = scene.view();
  size_t parts = 0;
  for (const uint32_t id : ids_of(view, query.targets))
    parts += find_track(view.intervals[query.moment.interval], id)->from->body->parts.size;
  // A glance takes the points of about this many parts.
  constexpr size_t kPartsPerGlance = 32;
  const size_t rays = cost_per_target(query) * (1 + parts / query.targets.count / kPartsPerGlance);
  return capped_product(rays, ray_cost_in(scene, query.moment));
}

}  // namespace salvo
