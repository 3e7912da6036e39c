#pragma once

#include <memory_resource>

#include "kernels/bvh/wide_bvh.h"
#include "kernels/query/touch.h"

namespace salvo {

/// Lists one ray's crossings with plain loops.
class PlainTracer {
 public:
  explicit PlainTracer(MeshSearch thin_search) : search_(thin_search) {}

  /// A tracer that was told to search all triangles does so for every kind of query.
  template <class Query>
  [[nodiscard]] TriangleHit search(const MeshView& mesh, const Query& query) const {
    return search_ == MeshSearch{intersect_all_triangles} ? intersect_all_triangles(mesh, query)
                                                          : intersect_wide_bvh(mesh, query);
  }

  /// Returns `read(crossings)`, from a list that is long enough for it.
  template <class Read>
  std::invoke_result_t<Read, CrossingList&> trace(const QueryFilter& filter, const Ray& ray,
                                                  Read read) const {
    for (Depth depth{1, ray.end};; depth.faces *= 2) {
      count_steps(kStepsPerItem);
      std::byte room[2048];
      std::pmr::monotonic_buffer_resource memory(room, sizeof(room));
      CrossingList crossings(filter, ray, list_crossings(filter, ray, depth, &memory));
      const auto result = read(crossings);
      if (!crossings.ran_out()) return result;
      const Horizon wanted = crossings.wanted();
      if (max(wanted.faces, wanted.entities) > depth.end) depth.end = kEndless;
    }
  }

 private:
  /// A solid's way out, or the head behind an arm, may lie past the ray's end, but never past this.
  static constexpr float kEndless = 2 * kMaxDistance;

  /// Of each mesh, the first so many faces up to a distance.
  struct Depth {
    uint32_t faces;
    float end;
  };

  using Memory = std::pmr::polymorphic_allocator<>;

  [[nodiscard]] KnownCrossings list_crossings(const QueryFilter& filter, const Ray& ray,
                                              Depth depth, Memory memory) const;
  [[nodiscard]] FaceList list_faces(const MeshView* mesh, Ray ray, float radius, Depth depth,
                                    Memory memory) const;

  MeshSearch search_;
};

}  // namespace salvo
