// An authoritative game loop, with one runner and one shooter whose client lags. The shooter
// has a rifle and grenades.
#pragma once

#include "examples/game_loop/match_link.h"

namespace game {

struct DuelOptions {
  int ticks = 640;
  int one_way_ticks = 3;  ///< The network's delay in each direction.
  /// A bug to try out: the client's stamps are this many ticks off from what it draws.
  int clock_error_ticks = 0;
  bool real_time = false;
};

struct DuelScore {
  int shots = 0;  ///< Of the rifle.
  int hits = 0;
  int explosions = 0;
  float grenade_damage = 0;
  int kills = 0;
};

[[nodiscard]] DuelScore play_duel(MatchLink& salvo, const DuelOptions& options);

}  // namespace game
