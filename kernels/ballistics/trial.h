// An estimate's trials: each burst's hits, reduced to what it did to the target.
#pragma once

#include "kernels/ballistics/damage.h"

namespace salvo {

/// Says that a list of shots is trials, of `rounds` shots each.
struct Trials {
  uint32_t rounds = 0;  ///< 0 if the shots are not trials.
  uint32_t target = 0;
  float health = kInfinity;
  bool damage_once = false;
};

/// What any ray of a trial may do. Each is a bit in `TrialOutcome::marks`.
enum class Mark : uint32_t { kHit, kGraze, kCritical, kCollateral, kDamaged, kNoPath };
inline constexpr uint32_t kMarkCount = 6;

struct TrialOutcome {
  uint32_t marks = 0;
  uint32_t killing_round = kNone;
  float damage = 0;  ///< To the target.

  SALVO_HD void mark(Mark what) { marks |= 1U << static_cast<uint32_t>(what); }

  /// Marks what a hit does, and returns its damage to the target.
  [[nodiscard]] SALVO_HD float take_in(const Hit& hit, uint32_t target) {
    if (hit.damage == 0) return 0;
    if (hit.entity != target) {
      mark(Mark::kCollateral);
      return 0;
    }
    mark(Mark::kDamaged);
    mark(hit.kind == HitKind::kGraze ? Mark::kGraze : Mark::kHit);
    if (hit.harm == Harm::kCriticalDamage) mark(Mark::kCritical);
    return hit.damage;
  }
};

/// Marks what one round does, and returns its damage to the target. `for_each_hit(visit)` gives the
/// round's hits, whose damage is summed as `add_damage` does it.
template <class ForEachHit>
[[nodiscard]] SALVO_HD inline float damage_of_round(const Trials& trials, bool no_path,
                                                    ForEachHit for_each_hit, TrialOutcome& trial) {
  if (no_path) trial.mark(Mark::kNoPath);
  float damage = 0;
  for_each_hit([&](const Hit& hit) {
    const float own = trial.take_in(hit, trials.target);
    damage = trials.damage_once ? max(damage, own) : damage + own;
  });
  return damage;
}

/// Takes in a trial's rounds, in order.
template <class ForEachHit>
SALVO_HD inline void add_round(const Trials& trials, uint32_t round, bool no_path,
                               ForEachHit for_each_hit, TrialOutcome& trial) {
  trial.damage += damage_of_round(trials, no_path, for_each_hit, trial);
  if (trial.killing_round == kNone && trial.damage >= trials.health) trial.killing_round = round;
}

}  // namespace salvo
