// One swept box round several legs of a flight. Most flights are near nothing, and one test of it
// spares each leg its own.
#pragma once

#include "kernels/ballistics/leg.h"

namespace salvo {

class Corridor {
 public:
  /// For `legs` consecutive legs in the open. `add` must be given the start of each but the first.
  SALVO_HD Corridor(Vec3d start, Vec3d end, uint32_t legs)
      : origin_(to_float(start)), span_(to_float(end) - origin_), legs_(legs) {}

  SALVO_HD void add(uint32_t leg, Vec3d start) {
    const float fraction = static_cast<float>(leg) / static_cast<float>(legs_);
    bulge_ = max(bulge_, max_abs(to_float(start) - origin_ - span_ * fraction));
  }

  /// Gives a function that passes every AABB which a leg of this thickness may reach.
  [[nodiscard]] SALVO_HD auto aabb_test(float thickness) const {
    // Twice the overlap by which a thin leg looks past its end.
    const float padding = bulge_ + 0x1p-10F * (max_abs(span_) + 2 * bulge_);
    const RayAabbTest<float> test(origin_, finite_inverse(span_), padding + thickness);
    return [test](const Aabb& box) { return test.reaches(box, 0, 1); };
  }

  /// For steps that see the world at ages from `first_seconds` to `last_seconds`. It is true
  /// wherever finding out would cost more than the legs' own searches.
  [[nodiscard]] SALVO_HD bool may_meet_entities(const SceneView& scene, const FlightState& flight,
                                                double first_seconds, double last_seconds) const {
    const Span<const TimelineEntry> entries =
        entries_between(scene, flight.view_time + first_seconds, flight.view_time + last_seconds);
    if (entries.size > legs_) return true;
    const auto is_near = aabb_test(scene.weapons[flight.weapon].thickness.largest());
    bool meets = false;
    for (const TimelineEntry& entry : entries) {
      for_each_track(scene.intervals[entry.interval], kAllRoles, is_near,
                     [&](Track track, const Aabb& /*bounds*/) {
                       meets = meets || track.from->id != flight.shooter;
                     });
    }
    return meets;
  }

 private:
  Vec3 origin_;
  Vec3 span_;
  uint32_t legs_;
  float bulge_ = 0;
};

/// Whether it sees the world on one clock, and has its weapon's own thickness.
[[nodiscard]] SALVO_HD inline bool suits_corridor(const WeaponView& weapon,
                                                  const FlightState& flight) {
  return flight.present.count == 0 && !needs_skin(weapon.projectile.bounce, flight);
}

}  // namespace salvo
