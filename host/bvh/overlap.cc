#include "host/bvh/overlap.h"

namespace salvo {
namespace {

Visits visits_below(const WideBvh& bvh, uint32_t child, double& most) {
  Visits visits(1);
  if ((child & kLeafBit) != 0) return visits;
  const WideNode& node = bvh.nodes[child];
  Aabb whole = empty_aabb();
  uint32_t used = 0;
  while (used < kBvhWidth && !is_empty(child_aabb(node, used)))
    whole = merged(whole, child_aabb(node, used++));
  for (uint32_t slot = 0; slot < used; ++slot)
    visits.add_child(visits_below(bvh, node.children[slot], most), child_aabb(node, slot), whole);
  most = std::max(most, visits.most());
  return visits;
}

}  // namespace

double overlap_of(const WideBvh& bvh) {
  double most = 0;
  (void)visits_below(bvh, 0, most);
  return most;
}

}  // namespace salvo
