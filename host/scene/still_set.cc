#include "host/scene/still_set.h"

#include <algorithm>
#include <stdexcept>

namespace salvo {
namespace {

/// A node with fewer children joins the next one.
constexpr size_t kLeastChildren = 3;

/// Moves bit n of 16 to bit 3n.
uint64_t every_third_bit(uint64_t bits) {
  bits = (bits | bits << 16U) & 0x0000ff0000ffU;
  bits = (bits | bits << 8U) & 0x00f00f00f00fU;
  bits = (bits | bits << 4U) & 0x0c30c30c30c3U;
  return (bits | bits << 2U) & 0x249249249249U;
}

/// 96 bits, for cells of a sixteenth of a unit.
TreeKey morton_code(Vec3 point) {
  TreeKey code = 0;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const auto cell =
        static_cast<uint32_t>(16.0 * clamp(point[axis], -kMaxCoordinate, kMaxCoordinate) + 0x1p31);
    code |= (TreeKey{every_third_bit(cell >> 16U)} << 48U | every_third_bit(cell & 0xffffU))
            << axis;
  }
  return code;
}

/// Inserts an entity, or if that is null erases the one with the key.
struct TreeChange {
  TreeKey key;
  SharedBranch entity;
};

template <class View>
class TreeEditor {
 public:
  using Node = TreeNode<View>;
  using Branches = std::vector<SharedBranch>;

  [[nodiscard]] static TreeKey key_of(const Branch& branch) {
    return std::is_same_v<View, IdNode> ? branch.id : branch.place;
  }

  explicit TreeEditor(size_t& new_bytes) : new_bytes_(new_bytes) {}

  [[nodiscard]] StillSet::Root<View> changed(const Node* root, std::vector<TreeChange> changes) {
    std::ranges::sort(changes, {}, &TreeChange::key);
    Branches top;
    uint32_t height = root != nullptr ? root->height : 0;
    add_children(root != nullptr ? children_of(*root) : std::span<const SharedBranch>(), height,
                 changes, top);
    while (top.size() == 1 && height > 0) {
      const SharedBranch only = std::move(top[0]);
      top.assign(children_of(*only).begin(), children_of(*only).end());
      --height;
    }
    for (; top.size() > kEntityTreeWidth; ++height) {
      Branches parents;
      add_parents(top, height, parents);
      top = std::move(parents);
    }
    // Each level takes at least three times as many insertions as the last.
    if (height >= kMaxEntityTreeDepth) throw std::length_error("a tree of entities is too deep");
    return top.empty() ? nullptr : make_node(top, height);
  }

 private:
  [[nodiscard]] StillSet::Root<View> make_node(std::span<SharedBranch> children, uint32_t height) {
    count_steps(kStepsPerItem);
    new_bytes_ += sizeof(Node) + kAllocationBytes;
    return std::make_shared<const Node>(children, height);
  }

  [[nodiscard]] static std::span<const SharedBranch> children_of(const Branch& branch) {
    const auto& node = static_cast<const Node&>(branch);
    return {node.children, node.count};
  }

  /// Appends what the children of a node of this height become.
  void add_children(std::span<const SharedBranch> children, uint32_t height,
                    std::span<TreeChange> changes, Branches& out) {
    if (height == 0) return add_entities(children, changes, out);
    Branches orphans;
    for (size_t n = 0; n < children.size(); ++n) {
      const bool is_last = n + 1 == children.size();
      const auto end = is_last ? changes.end()
                               : std::ranges::lower_bound(changes, key_of(*children[n + 1]), {},
                                                          &TreeChange::key);
      const std::span<TreeChange> own(changes.begin(), end);
      changes = {end, changes.end()};
      if (own.empty() && orphans.empty()) {
        out.push_back(children[n]);
        continue;
      }
      add_children(children_of(*children[n]), height - 1, own, orphans);
      if (orphans.size() < (is_last ? 1 : kLeastChildren)) continue;
      add_parents(orphans, height - 1, out);
      orphans.clear();
    }
  }

  static void add_entities(std::span<const SharedBranch> entities, std::span<TreeChange> changes,
                           Branches& out) {
    auto next = entities.begin();
    for (TreeChange& change : changes) {
      while (next != entities.end() && key_of(**next) < change.key) out.push_back(*next++);
      if (change.entity) {
        out.push_back(std::move(change.entity));
      } else {
        SALVO_ASSERT(next != entities.end() && key_of(**next) == change.key);
        ++next;
      }
    }
    out.insert(out.end(), next, entities.end());
  }

