// The chain of parents that leads from an entity to the world's frame.
#pragma once

#include "host/scene/entity.h"

namespace salvo {

inline constexpr uint32_t kMaxAncestors = 16;

enum class AncestryFault : uint8_t { kSound, kUnknownParent, kUnknownAncestor, kCycle, kTooDeep };

/// `find(id)` gives a pointer to a SharedEntity, or null.
template <class Find>
[[nodiscard]] AncestryFault ancestry_fault(const Entity& entity, Find find) {
  uint32_t id = entity.parent();
  for (uint32_t count = 0; id != 0; ++count) {
    if (id == entity.id) return AncestryFault::kCycle;
    if (count == kMaxAncestors) return AncestryFault::kTooDeep;
    const SharedEntity* ancestor = find(id);
    if (ancestor == nullptr)
      return count == 0 ? AncestryFault::kUnknownParent : AncestryFault::kUnknownAncestor;
    id = (*ancestor)->parent();
  }
  return AncestryFault::kSound;
}

/// Takes a pose from its parent's frame to the frame that `parent` is in.
[[nodiscard]] inline Pose composed(const Pose& parent, const Pose& local) {
  return {to_world(parent, local.position), unit(parent.rotation * local.rotation)};
}

/// The entity's ancestry must be sound.
template <class Find>
[[nodiscard]] Pose world_pose_of(const Entity& entity, Find find) {
  if (entity.parent() == 0) return entity.pose;
  return composed(world_pose_of(**find(entity.parent()), find), entity.pose);
}

}  // namespace salvo
