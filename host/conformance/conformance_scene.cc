#include "host/conformance/conformance_scene.h"

#include "host/conformance/arena.h"
#include "host/conformance/conformance_setup.h"
#include "kernels/ballistics/tactical.h"

namespace salvo {
namespace {

constexpr uint32_t kSnapshotCount = 4;
constexpr double kFirstSnapshotSeconds = 30 * 86400.0;
constexpr double kSnapshotSeconds = 0.125;

class ConformanceSceneMaker {
 public:
  ConformanceSceneMaker(const SharedMesh& level, uint64_t seed, const ConformanceSize& size)
      : level_(*level), variant_(seed % kConformanceVariants), size_(size), random_(seed) {
    SetupSpec& setup = scene_.setup;
    setup.rules = {{variant_ == 2, variant_ % 2 == 1},
                   static_cast<FriendlyFire>(variant_ % 3),
                   variant_ < 2 ? 1 : 0.75F,
                   seed * 0x9E3779B97F4A7C15U,
                   seed + 1,
                   {3, 0.5F, -2}};
    setup.max_rewind_seconds = 0.3;
    setup.level = level;
    setup.materials = conformance_materials(*level);
    setup.weapons = conformance_weapons();
    scene_.bodies = conformance_bodies();
  }

  [[nodiscard]] ConformanceScene make() && {
    for (uint32_t n = 0; n < size_.players; ++n)
      places_.push_back(find_standing_place(level_, random_));
    for (uint32_t n = 0; n < kSnapshotCount; ++n) add_snapshot(n);
    if (variant_ % 2 == 1) add_voxels();
    for (uint32_t n = 0; n < size_.shots; ++n) scene_.shots.push_back(make_shot(n));
    if (variant_ == 1) scene_.until = kFirstSnapshotSeconds + 0.45;
    add_rays();
    scene_.sight = {any_time(), {}, {}, variant_ < 2 ? 0 : 0.4F, variant_ == 3 ? 0.3F : 0, 70};
    for (uint32_t n = 0; n < size_.viewers; ++n) scene_.sight.viewers.push_back(n + 1);
    if (size_.viewers == 0) scene_.sight.viewers = {kNone};
    return std::move(scene_);
  }

 private:
  [[nodiscard]] uint32_t any_player() { return 1 + random_.below(size_.players); }

  /// Sometimes outside the snapshots.
  [[nodiscard]] double any_time() { return kFirstSnapshotSeconds + random_.between(-0.05F, 0.42F); }

  [[nodiscard]] EntitySpec make_player(uint32_t n, uint32_t snapshot) {
    EntitySpec player{n + 1, scene_.bodies.at(n % 3 == 2 ? "knight" : "player"), n % 4};
    const Vec3 stray = random_.within(0.1F);
    const float facing = static_cast<float>(47 * n + 35 * snapshot);
    player.pose = {places_[n] + stray, rotation_about({0, 1, 0}, facing)};
    if (n % 5 != 4 || snapshot == 2) {
      player.part_moves = stride_moves(random_.between(0, 360));
      while (player.part_moves.size() < player.body->parts.size) {
        player.part_moves.push_back({random_.within(0.02F), random_.rotation(4)});
      }
    }
    if (random_.one_in(4)) player.disabled_parts = {player.body->parts.size - 1 - random_.below(4)};
    if (random_.one_in(4)) player.eye = Vec3{0.3F, 1.2F, 0};
    player.speed = random_.between(0, 6);
    player.evasion = random_.between(0, 10);
    player.teleported = random_.one_in(12);
    return player;
  }

