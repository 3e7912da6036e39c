#pragma once

#include <memory_resource>
#include <unordered_map>

#include "host/backends/cuda/residents.h"
#include "host/scene/scene.h"

namespace salvo {

/// Copies scenes into an upload, with their pointers turned into the device's. What several scenes
/// share is copied once, and what is resident not at all.
class ScenePacker {
 public:
  ScenePacker(Upload& upload, Residents& residents) : upload_(&upload), residents_(&residents) {}

  [[nodiscard]] const SceneView* pack(const Scene& scene);
  [[nodiscard]] EntitySetView pack(const EntitySet& set);

  /// Null if the scene has no level.
  [[nodiscard]] CompactBvhView level_of(const Scene& scene);

 private:
  template <class Original, class Packed>
  using Memo = std::pmr::unordered_map<const Original*, Packed>;

  [[nodiscard]] SceneView pack(const Setup& setup);
  [[nodiscard]] IntervalView pack(const Interval& interval);
  [[nodiscard]] const EntityState* pack(const EntityState& entity);
  [[nodiscard]] const BodyView* pack(const Body& body);

  Upload* upload_;
  Residents* residents_;
  std::pmr::monotonic_buffer_resource heap_;
  Memo<Scene, const SceneView*> scenes_{&heap_};
  Memo<Setup, SceneView> setups_{&heap_};
  Memo<EntitySet, EntitySetView> sets_{&heap_};
  Memo<EntitySet, const ResidentEntitySet*> resident_sets_{&heap_};
  Memo<EntityState, const EntityState*> entities_{&heap_};
  Memo<Body, const BodyView*> bodies_{&heap_};
};

}  // namespace salvo
