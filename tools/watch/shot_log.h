// A recorded match's shots, with what a referee wants to know of each.
#pragma once

#include <bitset>
#include <deque>

#include "service/recording/recorded_shot.h"

namespace salvo {

/// What docs/live-matches.md tells a backend to check. Each is evidence, and none is a verdict.
enum class Flag : uint8_t {
  kFireRate,
  kAmmunition,
  kShotId,
  kMuzzle,
  kThroughWall,
  kViewTime,
  kRecoilDropped,
  kNoSpread,
  kAimSnap,
};
inline constexpr size_t kFlagCount = 9;

struct FlagWords {
  const char* key;
  const char* evidence;  ///< Follows a number of shots.
};

inline constexpr std::array<FlagWords, kFlagCount> kFlagWords{{
    {"fire_rate", "came sooner than the weapon's rate of fire allows"},
    {"ammunition", "came after a spent magazine, with no time to reload"},
    {"shot_id", "had an id other than the shooter's next, which picks the spread"},
    {"muzzle", "left from farther off the shooter's body than its own size"},
    {"through_wall", "left from behind a wall, as seen from the shooter's eye"},
    {"view_time", "saw an earlier time than the shot before, or rewound far more than usual"},
    {"recoil_dropped", "did not carry on the recoil of the burst"},
    {"no_spread", "scaled the weapon's spread to nothing"},
    {"aim_snap", "hit right after a turn faster than 1,500 degrees a second"},
}};

/// A shot's damage to one entity, over all of its rays, flights and blasts.
struct LoggedHarm {
  uint32_t victim;
  uint32_t part_name;
  float damage;
  bool critical;
  bool stale;
  bool is_player;  ///< It has hitboxes, and is not the shooter.
};

inline constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

struct LoggedShot {
  uint64_t tick;
  uint64_t id;
  double time;          ///< Of the newest snapshot in its tick.
  double history_time;  ///< Of the oldest.
  uint32_t file;
  ShotPlace place;
  uint32_t shooter;
  uint32_t team;
  uint32_t weapon_name;
  Vec3 origin;
  Vec3 end;  ///< Of its tracer, and the same as `origin` if it has none.
  float blast_radius;
  float rewind_seconds;
  float seconds_since_last = kUnknown;  ///< With this weapon.
  float muzzle_distance = kUnknown;     ///< From the shooter's bounds.
  float turn_degrees = kUnknown;        ///< From the shooter's last aim.
  std::bitset<kFlagCount> flags;
  std::vector<LoggedHarm> harms;

  void flag(Flag what, bool is_raised = true) { flags[static_cast<size_t>(what)] = is_raised; }
  [[nodiscard]] bool has(Flag what) const { return flags[static_cast<size_t>(what)]; }
  [[nodiscard]] bool hit_a_player() const {
    return std::ranges::any_of(harms, &LoggedHarm::is_player);
  }
  [[nodiscard]] bool was_critical() const {
    return std::ranges::any_of(harms, [](auto& harm) { return harm.is_player && harm.critical; });
  }
};

/// It reorders them, and there must be some.
[[nodiscard]] inline float median_of(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

struct ShotLog {
  /// In order of tick. Dry and invalid shots are left out, and segments count toward their launch.
  std::deque<LoggedShot> shots;
  std::vector<std::string> names;  ///< Of weapons and parts.
};

}  // namespace salvo
