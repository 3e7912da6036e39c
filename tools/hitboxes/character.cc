#include "tools/hitboxes/character.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/formats/gltf/scene.h"
#include "host/formats/tokens.h"
#include "tools/hitboxes/capsule_fit.h"
#include "tools/hitboxes/main_bones.h"

namespace salvo {
namespace {

constexpr int kSkinSamples = 40000;
constexpr size_t kLeastSamplesPerBone = 16;
constexpr size_t kMostSamplesPerBone = 800;

/// A point of the skin, and how far it follows each joint.
struct SkinSample {
  Point point{};
  std::map<uint32_t, double> weights;
};

std::span<const gltf::Influence> influences_on(const gltf::Scene& scene, uint32_t vertex) {
  return std::ranges::equal_range(scene.influences, vertex, {}, &gltf::Influence::vertex);
}

/// Spread evenly by area, so that a finely modelled face counts no more than a plain back.
std::vector<SkinSample> sample_skin(const gltf::Scene& scene, const std::vector<bool>& kept) {
  const MeshData& mesh = scene.level.mesh;
  const auto point_at = [&](size_t corner) {
    return to_point(mesh.positions[mesh.indices[corner]]);
  };
  std::vector<double> area_up_to;
  double area = 0;
  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    if (kept[first / 3] && !influences_on(scene, mesh.indices[first]).empty())
      area += norm(triangle_normal(point_at(first), point_at(first + 1), point_at(first + 2)));
    area_up_to.push_back(area);
  }
  std::vector<SkinSample> samples(area > 0 ? kSkinSamples : 0);
  for (size_t n = 0; n < samples.size(); ++n) {
    // Roberts's additive recurrence in three dimensions: any stretch of it is evenly spread.
    const auto fraction = [n](double step) {
      return std::fmod(0.5 + step * static_cast<double>(n), 1);
    };
    const size_t triangle =
        std::ranges::lower_bound(area_up_to, area * fraction(0.8191725133961645)) -
        area_up_to.begin();
    const double radial = std::sqrt(fraction(0.6710436067037893));
    const double across = fraction(0.5497004779019703);
    const Point barycentric{1 - radial, radial * across, radial * (1 - across)};
    for (size_t corner = 0; corner < 3; ++corner) {
      const size_t index = 3 * triangle + corner;
      samples[n].point = add_scaled(samples[n].point, point_at(index), barycentric[corner]);
      for (const gltf::Influence& influence : influences_on(scene, mesh.indices[index]))
        samples[n].weights[influence.joint] += barycentric[corner] * influence.weight;
    }
  }
  return samples;
}

std::vector<BoneSkin> skin_by_joint(const std::vector<SkinSample>& samples, size_t node_count) {
  std::vector<BoneSkin> skins(node_count);
  for (const SkinSample& sample : samples) {
    for (const auto& [joint, weight] : sample.weights)
      skins[joint].add(
          {weight / kSkinSamples, add_scaled({}, sample.point, weight / kSkinSamples)});
  }
  return skins;
}

/// Each sample goes to the main bone that, with the bones that are part of it, moves it most.
std::map<uint32_t, std::vector<Point>> skin_by_bone(const std::vector<SkinSample>& samples,
                                                    const std::vector<BoneRole>& roles) {
  std::map<uint32_t, std::vector<Point>> skins;
  for (const SkinSample& sample : samples) {
    std::map<uint32_t, double> weights{{kNoNode, 0}};
    for (const auto& [joint, weight] : sample.weights) weights[roles[joint].main_bone] += weight;
    const uint32_t bone =
        std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; })->first;
    if (bone != kNoNode && skins[bone].size() < kMostSamplesPerBone)
      skins[bone].push_back(sample.point);
  }
  return skins;
}

/// The rotation of a frame that may also scale, shear or mirror.
Quat rotation_of(const gltf::Transform& frame) {
  // Engines take a mirror for a negative scale along X.
  const Point y = normalized(frame.axes[1]);
  const Point x = normalized(cross_product(y, frame.axes[2]));
  const Point z = cross_product(x, y);
  // Each row is the quaternion times one of its own components; the largest is the most exact.
  const std::array<std::array<double, 4>, 4> rows{
      {{1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
       {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
       {x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
       {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]}}};
  size_t best = 3;
  for (size_t n = 0; n < 3; ++n) best = rows[n][n] > rows[best][best] ? n : best;
  const Vec3 axis = to_vec3({rows[best][0], rows[best][1], rows[best][2]});
  return unit(Quat{axis.x, axis.y, axis.z, static_cast<float>(rows[best][3])});
}

bool is_placeable(const gltf::Transform& frame) {
  return is_in_range(frame.origin) && std::ranges::all_of(frame.axes, is_in_range);
}

}  // namespace

std::vector<BoneHitbox> fit_hitboxes(const std::filesystem::path& path, const Selection& selection,
                                     const OnWarning& warn) {
  const std::string file_name = display_name(path);
  if (const std::string type = to_lower(path.extension().string());
      type != ".glb" && type != ".gltf")
    throw FileError(file_name, "a character must be a .glb or .gltf file");
  const gltf::Scene scene = gltf::read_scene(path, gltf::PhysicsShapes::kSkip);
  const std::vector<LevelNode>& nodes = scene.level.nodes;
  const std::vector<SkinSample> samples =
      sample_skin(scene, match_patterns(scene.level, selection, file_name, warn));
  if (samples.empty()) {
    throw FileError(file_name,
                    scene.influences.empty()
                        ? "it has no skinned mesh; export it with its skeleton and weights"
                        : "no skinned triangle with an area is left");
  }
  const std::vector<BoneRole> roles = find_main_bones(nodes, skin_by_joint(samples, nodes.size()));

  std::vector<BoneHitbox> hitboxes;
  for (const auto& [bone, skin] : skin_by_bone(samples, roles)) {
    if (skin.size() < kLeastSamplesPerBone) continue;
    const std::string name = nodes[bone].name.empty()
                                 ? fmt::format("nodes[{}]", scene.nodes[bone].index)
                                 : nodes[bone].name;
    const gltf::Transform& frame = scene.nodes[bone].to_world;
    if (!is_placeable(frame))
      throw FileError(file_name,
                      "the bone " + excerpt(name) + " is over 1e8 from zero, or in size");
    const Pose pose{to_vec3(frame.origin), rotation_of(frame)};
    const auto [a, b, radius] = fit_capsule(skin);
    if (static_cast<float>(radius) == 0) continue;
    hitboxes.push_back({name, roles[bone].kind, pose, to_local(pose, to_vec3(a)),
                        to_local(pose, to_vec3(b)), static_cast<float>(radius)});
  }
  if (hitboxes.empty())
    throw FileError(file_name, "no bone of the body has skin to fit a capsule to");
  if (warn && std::ranges::count(hitboxes, BoneKind::kHead, &BoneHitbox::kind) == 0)
    warn(file_name + ": no bone is named as a head, so no part is critical; mark one yourself");
  return hitboxes;
}

}  // namespace salvo
