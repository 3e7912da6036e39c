// Bodies, and the entities that wear them, at any time between two snapshots.
#pragma once

#include "kernels/geometry/mesh.h"
#include "kernels/geometry/shape.h"
#include "kernels/scene/weapon.h"

namespace salvo {

enum class Role : uint8_t { kHitbox, kObstacle, kVolume, kCosmetic };

/// A bit for each role.
using Roles = uint32_t;
inline constexpr Roles kHitboxes = 1;
inline constexpr Roles kObstacles = 2;
inline constexpr Roles kVolumes = 4;
inline constexpr Roles kCosmetics = 8;
inline constexpr Roles kAllRoles = 15;

[[nodiscard]] SALVO_HD inline Roles role_bit(Role role) {
  return 1U << static_cast<uint32_t>(role);
}

struct Part {
  Shape shape;  ///< In the entity's frame. For a mesh, the box round its triangles.
  float reach;  ///< The shape's bounding radius.
  float damage_multiplier;
  const MeshView* mesh;
  MaterialKey material;  ///< On a mesh, this overrides the triangles' own.
  Role role;
  bool critical;
  bool major;
  bool yields;
  ZoneKey zone;
};

struct BodyView {
  Span<const Part> parts;
  Aabb bounds;
  bool bounds_given;  ///< Or else they were drawn round the parts.
  Roles roles;        ///< Of all parts. Given bounds count as a hitbox, for tactical weapons.
};

/// One entity in one snapshot.
struct EntityState {
  const BodyView* body;
  const Pose* part_poses;  ///< Each part's posed centre and rotation, or null if none moved.
  Span<const uint32_t> disabled_parts;  ///< Sorted.
  uint32_t id;
  uint32_t team;
  Pose pose;
  Vec3 eye;
  float speed;
  float evasion;
};

/// An entity from one snapshot to the next. The two are the same if it does not move on.
struct Track {
  const EntityState* from;
  const EntityState* to;
};

struct PosedEntity {
  Track track;
  float fraction;  ///< Of the way along the track.
  Pose pose;

  [[nodiscard]] SALVO_HD const EntityState& state() const { return *track.from; }
  [[nodiscard]] SALVO_HD const BodyView& body() const { return *track.from->body; }
};

[[nodiscard]] SALVO_HD inline PosedEntity posed(Track track, float fraction) {
  if (fraction == 0 || track.from == track.to) return {track, 0, track.from->pose};
  return {track, fraction, blend(track.from->pose, track.to->pose, fraction)};
}

[[nodiscard]] SALVO_HD inline const Pose& part_pose(const EntityState& state, uint32_t part) {
  return state.part_poses != nullptr ? state.part_poses[part] : state.body->parts[part].shape.pose;
}

struct Sphere {
  Vec3 center;
  float radius;
};

/// The bounding spheres of an entity's parts, in its frame, for loops over all of them.
class PartSpheres {
 public:
  SALVO_HD explicit PartSpheres(const PosedEntity& entity)
      : parts_(entity.body().parts.data),
        from_(entity.track.from->part_poses),
        to_(entity.track.to->part_poses),
        fraction_(entity.fraction) {}

  [[nodiscard]] SALVO_HD Sphere operator[](uint32_t part) const {
    const auto center = [&](const Pose* poses) {
      return (poses != nullptr ? poses[part] : parts_[part].shape.pose).position;
    };
    return {lerp(center(from_), center(to_), fraction_), parts_[part].reach};
  }

 private:
  const Part* parts_;
  const Pose* from_;
  const Pose* to_;
  float fraction_;
};

/// In the entity's frame.
[[nodiscard]] SALVO_HD inline Vec3 part_center(const PosedEntity& entity, uint32_t part) {
  return PartSpheres(entity)[part].center;
}

/// In the entity's frame. A part turns about its own centre, so a nodding head stays on its neck.
[[nodiscard]] SALVO_HD inline Shape part_shape(const PosedEntity& entity, uint32_t part) {
  Shape shape = entity.body().parts[part].shape;
  shape.pose.position = part_center(entity, part);
  if (shape.kind != ShapeKind::kSphere) {
    shape.pose.rotation = slerp(part_pose(*entity.track.from, part).rotation,
                                part_pose(*entity.track.to, part).rotation, entity.fraction);
  }
  return shape;
}

/// Takes a mesh part's own coordinates to the entity's frame.
[[nodiscard]] SALVO_HD inline Pose mesh_pose(const PosedEntity& entity, uint32_t part) {
  const Pose now = part_shape(entity, part).pose;
  const Vec3 rest_center = entity.body().parts[part].shape.pose.position;
  return {now.position - rotate(now.rotation, rest_center), now.rotation};
}

[[nodiscard]] SALVO_HD inline bool has_part(const PosedEntity& entity, uint32_t part, Roles roles) {
  return (role_bit(entity.body().parts[part].role) & roles) != 0 &&
         !contains(entity.state().disabled_parts, part);
}

/// The entity's bounds, scaled about their centre, in its own frame.
[[nodiscard]] SALVO_HD inline Shape bounds_shape(const BodyView& body, float scale) {
  return {
      ShapeKind::kBox, {center(body.bounds), no_rotation()}, half_extents(body.bounds) * scale, 0};
}

[[nodiscard]] SALVO_HD inline Vec3 bounds_center(const PosedEntity& entity) {
  return to_world(entity.pose, center(entity.body().bounds));
}

}  // namespace salvo
