// Entities as snapshots hold them.
#pragma once

#include <span>

#include "host/scene/body.h"

namespace salvo {

inline constexpr uint32_t kNumbersPerPose = 7;

/// What the allocator and a shared pointer add to an object.
inline constexpr size_t kAllocationBytes = 32;

struct EntitySpec {
  uint32_t id = 0;
  SharedBody body;
  uint32_t team = 0;
  Pose pose{{}, no_rotation()};
  /// None, or for each part the move that is applied to its shape. Rotations may have any length.
  std::vector<Pose> part_moves;
  std::vector<uint32_t> disabled_parts;
  std::optional<Vec3> eye;
  float speed = 0;
  float evasion = 0;
  bool teleported = false;
  bool persistent = false;
  uint32_t parent = 0;  ///< The entity in whose frame `pose` is; 0 for the world.
  /// For a persistent one, the bytes that it was read from.
  std::shared_ptr<const std::string> source;
};

/// One entity in one snapshot, and in later ones if it is persistent. Every EntityState on the
/// host is an Entity.
class Entity : public EntityState {
 public:
  explicit Entity(EntitySpec spec);
  /// Takes its part moves from `moves`, which it will overwrite, and which must outlive it.
  Entity(EntitySpec spec, std::span<Pose> moves);
  /// `local` at a pose in the world's frame, which is the only one that kernels know.
  Entity(std::shared_ptr<const Entity> local, const Pose& world_pose);
  Entity(const Entity&) = delete;
  Entity& operator=(const Entity&) = delete;

  [[nodiscard]] static const Entity& of(const EntityState& state) {
    return static_cast<const Entity&>(state);
  }

  [[nodiscard]] bool teleported() const { return teleported_; }
  [[nodiscard]] bool persistent() const { return persistent_; }
  [[nodiscard]] uint32_t parent() const { return parent_; }

  /// Null unless it is persistent. A checkpoint needs it, since posing rounds.
  [[nodiscard]] const std::string* source() const { return source_.get(); }

  /// Turns its part moves into `part_poses`, the first time. That is most of an entity's cost, and
  /// shots seldom look at the newest snapshot, so it waits until an EntitySet takes the entity in.
  void pose_parts() const;

  /// In its own frame, holding its parts however they turn about their centres. Needs `pose_parts`.
  [[nodiscard]] Aabb turning_extent() const;

  /// The memory that it holds, without its body.
  [[nodiscard]] size_t bytes() const {
    return sizeof(Entity) + kAllocationBytes + disabled_parts_.capacity() * sizeof(uint32_t) +
           (part_poses != nullptr ? body->parts.size * sizeof(Pose) : 0) +
           (source_ ? sizeof(std::string) + 2 * kAllocationBytes + source_->size() : 0);
  }

  [[nodiscard]] const DeviceCopies& device_copies() const { return device_copies_; }

 private:
  DeviceCopies device_copies_;
  SharedBody body_;
  std::shared_ptr<const Entity> local_;  ///< If set, it owns the body and the lists.
  std::shared_ptr<const std::string> source_;
  std::vector<Pose> own_moves_;
  std::vector<uint32_t> disabled_parts_;
  mutable std::span<Pose> unposed_moves_;
  mutable Aabb posed_extent_{};
  uint32_t parent_;
  bool teleported_;
  bool persistent_;
};

using SharedEntity = std::shared_ptr<const Entity>;

/// Makes one snapshot's entities in two allocations, and not two for each. They are freed together.
class EntityPool {
 public:
  EntityPool(size_t most_entities, size_t most_moves);

  /// `moves` stands for `spec.part_moves`, as seven numbers a part.
  [[nodiscard]] SharedEntity make(EntitySpec spec, std::span<const float> moves);

 private:
  struct Block;
  std::shared_ptr<Block> block_;
};

}  // namespace salvo
