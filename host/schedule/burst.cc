#include "host/schedule/burst.h"

#include "host/pipeline/cost.h"
#include "host/schedule/follow_up_work.h"
#include "kernels/ballistics/leg.h"
#include "kernels/pipeline/shot_steps.h"
#include "kernels/scene/timeline.h"

namespace salvo {

Burst::Burst(Scene& scene, const BurstSpec& spec)
    : rounds_(spec.rounds),
      cadence_(spec.cadence),
      human_(spec.human),
      aim_point_(spec.aim_point),
      start_window_seconds_(spec.start_window_seconds) {
  const History& history = scene.history();
  const Instant instant = start_window_seconds_
                              ? history.locate(spec.shot.view_time.value_or(-HUGE_VAL), HUGE_VAL)
                              : scene.locate(spec.shot.view_time, spec.shot.view_blend);
  first_round_ = make_shot(scene, spec.shot, instant,
                           spec.shot.team.value_or(history.team_of(spec.shot.shooter)));
  view_time_ = last_view_time_ = instant.time;
  if (start_window_seconds_) {
    // A tactical shot with no aim of its own follows its target.
    if (!human_ && !spec.shot.aim) human_.emplace();
    cover_motion(scene);
  }
  size_t round_cost = cost_of(scene.view(), first_round_);
  if (has_follow_ups(scene.view(), first_round_)) {
    round_cost += prepare_follow_ups(scene, first_round_, view_time_, HUGE_VAL);
    (void)prepare_follow_ups(scene, first_round_, last_view_time_, HUGE_VAL);
  }
  cost_ = capped_product(rounds_, round_cost);
}

void Burst::cover_motion(Scene& scene) {
  last_view_time_ =
      view_time_ + double{start_window_seconds_.value_or(0)} + seconds_to(rounds_ - 1);
  first_seen_time_ =
      std::max(view_time_ - (human_ ? human_->reaction_seconds : 0), scene.history().time_of(0));
  scene.cover(first_seen_time_, last_view_time_);
  const SceneView view = scene.view();
  for (const TimelineEntry& entry : entries_between(view, first_seen_time_, last_view_time_))
    check_moving_target(view, first_round_, entry);
}

double Burst::view_time_of(const SceneView& scene, const Shot& round) const {
  if (!start_window_seconds_) return view_time_;
  const auto index = static_cast<uint32_t>((round.id - 1) % rounds_);
  const RngCounter first{scene.rules.seed, round.id - index, round.shooter, 0};
  const double start = sample_uniform(first, Purpose::kStart).a * double{*start_window_seconds_};
  return view_time_ + start + seconds_to(index);
}

void Burst::add_trial(const SceneView& scene, uint32_t trial, std::vector<Shot>& shots) const {
  const bool chained = weapon_of(scene, first_round_).recoil.enabled;
  for (uint32_t round = 0; round < rounds_; ++round) {
    Shot& shot = shots.emplace_back(first_round_);
    shot.id = uint64_t{trial} * rounds_ + round + 1;
    shot.time += seconds_to(round);
    shot.to_previous = chained && round > 0 ? 1 : 0;
    shot.to_next = chained && round + 1 < rounds_ ? 1 : 0;
    if (round > 0) {
      shot.continues = true;
      shot.state_given = false;
    }
    if (start_window_seconds_)
      shot.moment = shot.present_moment = place_of(scene, view_time_of(scene, shot)).moment;
  }
  if (human_) aim_rounds(scene, std::span(shots).last(rounds_));
}

Vec3 Burst::wanted_direction(const SceneView& scene, const Shot& round) const {
  const Human human = human_.value_or(Human{});
  const auto point_on = [&](const PosedEntity& target) {
    return to_double(to_world(target.pose, aim_point_.value_or(center(target.body().bounds))));
  };
  Vec3d point{};
  Vec3d velocity{};
  if (start_window_seconds_) {
    const double now = view_time_of(scene, round);
    const double then = std::max(now - human.reaction_seconds, first_seen_time_);
    const TimelinePlace seen = place_of(scene, then);
    const Track track = *find_track(scene.intervals[seen.moment.interval], round.target);
    velocity = (point_on(posed(track, 1)) - point_on(posed(track, 0))) /
               std::max(double{seen.seconds}, 1e-9);
    point = point_on(posed(track, seen.moment.fraction)) + velocity * (now - then);
  } else {
    point = point_on(find_entity(filter_of(scene, round), round.target));
  }

  Vec3d way = point - to_double(round.origin);
  if (const Projectile& projectile = weapon_of(scene, round).projectile; projectile.enabled) {
    way = intercept_direction(
        {forces_on(scene, projectile), double{projectile.speed} * round.speed_scale,
         to_double(round.velocity), round.lifetime_seconds, way, velocity * double{human.lead}});
  }
  return unit_or(to_float(way), up_of(scene.rules.space));
}

/// The player pulls against the kicks that the backend will draw, so they are drawn here too.
void Burst::aim_rounds(const SceneView& scene, std::span<Shot> rounds) const {
  const Human human = human_.value_or(Human{});
  const WeaponView& weapon = weapon_of(scene, first_round_);
  const bool pulls = weapon.recoil.enabled && human.recoil_control > 0;
  std::vector<RecoilBelief> states{{first_round_.state, first_round_.state}};
  size_t noticed = 0;
  Vec3 wanted{};
  for (Shot& round : rounds) {
    count_steps(kStepsPerItem);
    if (start_window_seconds_ || is_zero(wanted)) wanted = wanted_direction(scene, round);
    Offset believed{};
    if (pulls) {
      const Recoil& recoil = weapon.recoil;
      const double then = round.time - human.reaction_seconds;
      while (noticed + 1 < states.size() && states[noticed + 1].actual.time <= then) ++noticed;
      const auto [actual, learnt] = states.back();
      believed = believed_recoil(recoil, states.back(), round.time, states[noticed], then);
      const RngCounter rng{scene.rules.recoil_seed, round.id, round.shooter, 0};
      states.push_back(
          {kicked(recoil, actual, recoil_at(recoil, actual, round.time), round.time, wanted, rng),
           kicked_by(recoil, learnt, recoil_at(recoil, learnt, round.time), round.time, wanted,
                     mean_kick(recoil))});
    }
    round.aim = human_aim(scene.rules.space, human, wanted, weapon.reticle, believed,
                          rng_of(scene, round, 0));
  }
}

}  // namespace salvo
