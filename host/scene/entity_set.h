#pragma once

#include <span>

#include "host/bvh/overlap.h"
#include "host/scene/entity.h"
#include "kernels/scene/interval.h"

namespace salvo {

/// Entities over one interval, with a BVH. It never changes.
class EntitySet {
 public:
  struct Member {
    SharedEntity from;
    SharedEntity to;  ///< Null if it stays where it is.
  };

  /// `members` are in order of id.
  explicit EntitySet(std::vector<Member> members);
  EntitySet(const EntitySet&) = delete;
  EntitySet& operator=(const EntitySet&) = delete;

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const Member* find(uint32_t id) const;
  [[nodiscard]] EntitySetView view() const;
  /// How many nodes and parts a ray visits in the worst spot.
  [[nodiscard]] double overlap() const { return overlap_; }
  [[nodiscard]] Roles roles() const { return nodes_.empty() ? 0 : nodes_[0].roles; }
  [[nodiscard]] bool has_meshes() const { return has_meshes_; }
  /// The parts of the entities that have any hitbox.
  [[nodiscard]] size_t hitbox_count() const { return hitbox_count_; }

  [[nodiscard]] const DeviceCopies& device_copies() const { return device_copies_; }

 private:
  DeviceCopies device_copies_;
  Visits append_subtree(std::span<const EntityNode*> leaves);

  std::vector<Member> members_;
  std::vector<Track> tracks_;
  std::vector<EntityNode> nodes_;
  double overlap_ = 0;
  size_t hitbox_count_ = 0;
  bool has_meshes_ = false;
};

}  // namespace salvo
