// A projectile's motion along surfaces, and off them.
#pragma once

#include "kernels/ballistics/free_flight.h"

namespace salvo {

/// What is left of a velocity that loses some speed, and never turns round.
[[nodiscard]] SALVO_HD inline Vec3d slowed(Vec3d velocity, double loss) {
  const double speed = length(velocity);
  return speed > loss ? velocity * (1 - loss / speed) : Vec3d{};
}

/// `velocity` is against the surface's own, and leads into it.
[[nodiscard]] SALVO_HD inline Vec3d bounced(const Bounce& bounce, Vec3d velocity, Vec3d normal) {
  const double normal_speed = -dot(velocity, normal);
  const Vec3d along =
      slowed(across(velocity, normal), bounce.friction * (1.0 + bounce.restitution) * normal_speed);
  return along * (1.0 - bounce.damping) + normal * (bounce.restitution * normal_speed);
}

/// The last few surfaces that a projectile slid on within one step. Two make a crease, and three a
/// corner.
class ContactPlanes {
 public:
  static constexpr uint32_t kCapacity = 3;

  SALVO_HD void clear() { count_ = 0; }
  [[nodiscard]] SALVO_HD bool empty() const { return count_ == 0; }

  SALVO_HD void add(Vec3d normal) {
    uint32_t at = 0;
    while (at < count_ && dot(normals_[at], normal) < 0.9999) ++at;
    if (at == kCapacity) at = 0;
    if (at == count_) ++count_;
    for (; at + 1 < count_; ++at) normals_[at] = normals_[at + 1];
    normals_[at] = normal;
  }

  /// `way` without what leads into any of them.
  [[nodiscard]] SALVO_HD Vec3d clipped(Vec3d way) const {
    const double rounding = 1e-12 * max_abs(way);
    const auto is_free = [&](Vec3d candidate) {
      bool free = true;
      for (uint32_t n = 0; n < count_; ++n) free = free && dot(candidate, normals_[n]) >= -rounding;
      return free;
    };
    if (is_free(way)) return way;
    for (uint32_t n = 0; n < count_; ++n) {
      const Vec3d along = across(way, normals_[n]);
      if (dot(way, normals_[n]) < 0 && is_free(along)) return along;
    }
    for (uint32_t n = 0; n < count_; ++n) {
      const Vec3d crease = cross(normals_[n], normals_[n + 1 < count_ ? n + 1 : 0]);
      if (dot(crease, crease) < 1e-12) continue;
      const Vec3d along = crease * (dot(way, crease) / dot(crease, crease));
      if (is_free(along)) return along;
    }
    return {};
  }

  /// The same for a velocity, with Coulomb's friction for the speed that they took.
  [[nodiscard]] SALVO_HD Vec3d rubbed(Vec3d velocity, double friction) const {
    const Vec3d along = clipped(velocity);
    return slowed(along, friction * length(velocity - along));
  }

  /// A move that takes a point `gap` farther from all of them, or less in a narrow wedge.
  [[nodiscard]] SALVO_HD Vec3d way_out(double gap) const {
    // The best way is at equal angles to two of them, or to all three.
    Vec3d best{};
    double best_sine = 1e-9;
    const auto offer = [&](Vec3d way) {
      const double size = length(way);
      if (!(size > 1e-9)) return;
      double sine = 1;
      for (uint32_t n = 0; n < count_; ++n) sine = min(sine, dot(way, normals_[n]) / size);
      if (sine <= best_sine) return;
      best = way / size;
      best_sine = sine;
    };
    for (uint32_t n = 0; n < count_; ++n) offer(normals_[n] + normals_[n + 1 < count_ ? n + 1 : 0]);
    if (count_ > 2) {
      const Vec3d equal = cross(normals_[1] - normals_[0], normals_[2] - normals_[0]);
      offer(dot(equal, normals_[0]) < 0 ? -equal : equal);
    }
    return best * (gap / max(best_sine, 1.0 / 16));
  }

 private:
  Vec3d normals_[kCapacity];
  uint32_t count_;
};

/// A move that climbs no higher, and ends no faster, than the energy at its start allows. One that
/// stops or turns round on the way could otherwise overshoot.
[[nodiscard]] SALVO_HD inline Move without_gain(Move move, Vec3d start_velocity, Vec3d gravity) {
  const double at_start = dot(start_velocity, start_velocity);
  const double climb = -2 * dot(gravity, move.displacement);
  if (climb > at_start) return {move.displacement * (at_start / climb), {}};
  const double at_end = dot(move.velocity, move.velocity);
  if (at_end > at_start - climb)
    move.velocity = move.velocity * square_root((at_start - climb) / at_end);
  return move;
}

/// A move along surfaces that have a velocity of their own.
[[nodiscard]] SALVO_HD inline Move sliding_move(const Forces& forces, Vec3d velocity,
                                                double seconds, const ContactPlanes& planes,
                                                Vec3d surface_velocity, double friction) {
  const Move free = free_move(forces, velocity, seconds);
  const Vec3d relative = free.velocity - surface_velocity;
  const Vec3d end = planes.rubbed(relative, friction);
  const Vec3d carried = surface_velocity * seconds;
  const Vec3d braking = (end - planes.clipped(relative)) * (0.5 * seconds);
  const Move move{planes.clipped(carried + planes.clipped(free.displacement - carried) + braking),
                  surface_velocity + end};
  const bool is_driven = max_abs(surface_velocity) > 0 ||
                         (max_abs(forces.wind) > 0 && forces.drag + forces.linear_drag > 0);
  return is_driven ? move : without_gain(move, velocity, forces.gravity);
}

}  // namespace salvo
