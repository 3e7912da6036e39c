#include "host/scene/entity.h"

#include <algorithm>
#include <cstring>

#include "host/span.h"

namespace salvo {
namespace {

Aabb extent_of_turning_parts(const EntityState& entity) {
  Aabb extent = entity.body->bounds;
  for (uint32_t part = 0; part < entity.body->parts.size; ++part) {
    const float reach = entity.body->parts[part].reach;
    extent = merged(extent, aabb_around(part_pose(entity, part).position, splat(reach)));
  }
  return extent;
}

}  // namespace

Entity::Entity(EntitySpec spec) : Entity(std::move(spec), {}) {}

Entity::Entity(EntitySpec spec, std::span<Pose> moves)
    : EntityState{.body = spec.body.get(),
                  .id = spec.id,
                  .team = spec.team,
                  .pose = spec.pose,
                  .eye = spec.eye.value_or(spec.body->eye()),
                  .speed = spec.speed,
                  .evasion = spec.evasion},
      body_(std::move(spec.body)),
      source_(std::move(spec.source)),
      own_moves_(std::move(spec.part_moves)),
      disabled_parts_(std::move(spec.disabled_parts)),
      unposed_moves_(moves.empty() ? own_moves_ : moves),
      parent_(spec.parent),
      teleported_(spec.teleported),
      persistent_(spec.persistent) {
  std::sort(disabled_parts_.begin(), disabled_parts_.end());
  disabled_parts = span_of(disabled_parts_);
  if (!unposed_moves_.empty()) part_poses = unposed_moves_.data();
}

Entity::Entity(std::shared_ptr<const Entity> local, const Pose& world_pose)
    : EntityState(*local),
      local_(std::move(local)),
      parent_(local_->parent_),
      teleported_(local_->teleported_),
      persistent_(local_->persistent_) {
  pose = world_pose;
  local_->pose_parts();
  posed_extent_ = local_->posed_extent_;
}

[[gnu::flatten]] void Entity::pose_parts() const {
  if (unposed_moves_.empty()) return;
  for (uint32_t part = 0; part < unposed_moves_.size(); ++part) {
    const Shape& rest = body->parts[part].shape;
    const Pose move{unposed_moves_[part].position, unit(unposed_moves_[part].rotation)};
    unposed_moves_[part] = {
        to_world(move, rest.pose.position),
        rest.kind == ShapeKind::kBox ? move.rotation * rest.pose.rotation : move.rotation};
  }
  unposed_moves_ = {};
  posed_extent_ = extent_of_turning_parts(*this);
}

Aabb Entity::turning_extent() const {
  return part_poses != nullptr ? posed_extent_ : extent_of_turning_parts(*this);
}

struct EntityPool::Block {
  std::vector<std::optional<Entity>> entities;
  std::unique_ptr<Pose[]> moves;
  size_t entities_made = 0;
  size_t moves_made = 0;
};

EntityPool::EntityPool(size_t most_entities, size_t most_moves)
    : block_(std::make_shared<Block>(Block{std::vector<std::optional<Entity>>(most_entities),
                                           std::make_unique_for_overwrite<Pose[]>(most_moves)})) {}

SharedEntity EntityPool::make(EntitySpec spec, std::span<const float> moves) {
  static_assert(sizeof(Pose) == kNumbersPerPose * sizeof(float));
  const size_t count = moves.size() / kNumbersPerPose;
  // One that may stay for hours must not keep its whole snapshot alive.
  if (spec.persistent) spec.part_moves.resize(count);
  Pose* room = spec.persistent ? spec.part_moves.data() : block_->moves.get() + block_->moves_made;
  if (count > 0) std::memcpy(room, moves.data(), moves.size_bytes());
  if (spec.persistent) return std::make_shared<const Entity>(std::move(spec));
  block_->moves_made += count;
  return {block_, &block_->entities[block_->entities_made++].emplace(std::move(spec),
                                                                     std::span(room, count))};
}

}  // namespace salvo