  /// It cuts between the neighbours whose keys differ in the highest bit, which on a Morton curve
  /// is the boundary of the largest cell.
  void add_parents(std::span<SharedBranch> children, uint32_t height, Branches& out) {
    if (children.size() <= kEntityTreeWidth) return out.push_back(make_node(children, height));
    const size_t least = std::max(kLeastChildren, children.size() / 16);
    const TreeKey first = key_of(*children[least - 1]);
    const TreeKey last = key_of(*children[children.size() - least]);
    const auto cut = std::partition_point(
        children.begin() + static_cast<ptrdiff_t>(least),
        children.end() - static_cast<ptrdiff_t>(least), [&](const SharedBranch& child) {
          return (key_of(*child) ^ first) < (key_of(*child) ^ last);
        });
    add_parents({children.begin(), cut}, height, out);
    add_parents({cut, children.end()}, height, out);
  }

  size_t& new_bytes_;
};

}  // namespace

StillEntity::StillEntity(SharedEntity own) : track{own.get(), own.get()}, entity(std::move(own)) {
  id = entity->id;
  summary = summary_of(*entity, *entity);
  bytes = sizeof(StillEntity) + kAllocationBytes + entity->bytes();
  place = morton_code(center(summary.bounds)) << 32U | id;
}

template <class View>
TreeNode<View>::TreeNode(std::span<SharedBranch> own, uint32_t own_height)
    : Branch{own[0]->place, own[0]->id},
      height(own_height),
      count(static_cast<uint32_t>(own.size())) {
  std::ranges::move(own, children);
  view.is_leaf = height == 0 ? 1 : 0;
  bytes = sizeof(TreeNode) + kAllocationBytes;
  for (uint32_t slot = 0; slot < count; ++slot) {
    if (height > 0 || std::is_same_v<View, EntityNode>) bytes += children[slot]->bytes;
    if (height == 0) {
      view.children.tracks[slot] = &static_cast<const StillEntity&>(*children[slot]).track;
    } else {
      view.children.nodes[slot] = &static_cast<const TreeNode&>(*children[slot]).view;
    }
  }
  if constexpr (std::is_same_v<View, IdNode>) {
    view.count = count;
    for (uint32_t slot = 0; slot < count; ++slot) view.first_ids[slot] = children[slot]->id;
  } else {
    const EntitySummary* summaries[kEntityTreeWidth];
    for (uint32_t slot = 0; slot < count; ++slot) summaries[slot] = &children[slot]->summary;
    summary = fill_node({summaries, count}, view);
  }
}

StillSet StillSet::changed(std::span<const uint32_t> removed,
                           std::span<const SharedEntity> added) const {
  StillSet result = *this;
  result.new_bytes_ = added.size() * (sizeof(StillEntity) + kAllocationBytes);
  if (removed.empty() && added.empty()) return result;
  std::vector<TreeChange> by_id;
  std::vector<TreeChange> by_place;
  for (const uint32_t id : removed) {
    count_steps(kStepsPerItem);
    by_id.push_back({id});
    by_place.push_back({find(id)->place});
  }
  for (const SharedEntity& entity : added) {
    const SharedBranch still = std::make_shared<const StillEntity>(entity);
    by_id.push_back({still->id, still});
    by_place.push_back({still->place, still});
  }
  result.index_ = TreeEditor<IdNode>(result.new_bytes_).changed(index_.get(), std::move(by_id));
  result.bvh_ = TreeEditor<EntityNode>(result.new_bytes_).changed(bvh_.get(), std::move(by_place));
  return result;
}

const StillEntity* StillSet::find(uint32_t id) const {
  const TreeNode<IdNode>* node = index_.get();
  if (node == nullptr) return nullptr;
  while (node->height > 0)
    node = static_cast<const TreeNode<IdNode>*>(node->children[node->view.slot_of(id)].get());
  const uint32_t slot = node->view.slot_of(id);
  if (node->view.first_ids[slot] != id) return nullptr;
  return static_cast<const StillEntity*>(node->children[slot].get());
}

const EntitySummary& StillSet::summary() const {
  static const EntitySummary kNothing;
  return bvh_ ? bvh_->summary : kNothing;
}

StillSetView StillSet::view() const {
  return index_ ? StillSetView{&index_->view, &bvh_->view} : StillSetView{};
}

}  // namespace salvo
