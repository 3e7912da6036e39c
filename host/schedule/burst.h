// The rounds of one scenario's trials: when each leaves, what it sees, and where it is aimed.
#pragma once

#include "host/schedule/fire_work.h"
#include "kernels/aim/human.h"

namespace salvo {

struct BurstSpec {
  ShotSpec shot;  ///< It has a target.
  uint32_t rounds = 1;
  Cadence cadence;
  std::optional<Human> human;
  std::optional<Vec3> aim_point;  ///< The human's, in the target's frame.
  /// Set if the world moves on. The shot then has neither `present` nor `view_blend`.
  std::optional<float> start_window_seconds;
};

class Burst {
 public:
  /// Adds to the scene all that its trials will look at. Throws InvalidShot.
  Burst(Scene& scene, const BurstSpec& spec);

  /// Stands for every round in what they cost, and in how they are resolved.
  [[nodiscard]] const Shot& first_round() const { return first_round_; }
  [[nodiscard]] double seconds_to(uint32_t round) const {
    return seconds_to_round(cadence_, round);
  }
  /// Of one trial, with its flights and blasts.
  [[nodiscard]] size_t cost() const { return cost_; }

  void add_trial(const SceneView& scene, uint32_t trial, std::vector<Shot>& shots) const;
  [[nodiscard]] double view_time_of(const SceneView& scene, const Shot& round) const;

 private:
  void cover_motion(Scene& scene);
  [[nodiscard]] Vec3 wanted_direction(const SceneView& scene, const Shot& round) const;
  void aim_rounds(const SceneView& scene, std::span<Shot> rounds) const;

  uint32_t rounds_;
  Cadence cadence_;
  std::optional<Human> human_;
  std::optional<Vec3> aim_point_;
  std::optional<float> start_window_seconds_;
  Shot first_round_;
  double view_time_;
  double last_view_time_;
  double first_seen_time_ = 0;  ///< The human has seen nothing earlier.
  size_t cost_;
};

}  // namespace salvo
