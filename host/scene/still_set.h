// Persistent entities at rest, in two copy-on-write B-trees: one by id, and one along a Morton
// curve, which is their BVH. A change copies only the nodes on its path, and versions share the
// rest.
#pragma once

#include "host/scene/entity_summary.h"
#include "kernels/scene/interval.h"

namespace salvo {

__extension__ using TreeKey = unsigned __int128;

/// An entity or a node. It never changes.
struct Branch {
  // Of its first entity.
  TreeKey place = 0;  ///< The Morton code of its centre, above its id.
  uint32_t id = 0;

  EntitySummary summary;  ///< Unset in the tree by id.
  size_t bytes = 0;       ///< With all below it. The tree by id leaves out the entities.
  DeviceCopies device_copies;
};

using SharedBranch = std::shared_ptr<const Branch>;

struct StillEntity : Branch {
  explicit StillEntity(SharedEntity own);

  Track track;
  SharedEntity entity;
};

/// `View` is IdNode or EntityNode.
template <class View>
struct TreeNode : Branch {
  /// Takes the children. They are entities if the height is 0.
  TreeNode(std::span<SharedBranch> own, uint32_t own_height);

  uint32_t height;
  uint32_t count;
  View view{};
  SharedBranch children[kEntityTreeWidth];
};

/// A copy shares everything.
class StillSet {
 public:
  template <class View>
  using Root = std::shared_ptr<const TreeNode<View>>;

  /// Without `removed`, which are sorted ids that it has, and with `added`, whose ids it has not.
  /// It takes time in proportion to those, times the height.
  [[nodiscard]] StillSet changed(std::span<const uint32_t> removed,
                                 std::span<const SharedEntity> added) const;

  /// Null if it has no such entity.
  [[nodiscard]] const StillEntity* find(uint32_t id) const;
  [[nodiscard]] const EntitySummary& summary() const;
  [[nodiscard]] StillSetView view() const;

  [[nodiscard]] size_t bytes() const { return index_ ? index_->bytes + bvh_->bytes : 0; }
  /// What `changed` allocated to make it.
  [[nodiscard]] size_t new_bytes() const { return new_bytes_; }

  // Null if it is empty.
  [[nodiscard]] const Root<IdNode>& index() const { return index_; }
  [[nodiscard]] const Root<EntityNode>& bvh() const { return bvh_; }

 private:
  Root<IdNode> index_;
  Root<EntityNode> bvh_;
  size_t new_bytes_ = 0;
};

}  // namespace salvo
