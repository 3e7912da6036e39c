#include "host/formats/polygon.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace salvo {

double PolygonCutter::turn(const Corner& a, const Corner& b, const Corner& c) {
  return (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u);
}

void PolygonCutter::project(std::span<const uint32_t> polygon, std::span<const Vec3> positions) {
  const auto count = static_cast<uint32_t>(polygon.size());
  const auto offset = [&](uint32_t corner, uint32_t axis) {
    return double{positions[polygon[corner]][axis % 3]} - positions[polygon[0]][axis % 3];
  };
  // Projecting along the axis of its largest area preserves the polygon's shape.
  std::array<double, 3> area{};
  uint32_t facing = 0;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    for (uint32_t i = 1; i + 1 < count; ++i) {
      area[axis] += offset(i, axis + 1) * offset(i + 1, axis + 2) -
                    offset(i, axis + 2) * offset(i + 1, axis + 1);
    }
    if (std::abs(area[axis]) > std::abs(area[facing])) facing = axis;
  }
  const double mirror = area[facing] < 0 ? -1 : 1;
  corners_.clear();
  for (uint32_t i = 0; i < count; ++i) {
    corners_.push_back({offset(i, facing + 1), mirror * offset(i, facing + 2),
                        (i + count - 1) % count, (i + 1) % count});
  }
}

bool PolygonCutter::is_strictly_convex() const {
  return std::all_of(corners_.begin(), corners_.end(), [&](const Corner& corner) {
    return turn(corners_[corner.previous], corner, corners_[corner.next]) > 0;
  });
}

bool PolygonCutter::is_ear(const Corner& tip) {
  const Corner& before = corners_[tip.previous];
  const Corner& after = corners_[tip.next];
  --steps_left_;
  const double area = turn(before, tip, after);
  if (area <= 0) return area == 0;
  for (uint32_t i = after.next; i != tip.previous; i = corners_[i].next) {
    --steps_left_;
    const Corner& other = corners_[i];
    if (turn(before, tip, other) < 0 || turn(tip, after, other) < 0 ||
        turn(after, before, other) < 0) {
      continue;
    }
    // An outline that runs in to a hole and back passes the same points twice. Such a point is in
    // the way only if one of its edges leads into the ear.
    const auto only_touches = [&](const Corner& from, const Corner& at, const Corner& to) {
      const auto leads_in = [&](uint32_t end) {
        return turn(from, at, corners_[end]) > 0 && turn(at, to, corners_[end]) > 0;
      };
      return at.u == other.u && at.v == other.v && !leads_in(other.previous) &&
             !leads_in(other.next);
    };
    if (!only_touches(after, before, tip) && !only_touches(before, tip, after) &&
        !only_touches(tip, after, before)) {
      return false;
    }
  }
  return true;
}

bool PolygonCutter::cut(std::span<const uint32_t> polygon, std::span<const Vec3> positions,
                        std::vector<uint32_t>& indices) {
  project(polygon, positions);
  const bool convex = is_strictly_convex();
  uint32_t tip = 1;
  for (size_t left = polygon.size(); left >= 3; --left) {
    // A self-intersecting polygon may have no ear, so after a full pass any corner is clipped.
    for (size_t tried = 0; !convex && left > 3 && tried < left && !is_ear(corners_[tip]); ++tried) {
      if (steps_left_ < 0) return false;
      tip = corners_[tip].next;
    }
    if (steps_left_ < 0) return false;
    const Corner& ear = corners_[tip];
    indices.insert(indices.end(), {polygon[ear.previous], polygon[tip], polygon[ear.next]});
    corners_[ear.previous].next = ear.next;
    corners_[ear.next].previous = ear.previous;
    // A zero-width spike can be mistaken for the side of an ear, so a new one is clipped first.
    const Corner& before = corners_[ear.previous];
    const bool is_flat = turn(corners_[before.previous], before, corners_[ear.next]) == 0;
    tip = !convex && is_flat ? ear.previous : ear.next;
  }
  return true;
}

}  // namespace salvo
