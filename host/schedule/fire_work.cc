#include "host/schedule/fire_work.h"

#include <algorithm>

#include "host/pipeline/cost.h"
#include "host/span.h"
#include "kernels/ballistics/tactical.h"

namespace salvo {
namespace {

/// At most how many of the setup's voxels a touch check steps through, wherever between the
/// shot's eye and origin it starts.
double voxel_steps(const SceneView& scene, const Shot& shot, const TargetVoxels& voxels) {
  if (scene.voxels.empty()) return 0;
  const auto steps_from = [&](Vec3 start) {
    const Vec3 steps = reach_from(voxels.around(), start) / scene.rules.voxel_size;
    return static_cast<double>(voxels.count()) * (steps.x + steps.y + steps.z);
  };
  return std::max(steps_from(shot.origin), shot.has_eye ? steps_from(shot.eye) : 0);
}

void check_touch_check_size(const SceneView& scene, const Shot& shot, const PosedEntity& target) {
  const float size = scene.rules.voxel_size;
  const Aabb around = to_world(target.pose, target.body().bounds);
  if (max_abs(reach_from(merged(around, shot.origin), {})) / size >= kMaxVoxelIndex) {
    throw InvalidShot("target or origin is over 4194304 voxels from zero: raise setup.voxel_size");
  }
  if (shot.has_eye && max_abs(shot.eye) / size >= kMaxVoxelIndex) {
    throw InvalidShot("eye is over 4194304 voxels from zero: raise setup.voxel_size");
  }
  const TargetVoxels voxels(target, size);
  if (static_cast<double>(voxels.size(0)) * voxels.size(1) * voxels.size(2) > kMaxTargetVoxels) {
    throw InvalidShot("target spans over 4096 voxels: raise setup.voxel_size");
  }
  if (voxel_steps(scene, shot, voxels) > kMaxVoxelSteps) {
    throw InvalidShot("target needs over 262144 voxel steps to check: raise setup.voxel_size");
  }
}

/// Checks the shot's target, and aims at it if the shot has no aim of its own.
void resolve_target(const SceneView& scene, const ShotSpec& spec, Shot& shot) {
  const bool present = contains(ids_of(scene, shot.present), spec.target);
  const Moment moment = present ? shot.present_moment : shot.moment;
  const Track* track = find_track(scene.intervals[moment.interval], spec.target);
  if (track == nullptr) {
    throw InvalidShot("target " + std::to_string(spec.target) +
                      " does not exist at the shot's view time");
  }
  if (!needs_touch_check(scene, shot)) return;
  const PosedEntity target = posed(*track, moment.fraction);
  check_touch_check_size(scene, shot, target);
  if (spec.aim) return;
  shot.aim = without_negative_zero(unit(bounds_center(target) - shot.origin));
  if (is_zero(shot.aim)) throw InvalidShot("aim is needed when origin is the centre of the target");
}

void set_flight(const WeaponView& weapon, const ShotSpec& spec, Shot& shot) {
  shot.length = min(spec.first_length.value_or(weapon.range), weapon.range);
  shot.penetration = weapon.penetration;
  if (weapon.projectile.enabled) {
    shot.length = 0;  // Its rays only give directions.
    shot.velocity = spec.velocity;
    shot.speed_scale = spec.speed_scale;
    shot.lifetime_seconds = spec.fuse_seconds.value_or(weapon.projectile.lifetime_seconds);
  }
  if (!spec.segment) return;
  shot.is_segment = true;
  shot.travelled = spec.segment->travelled;
  shot.length = min(spec.segment->length, weapon.range - shot.travelled);
  shot.penetration = spec.segment->penetration_left.value_or(weapon.penetration);
  shot.inside = spec.segment->inside;
  shot.pierced = spec.segment->pierced;
}

}  // namespace

Shot make_shot(Scene& scene, const ShotSpec& spec, const Instant& instant, uint32_t team) {
  count_steps(kStepsPerItem);
  Shot shot{};
  shot.id = spec.id;
  shot.time = spec.time;
  shot.origin = spec.origin;
  shot.eye = spec.eye.value_or(Vec3{});
  shot.has_eye = spec.eye.has_value();
  shot.aim = without_negative_zero(unit(spec.aim.value_or(Vec3{})));
  shot.weapon = spec.weapon;
  shot.shooter = spec.shooter;
  shot.team = team;
  shot.target = spec.target;
  shot.moment = scene.moment_at(instant);
  shot.present_moment =
      spec.present.empty() ? shot.moment : scene.moment_at(scene.locate(spec.time));
  if (!spec.ignore.empty()) shot.ignore = scene.add_ids(spec.ignore);
  if (!spec.present.empty())
    shot.present = scene.add_ids_with_descendants(spec.present, shot.present_moment);
  if (!spec.look.empty()) shot.look = scene.add_look(spec.look);
  shot.look_interval_seconds = spec.look_interval_seconds;
  shot.spread_scale = spec.spread_scale;
  shot.attack = spec.skill * spec.stance * spec.focus;
  shot.min_distance = spec.min_distance;
  shot.state = spec.state.value_or(RecoilState{});
  shot.state_given = spec.state.has_value();
  shot.continues = spec.continues;
  shot.controller = spec.controller;
  shot.dry = spec.dry;
  shot.detonates = spec.detonate;

  const SceneView view = scene.view();
  if (shot.detonates && !spec.aim) shot.aim = up_of(view.rules.space);
  set_flight(weapon_of(view, shot), spec, shot);
  if (spec.target != 0) resolve_target(view, spec, shot);
  return shot;
}

void check_moving_target(const SceneView& scene, const Shot& shot, const TimelineEntry& entry) {
  count_steps(kStepsPerItem);
  const Track* track = find_track(scene.intervals[entry.interval], shot.target);
  if (track == nullptr) {
    throw InvalidShot("target " + std::to_string(shot.target) + " does not exist at " +
                      std::to_string(entry.from_time) + ", which the burst reaches");
  }
  if (!needs_touch_check(scene, shot)) return;
  const bool turns = track->from->pose.rotation != track->to->pose.rotation;
  for (EntityState end : {*track->from, *track->to}) {
    // On the way, a body that turns may take up more room than at either end.
    BodyView swept = *end.body;
    if (turns) {
      swept.bounds = aabb_around({}, splat(length(reach_from(swept.bounds, {}))));
      end.pose.rotation = no_rotation();
    }
    end.body = &swept;
    check_touch_check_size(scene, shot, posed({&end, &end}, 0));
  }
}

void FireWork::reserve(size_t shots) {
  shots_.reserve(shots);
  instants_.reserve(shots);
}

void FireWork::add(Scene& scene, const ShotSpec& spec, const RecoilState& inherited) {
  const Instant instant = scene.locate(spec.view_time, spec.view_blend);
  Shot shot = make_shot(scene, spec, instant, team_of(scene.history(), spec));
  const SceneView view = scene.view();
  if (weapon_of(view, shot).recoil.enabled) join_chain(view, shot, inherited);

  if (has_follow_ups(view, shot)) task_detail_ = std::max(detail_, Detail::kRays);
  ray_count_ += most_rays(view, shot);
  cost_left_ += cost_of(view, shot);
  shots_.push_back(shot);
  instants_.push_back(instant);
}

uint32_t FireWork::team_of(const History& history, const ShotSpec& spec) {
  if (spec.team) return *spec.team;
  if (spec.shooter == 0) return 0;
  const auto [known, is_new] = team_by_shooter_.try_emplace(spec.shooter);
  if (is_new) known->second = history.team_of(spec.shooter);
  return known->second;
}

void FireWork::join_chain(const SceneView& scene, Shot& shot, const RecoilState& inherited) {
  const auto index = static_cast<uint32_t>(shots_.size());
  const auto [end, is_first] =
      chain_ends_.try_emplace(uint64_t{shot.shooter} << 32U | shot.weapon, index);
  // A shot that may not fire has to pass on what came before it, even if it does not continue.
  const bool surely_fires =
      most_rays(scene, shot) > 0 && !shot.is_segment && !needs_touch_check(scene, shot);
  if (!shot.state_given && (shot.continues || !surely_fires)) {
    if (is_first) {
      shot.state = inherited;
    } else {
      shot.to_previous = shots_[end->second].to_next = index - end->second;
    }
  }
  end->second = index;
}

const ShotOutcome& FireWork::outcome_of(uint32_t shot) const {
  const auto after = std::partition_point(
      slices_.begin(), slices_.end(), [&](const Slice& slice) { return slice.first_shot <= shot; });
  const Slice& slice = *std::prev(after);
  return slice.output.shots[shot - slice.first_shot];
}

size_t FireWork::hit_count() const {
  if (slices_.empty()) return 0;
  const Slice& last = slices_.back();
  return last.hits_before + std::max(last.output.hits.size(), last.output.damage.size());
}

size_t FireWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  if (hit_count() > max_hits_) {
    cost_left_ = 0;
    return 0;
  }
  const uint32_t first = next_shot_;
  size_t cost = 0;
  const SceneView view = scene.view();
  while (next_shot_ < shots_.size() && cost < budget) cost += cost_of(view, shots_[next_shot_++]);
  if (first == next_shot_) return 0;

