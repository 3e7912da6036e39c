// Right and up as the shooter sees them, in any engine's axes.
#pragma once

#include "kernels/math/trig.h"
#include "kernels/scene/space.h"
#include "kernels/scene/weapon.h"

namespace salvo {

[[nodiscard]] SALVO_HD inline Vec3 up_of(Space space) {
  return space.z_up ? Vec3{0, 0, 1} : Vec3{0, 1, 0};
}

/// The cross product by the right-hand rule, whichever hand the space's axes follow.
[[nodiscard]] SALVO_HD inline Vec3 handed_cross(Space space, Vec3 a, Vec3 b) {
  return space.left_handed ? cross(b, a) : cross(a, b);
}

struct AimFrame {
  Vec3 forward, right, above;
};

/// `forward` has unit length.
[[nodiscard]] SALVO_HD inline AimFrame frame_of(Space space, Vec3 forward) {
  const Vec3 right = unit_or(handed_cross(space, forward, up_of(space)), Vec3{1, 0, 0});
  return {forward, right, handed_cross(space, right, forward)};
}

[[nodiscard]] SALVO_HD inline Offset operator+(Offset a, Offset b) {
  return {a.right_degrees + b.right_degrees, a.up_degrees + b.up_degrees};
}

[[nodiscard]] SALVO_HD inline Offset operator*(Offset offset, float scale) {
  return {offset.right_degrees * scale, offset.up_degrees * scale};
}

[[nodiscard]] SALVO_HD inline float size_degrees(Offset offset) {
  return length(Vec3{offset.right_degrees, offset.up_degrees, 0});
}

/// Leans the forward direction by `angle` toward `side`, which is measured from right to above.
[[nodiscard]] SALVO_HD inline Vec3 lean(const AimFrame& frame, SinCos angle, SinCos side) {
  const Vec3 toward = frame.right * side.cos + frame.above * side.sin;
  return unit(frame.forward * angle.cos + toward * angle.sin);
}

[[nodiscard]] SALVO_HD inline Vec3 turn(Space space, Vec3 direction, Offset offset) {
  const float degrees = size_degrees(offset);
  if (degrees == 0) return direction;
  return lean(frame_of(space, direction), sincos_degrees(degrees),
              {offset.up_degrees / degrees, offset.right_degrees / degrees});
}

/// The offset that turns `from` into `to`.
[[nodiscard]] SALVO_HD inline Offset offset_between(Space space, Vec3 from, Vec3 to) {
  const AimFrame frame = frame_of(space, from);
  // The difference is exact for close directions, so equal ones are exactly zero apart.
  const Vec3 sideways{dot(to - from, frame.right), dot(to - from, frame.above), 0};
  const Vec3 side = unit(sideways);
  return Offset{side.x, side.y} * atan2_degrees(length(sideways), dot(to, from));
}

}  // namespace salvo