  /// A prop stands near each player. Some move later, and some are removed.
  void add_snapshot(uint32_t snapshot) {
    ConformanceSnapshot& now = scene_.snapshots.emplace_back();
    now.time = kFirstSnapshotSeconds + snapshot * kSnapshotSeconds;
    for (uint32_t n = 0; n < size_.players; ++n) now.entities.push_back(make_player(n, snapshot));
    constexpr const char* kProps[] = {"door", "window", "smoke", "barrel", "barricade"};
    for (uint32_t n = 0; n < size_.players; ++n) {
      const uint32_t id = 1000000 + n;
      if (snapshot > 0 && random_.one_in(10)) now.removed.push_back(id);
      if (snapshot > 0 && !random_.one_in(6)) continue;
      EntitySpec prop{id, scene_.bodies.at(kProps[n % std::size(kProps)])};
      const SinCos side = sincos_degrees(static_cast<float>(100 * n));
      prop.pose = {places_[n] + Vec3{side.cos, 0, side.sin} * 1.3F,
                   rotation_about({0, 1, 0}, random_.between(0, 360))};
      prop.persistent = true;
      now.entities.push_back(prop);
    }
    for (uint32_t n = 0; n < size_.players; n += 3) add_riders(n, snapshot, now);
  }

  /// A player carries a persistent window, on which a barrel moves and then changes parent.
  void add_riders(uint32_t n, uint32_t snapshot, ConformanceSnapshot& now) {
    EntitySpec window{2000000 + 2 * n, scene_.bodies.at("window")};
    window.pose.position = {0.4F, 0, -0.7F};
    window.persistent = true;
    window.parent = n + 1;
    if (snapshot == 0) now.entities.push_back(window);
    EntitySpec barrel{window.id + 1, scene_.bodies.at("barrel")};
    barrel.pose = {Vec3{0.6F, 0.3F, 0} + random_.within(0.2F), random_.rotation(20)};
    barrel.parent = snapshot + 1 < kSnapshotCount ? window.id : window.parent;
    now.entities.push_back(barrel);
  }

  void add_voxels() {
    for (const Vec3 place : places_) {
      for (int n = 0; n < 40; ++n) {
        const Vec3 near = place + kPlayerChest + random_.within(2.5F);
        scene_.setup.voxels.push_back({voxel_of(near, scene_.setup.rules.voxel_size),
                                       random_.below(64), random_.below(4096), random_.one_in(2)});
      }
    }
  }

  /// From somewhere that mostly sees the player, to somewhere on or near them.
  [[nodiscard]] Ray line_of_fire(uint32_t player) {
    const Vec3 chest = places_[player - 1] + kPlayerChest;
    const float distance = random_.between(0.2F, 35);
    const Vec3 origin = random_.one_in(6) ? chest + random_.direction() * distance
                                          : find_vantage(level_, chest, distance, random_);
    const Vec3 stray = random_.within(0.55F);
    return {origin, 0, unit_or(chest + stray - origin, Vec3{0, 1, 0}), kMaxDistance};
  }

