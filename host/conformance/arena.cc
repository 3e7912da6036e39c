#include "host/conformance/arena.h"

#include <algorithm>

namespace salvo {
namespace {

constexpr Vec3 kUp{0, 1, 0};

/// A hitbox, and the joint about which it swings in a stride.
struct Limb {
  PartSpec part;
  Vec3 joint;
  float swing_degrees;
};

const std::vector<Limb>& player_limbs() {
  static const std::vector<Limb> limbs = [] {
    const auto part = [](Shape shape, float multiplier) {
      return PartSpec{.shape = shape, .damage_multiplier = multiplier, .material = "flesh"};
    };
    std::vector<Limb> all = {
        {part(sphere_shape({0, 1.67F, 0}, 0.12F), 3), {0, 1.52F, 0}, 6},
        {part(capsule_shape({0, 1.48F, 0}, {0, 1.55F, 0}, 0.06F), 1.5F), {}, 0},
        {part(box_shape(kPlayerChest, {0.2F, 0.17F, 0.12F}), 1), {0, 1.1F, 0}, 3},
        {part(capsule_shape({-0.05F, 1.08F, 0}, {0.05F, 1.08F, 0}, 0.12F), 1), {}, 0},
        {part(box_shape({0, 0.92F, 0}, {0.18F, 0.09F, 0.11F}), 1), {}, 0},
    };
    all[0].part.critical = true;
    all[2].part.major = all[3].part.major = all[4].part.major = true;
    for (const float side : {-1.0F, 1.0F}) {
      const Vec3 shoulder{0.26F * side, 1.42F, 0};
      const Vec3 elbow{0.28F * side, 1.14F, -0.03F};
      const Vec3 wrist{0.2F * side, 1.1F, -0.28F};
      for (const Shape& shape : {capsule_shape(shoulder, elbow, 0.055F),
                                 capsule_shape(elbow, wrist, 0.045F), sphere_shape(wrist, 0.06F)}) {
        all.push_back({part(shape, 0.75F), shoulder, 25 * side});
        all.back().part.yields = true;
      }
      const Vec3 hip{0.1F * side, 0.85F, 0};
      const Vec3 knee{0.11F * side, 0.5F, -0.02F};
      const Vec3 ankle{0.11F * side, 0.12F, 0};
      for (const Shape& shape : {capsule_shape(hip, knee, 0.08F), capsule_shape(knee, ankle, 0.06F),
                                 box_shape({ankle.x, 0.05F, -0.06F}, {0.05F, 0.04F, 0.13F})}) {
        all.push_back({part(shape, 0.75F), hip, -30 * side});
      }
    }
    return all;
  }();
  return limbs;
}

}  // namespace

void add_box(MeshData& mesh, const Pose& pose, Vec3 half_extents, const std::string& material) {
  const auto named = std::find(mesh.materials.begin(), mesh.materials.end(), material);
  const auto material_index = static_cast<uint32_t>(named - mesh.materials.begin());
  if (named == mesh.materials.end()) mesh.materials.push_back(material);

  const auto first = static_cast<uint32_t>(mesh.positions.size());
  for (uint32_t n = 0; n < 8; ++n) {
    mesh.positions.push_back(to_world(pose, corner({-half_extents, half_extents}, n)));
  }
  constexpr uint32_t kSides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                     {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (const auto& side : kSides) {
    for (const uint32_t n : {0, 1, 2, 0, 2, 3}) mesh.indices.push_back(first + side[n]);
    mesh.material_indices.insert(mesh.material_indices.end(), 2, material_index);
  }
}

MeshData make_arena() {
  MeshData mesh;
  add_box(mesh, {{0, -0.5F, 0}, no_rotation()}, {41, 0.5F, 41}, "stone");
  for (const float quarter : {0.0F, 90.0F, 180.0F, 270.0F}) {
    const Quat turn = rotation_about(kUp, quarter);
    const auto place = [&](Vec3 at, Quat tilt, Vec3 half, const std::string& material) {
      add_box(mesh, {rotate(turn, at), turn * tilt}, half, material);
    };
    place({0, 4, -40.5F}, no_rotation(), {41, 4, 0.5F}, "stone");
    place({24, 2.8F, -30}, no_rotation(), {8, 0.2F, 5}, "stone");
    place({10.2F, 1.3F, -30}, rotation_about({0, 0, 1}, 14), {6.2F, 0.2F, 2}, "stone");
    for (const float x : {17.0F, 24.0F, 31.0F})
      place({x, 1.3F, -26}, no_rotation(), {0.4F, 1.3F, 0.4F}, "stone");
    place({-8, 1.5F, -18}, no_rotation(), {3, 1.5F, 0.01F}, "glass");
    place({-20, 1, -24}, rotation_about(kUp, 30), {4, 1, 0.4F}, "leaves");
    place({8, 1.2F, -14}, rotation_about(kUp, -20), {2.5F, 1.2F, 0.04F}, "wood");
    for (const float step : {0.0F, 1.0F, 2.0F, 3.0F}) {
      place({4 + 0.9F * step, 0.5F, -7 - 0.4F * step}, rotation_about(kUp, 23 * step), splat(0.5F),
            "wood");
    }
  }
  return mesh;
}

SharedBody make_player_body() {
  std::vector<PartSpec> parts;
  for (const Limb& limb : player_limbs()) parts.push_back(limb.part);
  return std::make_shared<const Body>(std::move(parts),
                                      Aabb{{-0.3F, 0.02F, -0.3F}, {0.3F, 1.8F, 0.3F}},
                                      Vec3{0, kPlayerEyeHeight, 0});
}

std::vector<std::string> player_part_names() {
  std::vector<std::string> names = {"head", "neck", "chest", "stomach", "pelvis"};
  for (const std::string side : {"left ", "right "}) {
    for (const char* limb : {"upper arm", "forearm", "hand", "thigh", "shin", "foot"})
      names.push_back(side + limb);
  }
  return names;
}

std::vector<Pose> stride_moves(float phase_degrees) {
  const float swing = sincos_degrees(phase_degrees).sin;
  std::vector<Pose> moves;
  moves.reserve(player_limbs().size());
  for (const Limb& limb : player_limbs()) {
    const Quat turn = rotation_about({1, 0, 0}, limb.swing_degrees * swing);
    moves.push_back({limb.joint - rotate(turn, limb.joint), turn});
  }
  return moves;
}

float clear_distance(const Mesh& level, Vec3 origin, Vec3 direction, float limit) {
  return intersect_wide_bvh(level.view(), closest_along({origin, 0, direction, limit})).distance;
}

Vec3 find_standing_place(const Mesh& level, SeededRandom& random) {
  const Aabb& bounds = level.bounds();
  Vec3 place{};
  for (int attempt = 0; attempt < 200; ++attempt) {
    const Vec3 above{random.between(bounds.low.x, bounds.high.x),
                     random.between(bounds.low.y, bounds.high.y + 1),
                     random.between(bounds.low.z, bounds.high.z)};
    const Ray down{above, 0, -kUp, kMaxDistance};
    const TriangleHit floor = intersect_wide_bvh(level.view(), closest_along(down));
    if (floor.triangle == kNone) continue;
    place = point_at(down, floor.distance) + kUp * 0.01F;
    // Walls on most sides tell the playing space from roofs and the void outside.
    uint32_t walls = 0;
    bool roomy = clear_distance(level, place, kUp, 2) == 2;
    for (const Vec3 side : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
      const float room = clear_distance(level, place + kPlayerChest, side, kMaxDistance);
      roomy = roomy && room > 0.6F;
      walls += room < kMaxDistance ? 1 : 0;
    }
    if (roomy && walls >= 3) break;
  }
  return place;
}

Vec3 find_vantage(const Mesh& level, Vec3 target, float limit, SeededRandom& random) {
  Vec3 best{};
  for (int attempt = 0; attempt < 4; ++attempt) {
    const SinCos around = sincos_degrees(random.between(0, 360));
    const Vec3 away = unit(Vec3{around.cos, random.between(0, 0.06F), around.sin});
    const float distance = 0.9F * clear_distance(level, target, away, limit / 0.9F);
    if (distance > length(best)) best = away * distance;
  }
  return target + best;
}

}  // namespace salvo
