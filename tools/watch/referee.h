// Holds each shot against its shooter's earlier ones, its weapon and its body.
#pragma once

#include "tools/watch/shot_log.h"

namespace salvo {

class Referee {
 public:
  /// Call it for every valid shot but segments, in order. `scene` is that of its tick. It fills in
  /// the measures and flags of `logged`.
  void check(const v1::Shot& shot, const v1::ShotResult& result, Scene& scene, LoggedShot& logged);

  /// For a file that starts from a checkpoint.
  void take_over(const RecoilMemory& recoil);

  /// Lowers the flags that only mean something beside the rest of the match, and raises those of
  /// unusual rewinds.
  static void weigh(ShotLog& log);

 private:
  struct Gun {
    std::optional<double> last_time;
    double due_time = -HUGE_VAL;
    uint32_t rounds_since_reload = 0;
    RecoilState state{};
  };

  struct Shooter {
    ByName<Gun> guns;
    std::optional<uint64_t> last_id;
    std::optional<uint64_t> last_fired_id;
    double last_view_time = -HUGE_VAL;
    double last_aim_time = 0;
    Vec3 last_aim{};
  };

  static void check_cadence(const Cadence& cadence, double time, double slack_seconds, Gun& gun,
                            LoggedShot& logged);
  static void check_recoil(const v1::Shot& shot, const v1::ShotResult& result, const Recoil& recoil,
                           Gun& gun, LoggedShot& logged);
  static void check_aim(const v1::Shot& shot, double time, Shooter& shooter, LoggedShot& logged);

  std::map<uint32_t, Shooter> shooters_;
};

}  // namespace salvo
