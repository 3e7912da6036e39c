#include "tools/watch/shot_logger.h"

#include "host/conformance/arena.h"
#include "service/engine/read_shot.h"
#include "tools/explain/shot_account.h"

namespace salvo {
namespace {

/// A reconnecting client repeats far fewer.
constexpr size_t kMostRepeatedShots = 65536;

/// A recording with little detail has no rays, so the tracer follows the aim: to the first victim,
/// or to the level.
Vec3 tracer_end(const v1::ShotResult& result, const WeaponView& weapon, Vec3 origin, Scene& scene) {
  const Vec3 direction = vector_of(result.direction());
  if (weapon.projectile.enabled || result.status() != v1::STATUS_OK || is_zero(direction) ||
      !(max_abs(direction) <= 1))
    return origin;
  const SharedMesh& level = scene.setup().spec().level;
  if (result.damage().empty())
    return origin + direction * (level ? clear_distance(*level, origin, direction, weapon.range)
                                       : weapon.range);
  const Moment moment = scene.moment_at(scene.locate({}));
  const Track* const victim =
      find_track(scene.view().intervals[moment.interval], result.damage(0).entity());
  if (victim == nullptr) return origin;
  return origin + direction * max(dot(bounds_center(posed(*victim, 0)) - origin, direction), 0);
}

}  // namespace

void ShotLogger::add(const RecordedTick& tick, const Playhead& playhead, uint32_t file,
                     uint64_t tick_offset) {
  const SentWorld& world = playhead.world();
  const History& history = playhead.match().history;
  referee_.take_over(playhead.match().recoil);
  Scene scene(playhead.match().loaded->setup(), history);
  for (int n = 0; n < std::min(tick.request.shots_size(), tick.response.results_size()); ++n) {
    const v1::Shot& shot = tick.request.shots(n);
    const v1::ShotResult& result = tick.response.results(n);
    if (result.status() == v1::STATUS_INVALID) continue;
    const ShotKey key{shot.shooter(), shot.id()};
    if (shot.has_segment()) {
      add_later_harms(key, result.damage(), world);
      continue;
    }
    const ShotSpec spec = read_shot(shot, scene.setup());
    const WeaponView& weapon = scene.setup().view().weapons[spec.weapon];
    const double time = history.newest_time().value_or(spec.time);
    LoggedShot logged{
        .tick = tick.request.tick(),
        .id = spec.id,
        .time = time,
        .history_time = history.size() > 0 ? history.time_of(0) : -HUGE_VAL,
        .file = file,
        .place = {tick_offset, n},
        .shooter = spec.shooter,
        .origin = spec.origin,
        .blast_radius = weapon.blast.radius,
        .rewind_seconds =
            history.size() > 0
                ? static_cast<float>(time - scene.locate(spec.view_time, spec.view_blend).time)
                : 0};
    referee_.check(shot, result, scene, logged);
    if (spec.dry) continue;
    logged.team = spec.team ? *spec.team : history.team_of(spec.shooter);
    logged.weapon_name = number_of(shot.weapon());
    logged.end = spec.detonate ? spec.origin : tracer_end(result, weapon, spec.origin, scene);
    add_harms(result.damage(), world, logged);
    if (weapon.projectile.enabled || spec.first_length) launches_[key] = log_.shots.size();
    log_.shots.push_back(std::move(logged));
  }
  for (const v1::Flight& flight : tick.response.flights())
    add_later_harms({flight.shooter(), flight.shot()}, flight.damage(), world);
}

bool ShotLogger::has_logged(const v1::PlayRequest& request, uint32_t file) const {
  const auto shot = std::ranges::find(request.shots(), false, &v1::Shot::dry);
  if (shot == request.shots().end()) return false;
  const auto first =
      log_.shots.end() - static_cast<ptrdiff_t>(std::min(log_.shots.size(), kMostRepeatedShots));
  return std::any_of(first, log_.shots.end(), [&](const LoggedShot& logged) {
    return logged.file < file && logged.tick == request.tick() && logged.id == shot->id() &&
           logged.shooter == shot->shooter();
  });
}

void ShotLogger::add_later_harms(ShotKey key, const Damages& damages, const SentWorld& world) {
  if (damages.empty()) return;
  if (const auto launch = launches_.find(key); launch != launches_.end())
    add_harms(damages, world, log_.shots[launch->second]);
}

void ShotLogger::add_harms(const Damages& damages, const SentWorld& world, LoggedShot& shot) {
  for (const v1::Damage& damage : damages) {
    const auto same = std::ranges::find_if(shot.harms, [&](const LoggedHarm& harm) {
      return harm.victim == damage.entity() && harm.stale == damage.stale();
    });
    if (same != shot.harms.end()) {
      same->damage += damage.amount();
      same->critical = same->critical || damage.critical();
      continue;
    }
    const v1::Body* const body = world.body_of(damage.entity());
    const v1::Part& part =
        body != nullptr && damage.part() < static_cast<uint32_t>(body->parts_size())
            ? body->parts(static_cast<int>(damage.part()))
            : v1::Part::default_instance();
    shot.harms.push_back(
        {damage.entity(),
         number_of(part.name().empty() ? std::to_string(damage.part()) : part.name()),
         damage.amount(), damage.critical(), damage.stale(),
         part.role() == v1::ROLE_HITBOX && damage.entity() != shot.shooter});
  }
}

uint32_t ShotLogger::number_of(const std::string& name) {
  const auto [known, is_new] = name_numbers_.try_emplace(name, log_.names.size());
  if (is_new) log_.names.push_back(name);
  return known->second;
}

}  // namespace salvo
