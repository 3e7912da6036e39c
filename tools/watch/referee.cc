#include "tools/watch/referee.h"

#include "kernels/aim/spread.h"
#include "kernels/bvh/wide_bvh.h"
#include "service/engine/read_shot.h"
#include "tools/explain/shot_account.h"

namespace salvo {
namespace {

/// A weapon that states no rate is held to 2,000 rounds a minute, with this many rounds of grace.
constexpr double kFastestRoundSeconds = 0.03;
constexpr double kGraceRounds = 2;
constexpr double kLongestTickSeconds = 0.1;
constexpr float kSnapDegreesPerSecond = 1500;
constexpr float kLeastSnapDegrees = 20;
constexpr float kRewindSlackSeconds = 0.2F;

/// A backend that stamps rounds with their tick's time is early by up to one tick.
double tick_seconds(const History& history) {
  const auto count = static_cast<uint32_t>(history.size());
  if (count < 2) return kLongestTickSeconds;
  return std::min(history.time_of(count - 1) - history.time_of(count - 2), kLongestTickSeconds);
}

bool is_behind_wall(const Setup& setup, Vec3 eye, Vec3 muzzle) {
  const SharedMesh& level = setup.spec().level;
  const Vec3 way = muzzle - eye;
  if (!level || is_zero(way)) return false;
  const TriangleHit hit =
      intersect_wide_bvh(level->view(), closest_along({eye, 0, unit(way), length(way)}));
  if (hit.triangle == kNone) return false;
  const MaterialKey key = material_key_of(material_name(level->data(), hit.triangle));
  return find_material(setup.view(), key).passage == Passage::kStops;
}

/// The shooter is taken where it is in the newest snapshot, or at the shot's time if that is
/// nearer.
void check_muzzle(const v1::Shot& shot, Scene& scene, LoggedShot& logged) {
  const Vec3 muzzle = vector_of(shot.origin());
  for (const Instant& instant : {scene.locate({}), scene.locate(shot.time())}) {
    const Moment moment = scene.moment_at(instant);
    const Track* const track = find_track(scene.view().intervals[moment.interval], shot.shooter());
    if (track == nullptr) continue;
    const PosedEntity shooter = posed(*track, moment.fraction);
    const Aabb& bounds = shooter.body().bounds;
    const Vec3 local = to_local(shooter.pose, muzzle);
    const float distance = length(local - clamp(local, bounds.low, bounds.high));
    if (distance >= logged.muzzle_distance) continue;
    logged.muzzle_distance = distance;
    logged.flag(Flag::kMuzzle, distance > 2 * max_abs(half_extents(bounds)));
    logged.flag(
        Flag::kThroughWall,
        !shot.has_eye() && !is_zero(shooter.state().eye) &&
            is_behind_wall(scene.setup(), to_world(shooter.pose, shooter.state().eye), muzzle));
  }
}

}  // namespace

void Referee::check(const v1::Shot& shot, const v1::ShotResult& result, Scene& scene,
                    LoggedShot& logged) {
  const auto weapon = scene.setup().spec().weapons.find(shot.weapon());
  if (weapon == scene.setup().spec().weapons.end()) return;
  const WeaponView& view = weapon->second.view;
  Shooter& shooter = shooters_[shot.shooter()];
  Gun& gun = shooter.guns[shot.weapon()];
  // Only recoil needs a shot's time, so a backend may leave it out.
  const double time = shot.time() != 0 ? shot.time() : logged.time;
  check_recoil(shot, result, view.recoil, gun, logged);
  const std::optional<uint64_t> last_id = std::exchange(shooter.last_id, shot.id());
  // Turrets share an id, and a detonation has no muzzle.
  if (shot.shooter() == 0 || shot.detonate()) {
    logged.flags.reset();
    return;
  }
  check_aim(shot, time, shooter, logged);
  if (shot.dry()) return;

  const std::optional<uint64_t> last_fired_id = std::exchange(shooter.last_fired_id, shot.id());
  logged.flag(Flag::kShotId,
              last_fired_id && shot.id() - 1 != last_id && shot.id() - 1 != last_fired_id);
  check_cadence(weapon->second.cadence, time, tick_seconds(scene.history()), gun, logged);
  check_muzzle(shot, scene, logged);
  const double asked = shot.has_view_time() ? shot.view_time() : result.view_time();
  logged.flag(Flag::kViewTime, asked < std::exchange(shooter.last_view_time, asked) ||
                                   logged.time - asked > scene.setup().spec().max_rewind_seconds);
  logged.flag(Flag::kNoSpread,
              scatters(view.spread, 1) && shot.has_spread_scale() && shot.spread_scale() == 0);
}

void Referee::take_over(const RecoilMemory& recoil) {
  for (const auto& [key, entry] : recoil.entries()) {
    RecoilState& known = shooters_[key.first].guns[key.second].state;
    if (known.exists == 0) known = entry.state;
  }
}

/// Each round may be early by the slack, but what it gains is not carried on to the next.
void Referee::check_cadence(const Cadence& cadence, double time, double slack_seconds, Gun& gun,
                            LoggedShot& logged) {
  const double since = gun.last_time ? time - *gun.last_time : HUGE_VAL;
  if (gun.last_time) logged.seconds_since_last = static_cast<float>(since);
  gun.last_time = time;

  const bool has_rate = cadence.round_seconds > 0;
  const double interval = has_rate ? cadence.round_seconds : kFastestRoundSeconds;
  const double slack = 1.001 * slack_seconds + (has_rate ? 0 : kGraceRounds * interval);
  logged.flag(Flag::kFireRate, time < gun.due_time - slack);
  gun.due_time = std::clamp(gun.due_time, time, time + slack) + interval;

  if (since + slack >= cadence.reload_seconds) gun.rounds_since_reload = 0;
  logged.flag(Flag::kAmmunition,
              cadence.magazine > 0 && ++gun.rounds_since_reload > cadence.magazine);
}

void Referee::check_recoil(const v1::Shot& shot, const v1::ShotResult& result, const Recoil& recoil,
                           Gun& gun, LoggedShot& logged) {
  if (!recoil.enabled) return;
  const bool is_in_burst = recoil_at(recoil, gun.state, shot.time()).in_burst;
  if (is_in_burst && shot.continues() && !shot.has_state()) logged.place.continued = gun.state;
  const auto is_last_state = [&](const RecoilState& given) {
    return given.time == gun.state.time && given.bloom == gun.state.bloom &&
           size_degrees(given.to_offset) == size_degrees(gun.state.to_offset);
  };
  const Field at;
  logged.flag(Flag::kRecoilDropped,
              is_in_burst && !(shot.has_state() ? is_last_state(read_recoil_state(shot.state(), at))
                                                : shot.continues()));
  if (result.has_state()) gun.state = read_recoil_state(result.state(), at);
}

void Referee::check_aim(const v1::Shot& shot, double time, Shooter& shooter, LoggedShot& logged) {
  const Vec3 aim = unit(vector_of(shot.aim()));
  const Vec3 last = std::exchange(shooter.last_aim, aim);
  const double seconds = time - std::exchange(shooter.last_aim_time, time);
  if (is_zero(aim) || is_zero(last)) return;
  logged.turn_degrees = atan2_degrees(length(cross(aim, last)), dot(aim, last));
  logged.flag(Flag::kAimSnap, logged.turn_degrees > kLeastSnapDegrees &&
                                  logged.turn_degrees > kSnapDegreesPerSecond * seconds);
}

void Referee::weigh(ShotLog& log) {
  struct Habits {
    std::vector<float> rewinds;
    float usual_rewind = 0;
    size_t skipped_ids = 0;
  };
  std::map<uint32_t, Habits> habits;
  for (const LoggedShot& shot : log.shots) {
    habits[shot.shooter].rewinds.push_back(shot.rewind_seconds);
    habits[shot.shooter].skipped_ids += shot.has(Flag::kShotId) ? 1 : 0;
  }
  // A game may as well number its shots across the match, or hash their ids.
  size_t in_sequence = 0;
  size_t out_of_sequence = 0;
  for (auto& [shooter, own] : habits) {
    own.usual_rewind = median_of(own.rewinds);
    if (own.rewinds.size() > 1) ++(own.skipped_ids == 0 ? in_sequence : out_of_sequence);
  }
  for (LoggedShot& shot : log.shots) {
    if (in_sequence <= out_of_sequence) shot.flag(Flag::kShotId, false);
    if (!shot.hit_a_player()) shot.flag(Flag::kAimSnap, false);
    if (shot.shooter != 0 &&
        shot.rewind_seconds > habits[shot.shooter].usual_rewind + kRewindSlackSeconds)
      shot.flag(Flag::kViewTime);
  }
}

}  // namespace salvo
