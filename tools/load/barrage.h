#pragma once

#include <functional>

#include "host/conformance/arena.h"
#include "salvo/v1/service.pb.h"

namespace salvo {

/// A bot that is about to fire.
struct Gunner {
  v1::Shot* shot;  ///< In the tick, with its id, shooter and times.
  Vec3 eye;
  Vec3 to_enemy;
};

/// Keeps a number of bullets in the air, and a grenade for every 25 of them.
///
/// It reads no answers, so a match is the same whether or not its ticks are only parsed. Instead it
/// foresees from the level when each flight will end, and then launches another.
class Barrage {
 public:
  Barrage(SharedMesh level, uint32_t bullets, uint64_t seed);

  static void add_weapons(v1::Setup& setup);

  /// Fires one tick's shots. Each call of `next_gunner` adds a shot to the tick.
  void fire(double time, const std::function<Gunner()>& next_gunner);

 private:
  // These return when the flight will end.
  [[nodiscard]] double fire_long_shot(const Gunner& gunner);
  [[nodiscard]] double throw_grenade(const Gunner& gunner);

  void fire_at_enemy(const Gunner& gunner);
  [[nodiscard]] float draw_fuse(float full_seconds, v1::Shot& shot);

  SharedMesh level_;
  uint32_t bullets_;
  SeededRandom random_;
  std::vector<double> bullet_ends_;
  std::vector<double> grenade_ends_;
  uint64_t aimed_shots_ = 0;
  bool has_begun_ = false;
};

}  // namespace salvo
