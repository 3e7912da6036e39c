#include "tools/load/barrage.h"

#include <cmath>

#include "service/engine/write_result.h"

namespace salvo {
namespace {

constexpr const char* kBarrageRifle = "barrage-rifle";
constexpr const char* kBarrageGrenade = "barrage-grenade";
constexpr uint32_t kBulletsPerGrenade = 25;
constexpr float kEarthGravity = 9.81F;

// A 7.62 x 51 mm ball round, which covers about 600 m in its second.
constexpr float kBulletSpeed = 850;
constexpr float kBulletDrag = 0.001F;
constexpr float kBulletSeconds = 1;
constexpr float kBulletRange = 1000;
constexpr double kBulletStepSeconds = 1.0 / 256;

/// Short enough that a grenade is still bouncing when it goes off.
constexpr float kGrenadeSeconds = 2;

/// Until the end of the step in which a bullet has gone that far.
double bullet_seconds_for(float distance) {
  const double seconds = std::expm1(double{kBulletDrag} * distance) / (kBulletDrag * kBulletSpeed);
  return std::ceil(seconds / kBulletStepSeconds) * kBulletStepSeconds;
}

Vec3 direction_at(float heading_degrees, float elevation_degrees) {
  const SinCos heading = sincos_degrees(heading_degrees);
  const SinCos elevation = sincos_degrees(elevation_degrees);
  return {heading.cos * elevation.cos, elevation.sin, heading.sin * elevation.cos};
}

void aim_gunner(const Gunner& gunner, const char* weapon, Vec3 aim) {
  gunner.shot->set_weapon(weapon);
  write(gunner.eye, *gunner.shot->mutable_origin());
  write(aim, *gunner.shot->mutable_aim());
}

}  // namespace

Barrage::Barrage(SharedMesh level, uint32_t bullets, uint64_t seed)
    : level_(std::move(level)), bullets_(bullets), random_(seed) {}

void Barrage::add_weapons(v1::Setup& setup) {
  v1::Weapon& rifle = (*setup.mutable_weapons())[kBarrageRifle];
  rifle.set_range(kBulletRange);
  rifle.set_damage(50);
  v1::Projectile& bullet = *rifle.mutable_projectile();
  bullet.set_speed(kBulletSpeed);
  bullet.set_gravity(kEarthGravity);
  bullet.set_drag(kBulletDrag);
  bullet.set_lifetime_seconds(kBulletSeconds);

  v1::Weapon& grenade = (*setup.mutable_weapons())[kBarrageGrenade];
  grenade.set_range(1000);
  grenade.set_radius(0.032F);
  v1::Projectile& thrown = *grenade.mutable_projectile();
  thrown.set_speed(15);
  thrown.set_gravity(kEarthGravity);
  thrown.set_drag(0.002F);
  thrown.set_lifetime_seconds(kGrenadeSeconds);
  thrown.mutable_bounce()->set_restitution(0.4F);
  thrown.mutable_bounce()->set_friction(0.3F);
  thrown.mutable_bounce()->set_off_hitboxes(true);
  grenade.mutable_blast()->set_radius(8);
  grenade.mutable_blast()->set_damage(120);
  grenade.mutable_blast()->set_lift(0.3F);
}

void Barrage::fire(double time, const std::function<Gunner()>& next_gunner) {
  const auto refill = [&](std::vector<double>& ends, size_t count, auto launch) {
    std::erase_if(ends, [&](double end) { return end <= time; });
    while (ends.size() < count) ends.push_back((this->*launch)(next_gunner()));
  };
  refill(bullet_ends_, bullets_, &Barrage::fire_long_shot);
  refill(grenade_ends_, (bullets_ + kBulletsPerGrenade / 2) / kBulletsPerGrenade,
         &Barrage::throw_grenade);
  // Bullets that hit someone are over too soon to add to the count, but a battle has them too.
  for (; static_cast<double>(aimed_shots_) < time * bullets_; ++aimed_shots_)
    fire_at_enemy(next_gunner());
  has_begun_ = true;
}

/// Those of the first tick are partly spent, or they would all end together ever after.
float Barrage::draw_fuse(float full_seconds, v1::Shot& shot) {
  if (has_begun_) return full_seconds;
  shot.set_fuse_seconds(random_.between(0.01F, 1) * full_seconds);
  return shot.fuse_seconds();
}

double Barrage::fire_long_shot(const Gunner& gunner) {
  constexpr int kAttempts = 8;
  Vec3 aim{};
  float distance = -1;
  for (int attempt = 0; attempt < kAttempts && distance < kBulletRange; ++attempt) {
    const float heading_degrees = random_.between(0, 360);
    const Vec3 direction = direction_at(heading_degrees, random_.between(0, 20));
    const float room = clear_distance(*level_, gunner.eye, direction, kBulletRange);
    if (room <= distance) continue;
    distance = room;
    aim = direction;
  }
  aim_gunner(gunner, kBarrageRifle, aim);
  v1::Shot& shot = *gunner.shot;
  const double seconds = std::clamp<double>(bullet_seconds_for(distance), kBulletStepSeconds,
                                            std::max(draw_fuse(kBulletSeconds, shot), 0.01F));
  // Indoors a lagging bullet would be over as soon as it had caught up, and none would stay aloft.
  if (shot.view_time() + seconds <= shot.time()) shot.set_view_time(shot.time());
  return shot.view_time() + seconds;
}

double Barrage::throw_grenade(const Gunner& gunner) {
  const Vec3 level{gunner.to_enemy.x, 0, gunner.to_enemy.z};
  aim_gunner(gunner, kBarrageGrenade,
             level + Vec3{0, random_.between(0.1F, 0.6F) * length(level) + 0.01F, 0});
  return gunner.shot->view_time() + draw_fuse(kGrenadeSeconds, *gunner.shot);
}

void Barrage::fire_at_enemy(const Gunner& gunner) {
  aim_gunner(gunner, kBarrageRifle, gunner.to_enemy + random_.within(0.3F));
}

}  // namespace salvo
