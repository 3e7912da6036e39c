// Shots: their rays fill a block, the level is searched for the whole block, and then each flies
// on.
#pragma once

#include "host/backends/cpu/simd/ball_sampler.h"
#include "host/backends/cpu/simd/fan.h"
#include "host/backends/cpu/simd/level_search.h"
#include "host/backends/cpu/simd/one_ray.h"
#include "host/backends/cpu/worker.h"

namespace salvo::SALVO_SIMD {

class Shooter {
 public:
  Shooter(RayBlock& block, LevelSearch& search, Fan& fan)
      : block_(block), search_(search), fan_(fan) {}

  void fire(const FirePiece& piece) {
    piece_ = piece;
    block_.count = volley_count_ = 0;
    sampler_.forget();
    for (uint32_t shot = 0; shot < piece.shots.size; ++shot) {
      ShotOutcome& outcome = piece.outcomes[shot];
      aim_shot(*piece.scene, piece.shots[shot], outcome);
      assist_shot(*piece.scene, piece.shots[shot], search_one_ray, outcome);
      for (uint32_t pellet = 0; pellet < outcome.ray_count; pellet += Fan::kMaxRays) {
        add_volley(shot, pellet, fewer(Fan::kMaxRays, outcome.ray_count - pellet));
      }
    }
    fly_block();
  }

 private:
  /// Some of one shot's rays.
  struct Volley {
    uint32_t shot;
    uint32_t first_pellet;
    uint32_t first_ray;  ///< In the block.
    uint32_t count;
    uint32_t pellets;  ///< A bit for each, from the first on, that is still in the block.
    bool is_last;
    bool from_one_ball;  ///< Tilt would give each ray a ball of its own.
  };

  void add_volley(uint32_t index, uint32_t first_pellet, uint32_t count) {
    if (block_.count + count > RayBlock::kCapacity) fly_block();
    const SceneView& scene = *piece_.scene;
    const Shot& shot = piece_.shots[index];
    const ShotOutcome& outcome = piece_.outcomes[index];
    const Spread& spread = weapon_of(scene, shot).spread;
    const bool from_one_ball = spread.kind == SpreadKind::kBall && outcome.max_tilt_degrees == 0 &&
                               scatters(spread, spread_scale_of(shot, outcome));
    volleys_[volley_count_++] = {
        index,        first_pellet,      block_.count,
        count,        first_bits(count), first_pellet + count == outcome.ray_count,
        from_one_ball};
    for (uint32_t ray = 0; ray < count && from_one_ball; ++ray) {
      sampler_.ask(block_.count + ray, rng_of(scene, shot, first_pellet + ray));
    }
    block_.count += count;
  }

  void fly_block() {
    const Span<const Volley> volleys{volleys_, volley_count_};
    sampler_.draw(piece_.scene->rules.seed);
    for (const Volley& volley : volleys) expand(volley);
    if (piece_.detail == Detail::kDamage) drop_harmless_rays();
    search_.find_closest(piece_.scene->level, block_);
    for (const Volley& volley : volleys) fly(volley);
    block_.count = volley_count_ = 0;
  }

  void expand(const Volley& volley) {
    const SceneView& scene = *piece_.scene;
    const Shot& shot = piece_.shots[volley.shot];
    ShotOutcome& outcome = piece_.outcomes[volley.shot];
    Ray* rays = block_.rays + volley.first_ray;
    if (volley.from_one_ball) {
      expand_ball(volley, shot, outcome);
    } else {
      for (uint32_t ray = 0; ray < volley.count; ++ray) {
        rays[ray] = expand_ray(scene, shot, outcome, volley.first_pellet + ray);
      }
    }
    if (!is_assisted_per_ray(scene, shot)) return;
    for (uint32_t ray = 0; ray < volley.count; ++ray) {
      assists_[volley.first_ray + ray] =
          assist_ray(scene, shot, outcome, search_one_ray, rays[ray]);
      outcome.assist = stronger(outcome.assist, assists_[volley.first_ray + ray]);
    }
  }