  // Cut the chains that cross the slice's ends, and carry their states over the cut.
  for (uint32_t index = first; index < next_shot_; ++index) {
    Shot& shot = shots_[index];
    if (shot.to_previous > index - first) {
      shot.state = outcome_of(index - shot.to_previous).state;
      shot.to_previous = 0;
    }
    if (shot.to_next >= next_shot_ - index) shot.to_next = 0;
  }
  slices_.push_back({first, hit_count(), {}});
  batch.fires.push_back({&scene, span_of(shots_).slice(first, next_shot_ - first), task_detail_,
                         &slices_.back().output});
  cost_left_ -= cost;
  return cost;
}

std::string_view material_name(const Scene& scene, const Shot& shot, const Hit& hit) {
  const bool is_present =
      shot.present.count > 0 && contains(ids_of(scene.view(), shot.present), hit.entity);
  return material_name(scene, (is_present ? shot.present_moment : shot.moment).interval, hit);
}

std::string_view material_name(const Scene& scene, uint32_t interval, const Hit& hit) {
  if (hit.material == kNoMaterial) return {};
  if (hit.kind == HitKind::kLevel) {
    return material_name(scene.setup().spec().level->data(), hit.triangle);
  }
  const Track* track = find_track(scene.view().intervals[interval], hit.entity);
  return material_name(Body::of(*track->from->body).specs()[hit.part], hit.triangle);
}

}  // namespace salvo
