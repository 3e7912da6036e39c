#include "host/formats/gltf/transform.h"

#include <cmath>

namespace salvo::gltf {

Transform Transform::from_pose(const Pose& pose) {
  // Dividing by the squared length keeps a rounded or quantized quaternion from scaling.
  const auto [x, y, z, w] = pose.rotation;
  const double length_squared = x * x + y * y + z * z + w * w;
  const double k = length_squared == 0 ? 0 : 2 / length_squared;
  Transform transform{{{{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                        {k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                        {k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}}},
                      pose.translation};
  for (size_t axis = 0; axis < 3; ++axis) {
    for (double& number : transform.axes[axis]) number *= pose.scale[axis];
  }
  return transform;
}

Transform Transform::from_matrix(const std::array<double, 16>& m, const Value& source) {
  // Exporters leave rounding errors in the last row.
  if (std::abs(m[3]) + std::abs(m[7]) + std::abs(m[11]) > 1e-4)
    source.fail("is not affine; glTF stores a matrix column by column");
  return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[12], m[13], m[14]}};
}

Transform Transform::from_node(const Value& node) {
  if (const Value matrix = node["matrix"]) {
    std::array<double, 16> numbers{};
    matrix.read_numbers(numbers);
    return from_matrix(numbers, matrix);
  }
  Pose pose;
  node["rotation"].read_numbers(pose.rotation);
  node["translation"].read_numbers(pose.translation);
  node["scale"].read_numbers(pose.scale);
  return from_pose(pose);
}

Point Transform::apply(const Point& point) const {
  Point moved = origin;
  for (size_t i = 0; i < 3; ++i) {
    moved[i] += axes[0][i] * point[0] + axes[1][i] * point[1] + axes[2][i] * point[2];
  }
  return moved;
}

Transform Transform::operator*(const Transform& inner) const {
  const Transform linear{.axes = axes};
  return {{linear.apply(inner.axes[0]), linear.apply(inner.axes[1]), linear.apply(inner.axes[2])},
          apply(inner.origin)};
}

bool Transform::mirrors() const {
  return dot_product(axes[0], cross_product(axes[1], axes[2])) < 0;
}

}  // namespace salvo::gltf
