// A scene as one shot or query sees it: at its own time, and without the things that it ignores.
#pragma once

#include "kernels/bvh/compact_bvh.h"
#include "kernels/scene/scene.h"

namespace salvo {

struct World {
  const SceneView* scene = nullptr;
  MeshSearch search = nullptr;  ///< Unused on a device.
  Moment moment{};
  Roles roles = kAllRoles;

  Span<const uint32_t> present;  ///< Sorted ids that are seen at `present_moment` instead.
  Moment present_moment{};

  Span<const uint32_t> ignore;  ///< Sorted.
  uint32_t source = 0;          ///< The shooter or viewer, who is never met.
  uint32_t destination = 0;     ///< Another entity that is never met.
  uint32_t team = 0;

  /// For a tactical weapon, `target` and all entities with given bounds are boxes.
  bool tactical = false;
  uint32_t target = 0;
};

[[nodiscard]] SALVO_HD inline TriangleHit search_mesh([[maybe_unused]] const World& world,
                                                      const MeshView& mesh,
                                                      const MeshQuery& query) {
#if defined(__CUDA_ARCH__)
  return search_compact_tree(mesh, query);
#else
  return world.search(mesh, query);
#endif
}

[[nodiscard]] SALVO_HD inline TriangleHit search_level(const World& world, const MeshQuery& query) {
  const MeshView* level = world.scene->level;
  return level != nullptr ? search_mesh(world, *level, query) : TriangleHit{query.ray.end, kNone};
}

[[nodiscard]] SALVO_HD inline bool is_ignored(const World& world, uint32_t id) {
  return id == world.source || id == world.destination || contains(world.ignore, id);
}

[[nodiscard]] SALVO_HD inline bool is_teammate(const World& world, const EntityState& entity) {
  return world.team != 0 && entity.team == world.team;
}

/// The entity must exist at the time at which `world` sees it.
[[nodiscard]] SALVO_HD inline PosedEntity find_entity(const World& world, uint32_t id) {
  const Moment moment = contains(world.present, id) ? world.present_moment : world.moment;
  return posed(*find_track(world.scene->intervals[moment.interval], id), moment.share);
}

/// Calls `visit(track, share)` for each entity that is not ignored and may pass `is_near(box)`, in
/// no particular order, right after that test of its own bounds.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_unposed(const World& world, IsNear is_near, Visit visit) {
  const int moments = world.present.empty() ? 1 : 2;
  for (int now = 0; now < moments; ++now) {
    const Moment moment = now != 0 ? world.present_moment : world.moment;
    for_each_track(world.scene->intervals[moment.interval], world.roles, is_near, [&](Track track) {
      const uint32_t id = track.from->id;
      if (contains(world.present, id) == (now != 0) && !is_ignored(world, id)) {
        visit(track, moment.share);
      }
    });
  }
}

/// The same, with `visit(entity)`. Only those are posed.
template <class IsNear, class Visit>
SALVO_HD inline void for_each_entity(const World& world, IsNear is_near, Visit visit) {
  for_each_unposed(world, is_near, [&](Track track, float share) { visit(posed(track, share)); });
}

}  // namespace salvo
