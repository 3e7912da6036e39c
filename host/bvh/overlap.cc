#include "host/bvh/overlap.h"

namespace salvo {
namespace {

Visits visits_below(const WideTree& tree, uint32_t child, double& most) {
  Visits visits(1);
  if ((child & kLeafBit) != 0) return visits;
  const WideNode& node = tree.nodes[child];
  Box whole = empty_box();
  uint32_t used = 0;
  while (used < kTreeWidth && !is_empty(child_box(node, used)))
    whole = merged(whole, child_box(node, used++));
  for (uint32_t slot = 0; slot < used; ++slot)
    visits.add_child(visits_below(tree, node.children[slot], most), child_box(node, slot), whole);
  most = std::max(most, visits.most());
  return visits;
}

}  // namespace

double crowding_of(const WideTree& tree) {
  double most = 0;
  (void)visits_below(tree, 0, most);
  return most;
}

}  // namespace salvo