  /// `expand_ray` in lanes. What it writes past the volley, the next one overwrites.
  __attribute__((flatten)) void expand_ball(const Volley& volley, const Shot& shot,
                                            const ShotOutcome& outcome) {
    const SceneView& scene = *piece_.scene;
    const BallAxes axes = ball_axes(scene.rules.space, outcome.direction,
                                    weapon_of(scene, shot).spread, spread_scale_of(shot, outcome));
    for (uint32_t ray = volley.first_ray; ray < volley.first_ray + volley.count; ray += kLanes) {
      const Vec3s direction = ball_direction(axes, sampler_.points_from(ray));
      store_rays({widen(shot.origin), Floats(shot.min_distance), without_negative_zero(direction),
                  Floats(shot.length)},
                 block_.rays + ray);
    }
  }

  /// Where only damage is asked for, a ray that would pass all entities even with no level in its
  /// way has nothing to report, and most are like that. The others move up.
  void drop_harmless_rays() {
    uint32_t kept = 0;
    for (Volley& volley : Span<Volley>{volleys_, volley_count_}) {
      const Shot& shot = piece_.shots[volley.shot];
      if (!needs_touch_check(*piece_.scene, shot)) {
        volley.pellets = fan_.rays_near_entities(filter_of(*piece_.scene, shot, search_one_ray),
                                                 block_.rays + volley.first_ray, volley.count);
      }
      const uint32_t first = volley.first_ray;
      volley.first_ray = kept;
      volley.count = bit_count(volley.pellets);
      for (uint32_t left = volley.pellets; left != 0; left &= left - 1, ++kept) {
        block_.rays[kept] = block_.rays[first + lowest_bit(left)];
        assists_[kept] = assists_[first + lowest_bit(left)];
      }
    }
    block_.count = kept;
  }

  void fly(const Volley& volley) {
    const SceneView& scene = *piece_.scene;
    const Shot& shot = piece_.shots[volley.shot];
    ShotOutcome& outcome = piece_.outcomes[volley.shot];
    const QueryFilter filter = filter_of(scene, shot, search_one_ray);
    const bool per_ray = is_assisted_per_ray(scene, shot);
    // Nor has one that ends in the level.
    const bool skips_walls = piece_.detail == Detail::kDamage && !needs_touch_check(scene, shot);
    if (volley.count != 0) fan_.find_parts(filter, block_, volley.first_ray, volley.count);

    for (uint32_t index = 0, left = volley.pellets; left != 0; ++index, left &= left - 1) {
      const uint32_t ray = volley.first_ray + index;
      if (skips_walls && !fan_.hits_part(index) && ends_at(scene, block_.triangles[ray])) continue;
      HitLog log{{room_, kMaxCrossings}, piece_.detail == Detail::kHits, 0};
      const RayOutcome flown = fly_ray(filter, shot, volley.first_pellet + lowest_bit(left),
                                       block_.rays[ray], per_ray ? assists_[ray] : outcome.assist,
                                       fan_.first_crossings(index, block_.hit(ray)), log);
      if (piece_.rays != nullptr) *piece_.rays++ = flown;
      if (log.count != 0) piece_.sink->add({room_, log.count});
    }
    if (volley.is_last) piece_.sink->finish(outcome);
  }

  /// Whether a ray goes no farther than its first triangle of the level, or has none.
  [[nodiscard]] static bool ends_at(const SceneView& scene, uint32_t triangle) {
    return scene.materials.empty() || triangle == kNone ||
           find_material(scene, material_of(*scene.level, triangle)).passage == Passage::kStops;
  }

  RayBlock& block_;
  LevelSearch& search_;
  Fan& fan_;
  FirePiece piece_;  ///< Its `rays` moves on as they are written.
  BallSampler sampler_;
  Volley volleys_[RayBlock::kCapacity];
  uint32_t volley_count_;
  Assisted assists_[RayBlock::kCapacity];
  Hit room_[kMaxCrossings];
};

}  // namespace salvo::SALVO_SIMD