  [[nodiscard]] ShotSpec make_shot(uint32_t n) {
    const uint32_t target = any_player();
    const Ray line = line_of_fire(target);
    ShotSpec shot{(uint64_t{n % 3} << 40U) + n + 1, random_.below(size_.players + 2),
                  random_.below(scene_.setup.weapons.size()), line.origin};
    const WeaponView& weapon = std::next(scene_.setup.weapons.begin(), shot.weapon)->second.view;
    shot.aim = line.direction * random_.between(0.01F, 50);
    if (random_.one_in(50)) shot.aim = along_axis(random_.below(3), -1);
    shot.time = any_time();
    if (!random_.one_in(5)) shot.view_time = any_time();
    shot.continues = !random_.one_in(3);
    if (random_.one_in(6))
      shot.state = {shot.time - 0.2, {0.1F, 0.3F}, {-0.2F, 0.9F}, line.direction, 0.4F, 2, 1};
    if (weapon.inertia.enabled) add_look(shot);
    shot.spread_scale = random_.one_in(8) ? 0 : random_.between(0.3F, 1.5F);
    shot.skill = random_.between(0, 150);
    shot.stance = random_.between(0.5F, 1.5F);
    shot.focus = random_.between(0.5F, 2);
    if (!random_.one_in(4)) shot.target = target;
    if (random_.one_in(8)) shot.ignore = {any_player(), 1000000 + target - 1};
    shot.controller = random_.one_in(2);
    shot.dry = random_.one_in(16);
    if (random_.one_in(4)) shot.team = random_.below(4);
    if (random_.one_in(8)) shot.present = {target, 1000000 + target - 1};
    if (random_.one_in(8)) shot.min_distance = random_.between(0, 3);
    if (weapon.blast.enabled && random_.one_in(4)) {
      shot.detonate = true;
      shot.origin = places_[target - 1] + kPlayerChest + random_.within(2);
    } else if (weapon.projectile.enabled) {
      add_launch(target, weapon.projectile, shot);
    } else if (random_.one_in(12)) {
      shot.segment = {random_.between(1, 40), random_.between(0, 30), weapon.penetration / 2};
      if (random_.one_in(2)) shot.segment->inside = random_.between(0, 2);
      shot.segment->pierced = random_.below(weapon.pierce.count + 1);
    } else if (random_.one_in(12)) {
      shot.first_length = random_.between(1, 30);
    } else if (weapon.tactical.enabled && shot.target != 0 && random_.one_in(2)) {
      shot.aim.reset();
    }
    if (!shot.segment && random_.one_in(4)) shot.eye = line.origin + random_.within(3);
    if (random_.one_in(4)) {
      const uint32_t from = random_.below(2);
      shot.view_blend = {scene_.snapshots[from].time, scene_.snapshots[from + 2].time};
    }
    return shot;
  }

  /// From near enough that a short flight meets something.
  void add_launch(uint32_t target, const Projectile& projectile, ShotSpec& shot) {
    const Vec3 chest = places_[target - 1] + kPlayerChest;
    const float reach = 0.3F * projectile.speed * projectile.lifetime_seconds;
    if (length(shot.origin - chest) > reach)
      shot.origin = chest + unit(shot.origin - chest) * reach;
    shot.velocity = random_.within(3);
    shot.speed_scale = random_.between(0.5F, 1.2F);
    if (random_.one_in(4)) shot.fuse_seconds = random_.between(0, projectile.lifetime_seconds);
  }

  void add_look(ShotSpec& shot) {
    shot.look_interval_seconds = 1.0F / 64;
    shot.look = {random_.rotation(180)};
    for (uint32_t frames = random_.below(7); frames > 0; --frames) {
      shot.look.push_back(unit(shot.look.back() * random_.rotation(3)));
    }
  }

  /// Some come in groups from one origin, as pellets and sight lines do.
  void add_rays() {
    scene_.cast = {
        any_time(), {any_player()}, variant_ == 1 ? 0.5F : 0, kMaxDistance, variant_ == 3};
    if (variant_ == 2) scene_.cast.roles = kAllRoles & ~kHitboxes;
    if (variant_ == 1 || random_.one_in(3)) scene_.cast.radius = random_.between(0.02F, 0.4F);
    while (scene_.ranges.size() < size_.rays) {
      const Ray line = line_of_fire(any_player());
      const float width = random_.between(0, 0.3F);
      for (uint32_t group = random_.one_in(4) ? 1 + random_.below(24) : 1;
           group > 0 && scene_.ranges.size() < size_.rays; --group) {
        const Vec3 direction = line.direction + random_.within(width);
        scene_.rays.insert(scene_.rays.end(), {line.origin.x, line.origin.y, line.origin.z,
                                               direction.x, direction.y, direction.z});
        scene_.ranges.push_back(random_.between(1, 80));
      }
    }
  }

  const Mesh& level_;
  uint64_t variant_;
  ConformanceSize size_;
  SeededRandom random_;
  std::vector<Vec3> places_;
  ConformanceScene scene_;
};

}  // namespace

ConformanceScene make_conformance_scene(const SharedMesh& level, uint64_t seed,
                                        const ConformanceSize& size) {
  return ConformanceSceneMaker(level, seed, size).make();
}

}  // namespace salvo
