#include "host/formats/gltf/deform.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "host/formats/gltf/accessor.h"

namespace salvo::gltf {

std::vector<Point> morphed_points(Document& document, const Value& primitive,
                                  const Triangles& triangles, const Value& weights) {
  std::vector<Point> points = triangles.points;
  const Value targets = primitive["targets"];
  for (size_t target = 0; target < targets.size() && target < weights.size(); ++target) {
    const double weight = weights.at(target).number_or(0);
    const Value index = targets.at(target)["POSITION"];
    document.count_visit(targets);
    if (weight == 0 || !index) continue;
    const auto offsets = read_vertex_values(document, index, 3, triangles);
    for (size_t n = 0; n < points.size(); ++n)
      points[n] = add_scaled(points[n], {offsets[n][0], offsets[n][1], offsets[n][2]}, weight);
  }
  return points;
}

Skin::Skin(Document& document, const Value& index, NodeTree& tree) {
  const Value skin = document.follow(index, "skins");
  const Value joints = skin["joints"];
  std::optional<Accessor> inverse_binds;
  if (const Value matrices = skin["inverseBindMatrices"]) {
    inverse_binds.emplace(document, matrices, 16);
    if (inverse_binds->count() < joints.size()) {
      matrices.fail(
          fmt::format("has {} matrices for {} joints", inverse_binds->count(), joints.size()));
    }
  }
  for (size_t n = 0; n < joints.size(); ++n) {
    Transform inverse_bind;
    if (inverse_binds) {
      std::array<double, 16> matrix{};
      inverse_binds->read(n, matrix);
      inverse_bind = Transform::from_matrix(matrix, skin["inverseBindMatrices"]);
    }
    const uint32_t place = tree.place_of(joints.at(n));
    joints_.push_back({place, tree.placed()[place].to_world * inverse_bind});
  }
}

std::vector<Influence> Skin::read_influences(Document& document, const Value& primitive,
                                             const Triangles& triangles) const {
  std::vector<Influence> influences;
  const Value attributes = primitive["attributes"];
  for (size_t set = 0;; ++set) {
    const std::string joints_name = fmt::format("JOINTS_{}", set);
    const std::string weights_name = fmt::format("WEIGHTS_{}", set);
    if (!attributes[joints_name] && !attributes[weights_name]) break;
    document.count_visit(attributes);
    const auto joints = read_attribute(document, primitive, joints_name, 4, triangles);
    const auto weights = read_attribute(document, primitive, weights_name, 4, triangles);
    for (uint32_t vertex = 0; vertex < joints.size(); ++vertex) {
      for (size_t n = 0; n < 4; ++n) {
        const double joint = joints[vertex][n];
        const double weight = weights[vertex][n];
        if (!std::isfinite(weight))
          attributes[weights_name].fail("has a weight that is not finite");
        // An unused slot may name any joint, and lossy compression leaves weights just below zero.
        if (weight <= 0) continue;
        if (!(joint >= 0 && joint < static_cast<double>(joints_.size()))) {
          attributes[joints_name].fail(
              fmt::format("names joint {}, but the skin has {}", joint, joints_.size()));
        }
        influences.push_back({vertex, static_cast<uint32_t>(joint), weight});
      }
    }
  }
  // A total order, so that sums over a vertex round the same with any sort.
  std::ranges::sort(influences, {}, [](const Influence& each) {
    return std::tuple(each.vertex, each.joint, each.weight);
  });
  return influences;
}

SkinnedPoints Skin::apply(Document& document, const Value& primitive, const Triangles& triangles,
                          std::vector<Point> points, const Transform& rigid) const {
  std::vector<Influence> influences = read_influences(document, primitive, triangles);
  // Quantized weights do not add up to 1, which would pull a vertex toward the origin.
  std::vector<double> totals(points.size());
  for (const Influence& influence : influences) totals[influence.vertex] += influence.weight;

  std::vector<Point> moved(points.size());
  double mirrored_weight = 0;
  for (Influence& influence : influences) {
    const Joint& joint = joints_[influence.joint];
    const uint32_t vertex = influence.vertex;
    influence = {vertex, joint.place, influence.weight / totals[vertex]};
    moved[vertex] =
        add_scaled(moved[vertex], joint.bind_to_world.apply(points[vertex]), influence.weight);
    if (joint.bind_to_world.mirrors()) mirrored_weight += influence.weight;
  }
  for (size_t vertex = 0; vertex < points.size(); ++vertex) {
    if (totals[vertex] > 0) continue;
    moved[vertex] = rigid.apply(points[vertex]);
    if (rigid.mirrors()) ++mirrored_weight;
  }
  return {std::move(moved), std::move(influences),
          2 * mirrored_weight > static_cast<double>(points.size())};
}

}  // namespace salvo::gltf
