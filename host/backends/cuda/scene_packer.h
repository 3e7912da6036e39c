#pragma once

#include <unordered_map>

#include "host/backends/cuda/block_writer.h"
#include "host/backends/cuda/device_heap.h"
#include "host/backends/cuda/upload.h"

namespace salvo {

/// Puts scenes on a device, with their pointers turned into the device's. Setups, bodies, entities
/// and their BVHs stay there for as long as the host keeps them, so a tick sends only what is new.
class ScenePacker {
 public:
  ScenePacker(DeviceHeap& heap, Upload& upload) : heap_(heap), upload_(upload) {}

  /// The view itself lasts for this batch.
  [[nodiscard]] const SceneView* pack(const Scene& scene);

  /// Lets other batches use the new copies, which must have arrived.
  void commit() noexcept;

 private:
  /// The view of an object's copy. If it has none, `write(writer)` lays one out in `bytes()`.
  template <class View, class Bytes, class Write>
  [[nodiscard]] View resident(const DeviceCopies& copies, Bytes bytes, Write write);

  [[nodiscard]] SceneView pack(const Setup& setup);
  [[nodiscard]] EntitySetView pack(const EntitySet& set);
  template <class View>
  [[nodiscard]] const View* pack(const TreeNode<View>* node);
  [[nodiscard]] const Track* pack(const StillEntity& still);
  [[nodiscard]] const EntityState* pack(const Entity& entity);
  [[nodiscard]] const BodyView* pack(const Body& body);

  DeviceHeap& heap_;
  Upload& upload_;
  std::unordered_map<const Scene*, const SceneView*> scenes_;
  std::unordered_map<const DeviceCopies*, std::unique_ptr<DeviceHeap::Copy>> new_copies_;
};

}  // namespace salvo
