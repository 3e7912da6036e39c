#pragma once

#include <array>

#include "host/conformance/arena.h"
#include "kernels/aim/cadence.h"
#include "salvo/v1/service.pb.h"
#include "tools/load/barrage.h"

namespace salvo {

struct BotOptions {
  uint32_t players = 10;
  uint32_t obstacles = 0;  ///< Persistent crates, sent once.
  double tick_rate = 64;
  double life_seconds = 0;   ///< How long a bot stays before a new one takes its place; 0 for ever.
  bool sight = false;        ///< Whether each tick asks who sees whom.
  uint32_t projectiles = 0;  ///< Bullets to keep in the air, with a grenade for every 25.
  // As in a SightQuery.
  float sight_margin = 0;
  float eye_margin = 0;
  bool enemies_only = false;
};

/// The ticks of a seeded match: bots walk about a level, and fire at where they saw each other.
class BotMatch {
 public:
  BotMatch(SharedMesh level, v1::Setup setup, uint64_t seed, const BotOptions& options);

  /// The first has the setup and the obstacles. It is valid until the next call.
  [[nodiscard]] const v1::PlayRequest& next_tick();

 private:
  /// Bots keep this many ticks of history, which exceeds their lag.
  static constexpr uint32_t kTrailTicks = 16;

  static constexpr std::array kGunNames{"assault-rifle", "shotgun", "hand-cannon"};

  /// A round that is wanted before the gun is ready waits, so that bots keep its rate of fire.
  struct Gun {
    uint32_t rounds_wanted = 0;
    uint32_t rounds_fired = 0;
    double ready_time = 0;
  };

  struct Bot {
    uint32_t id;
    uint32_t lag_ticks;
    float view_fraction;  ///< Of the way to the tick after the one that it sees.
    float heading_degrees;
    uint64_t shots_fired;
    Vec3 trail[kTrailTicks];  ///< Where it stood, by tick.
    std::array<Gun, kGunNames.size()> guns;
  };

  [[nodiscard]] Bot spawn();
  void walk(Bot& bot);
  [[nodiscard]] uint64_t tick_seen_by(const Bot& bot) const;
  [[nodiscard]] Vec3 eye_of(const Bot& bot) const;
  [[nodiscard]] v1::Shot& begin_shot(Bot& bot, double time);
  void fire_guns(Bot& bot, double time);
  void add_shot(Bot& bot, const char* weapon, double time);
  [[nodiscard]] Gunner add_gunner(double time);
  void add_obstacles(v1::Snapshot& snapshot);

  SharedMesh level_;
  BotOptions options_;
  SeededRandom random_;
  Barrage barrage_;
  std::array<Cadence, kGunNames.size()> cadences_;
  std::vector<Bot> bots_;
  uint32_t last_id_ = 0;
  uint64_t tick_ = 0;
  v1::PlayRequest request_;
};

}  // namespace salvo
