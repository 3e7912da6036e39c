// Geometry in double precision, which shares no arithmetic with the kernels.
#pragma once

#include <numbers>
#include <random>

#include "kernels/math/quat.h"

namespace salvo::exact {

inline constexpr double kDegree = std::numbers::pi / 180;

struct Point {
  double x = 0, y = 0, z = 0;

  Point operator+(Point b) const { return {x + b.x, y + b.y, z + b.z}; }
  Point operator-(Point b) const { return {x - b.x, y - b.y, z - b.z}; }
  Point operator*(double s) const { return {x * s, y * s, z * s}; }
  [[nodiscard]] double dot(Point b) const { return x * b.x + y * b.y + z * b.z; }
  [[nodiscard]] Point cross(Point b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
  [[nodiscard]] double length() const { return std::sqrt(dot(*this)); }
  [[nodiscard]] Point unit() const { return *this * (1 / length()); }
  [[nodiscard]] double degrees_to(Point b) const {
    return std::atan2(cross(b).length(), dot(b)) / kDegree;
  }
  [[nodiscard]] Vec3 rounded() const {
    return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  }
};

[[nodiscard]] inline Point widened(Vec3 v) { return {v.x, v.y, v.z}; }

struct Turn {
  Point axis{0, 1, 0};  ///< Of unit length.
  double degrees = 0;

  /// Rodrigues' formula.
  Point operator()(Point p) const {
    const double cos = std::cos(degrees * kDegree);
    return p * cos + axis.cross(p) * std::sin(degrees * kDegree) + axis * (axis.dot(p) * (1 - cos));
  }
  [[nodiscard]] Turn times(double fraction) const { return {axis, degrees * fraction}; }
  [[nodiscard]] Quat rounded() const {
    const Vec3 v = (axis * std::sin(degrees * kDegree / 2)).rounded();
    return {v.x, v.y, v.z, static_cast<float>(std::cos(degrees * kDegree / 2))};
  }
};

/// The same numbers with every standard library.
class Chance {
 public:
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits_()) * 0x1p-32;
  }
  int below(int count) { return static_cast<int>(between(0, count)); }
  Point within(double reach) {
    return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }
  Turn turn() { return {within(1).unit(), between(-179, 179)}; }

 private:
  std::mt19937 bits_{1};
};

}  // namespace salvo::exact
