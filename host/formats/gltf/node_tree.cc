#include "host/formats/gltf/node_tree.h"

#include <algorithm>

namespace salvo::gltf {
namespace {

std::vector<size_t> node_indices(const Value& list, const Value& nodes) {
  std::vector<size_t> indices(list.size());
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = list.at(i).index_in(nodes);
  return indices;
}

}  // namespace

NodeTree::NodeTree(const Document& document)
    : nodes_(document["nodes"]), places_(nodes_.size(), kNoNode) {
  std::vector<std::pair<size_t, uint32_t>> waiting;
  const auto enqueue = [&](const std::vector<size_t>& siblings, uint32_t parent) {
    for (size_t i = siblings.size(); i-- > 0;) waiting.emplace_back(siblings[i], parent);
  };
  enqueue(roots(document), kNoNode);
  while (!waiting.empty()) {
    const auto [index, parent] = waiting.back();
    waiting.pop_back();
    const uint32_t own = place(index, parent);
    enqueue(node_indices(nodes_.at(index)["children"], nodes_), own);
  }
}

uint32_t NodeTree::place(size_t index, uint32_t parent) {
  const Value node = nodes_.at(index);
  if (places_[index] != kNoNode) node.fail("is reached twice: it is in a cycle or has two parents");
  places_[index] = static_cast<uint32_t>(placed_.size());
  const Transform above = parent == kNoNode ? Transform() : placed_[parent].to_world;
  placed_.push_back({index, parent, above * Transform::from_node(node)});
  return places_[index];
}

const std::vector<size_t>& NodeTree::parents() {
  if (!parents_.empty()) return parents_;
  parents_.resize(places_.size(), kNoNode);
  for (size_t node = 0; node < parents_.size(); ++node) {
    for (const size_t child : node_indices(nodes_.at(node)["children"], nodes_))
      parents_[child] = node;
  }
  return parents_;
}

std::vector<size_t> NodeTree::roots(const Document& document) {
  if (const Value scene = document["scene"])
    return node_indices(document.follow(scene, "scenes")["nodes"], nodes_);
  if (const Value scene = document["scenes"].at(0)) return node_indices(scene["nodes"], nodes_);
  std::vector<size_t> orphans;
  for (size_t node = 0; node < places_.size(); ++node) {
    if (parents()[node] == kNoNode) orphans.push_back(node);
  }
  return orphans;
}

uint32_t NodeTree::place_of(const Value& index) {
  std::vector<size_t> unplaced;
  size_t node = index.index_in(nodes_);
  for (; node != kNoNode && places_[node] == kNoNode; node = parents()[node]) {
    if (unplaced.size() == places_.size()) index.fail("names a node that is in a cycle");
    unplaced.push_back(node);
  }
  uint32_t last = node == kNoNode ? kNoNode : places_[node];
  for (size_t i = unplaced.size(); i-- > 0;) last = place(unplaced[i], last);
  return last;
}

}  // namespace salvo::gltf
