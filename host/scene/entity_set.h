#pragma once

#include "host/scene/entity_summary.h"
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
  [[nodiscard]] EntitySetView view() const;
  [[nodiscard]] const EntitySummary& summary() const { return summary_; }
  /// The root comes first.
  [[nodiscard]] const std::vector<EntityNode>& nodes() const { return nodes_; }
  [[nodiscard]] const DeviceCopies& device_copies() const { return device_copies_; }

 private:
  struct Leaf;

  EntitySummary append_subtree(std::span<Leaf> leaves, size_t child_capacity);

  DeviceCopies device_copies_;
  std::vector<Member> members_;
  std::vector<Track> tracks_;
  std::vector<EntityNode> nodes_;
  EntitySummary summary_;
};

}  // namespace salvo
