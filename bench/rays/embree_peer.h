// Embree 4 on one thread, with a high-quality build in robust mode.
#pragma once

#include <embree4/rtcore.h>

#include "bench/rays/casting.h"
#include "host/backends/cpu/cpu_backend.h"

namespace salvo::bench {

/// One way to hand Embree its rays.
struct EmbreeCall {
  uint32_t width;  ///< 1, or the rays in a packet.
  bool by_group;   ///< Or else packets are filled across groups.
  bool coherent;

  [[nodiscard]] std::string name() const;
};

[[nodiscard]] std::vector<EmbreeCall> embree_calls(const Workload& workload);

class EmbreePeer {
 public:
  explicit EmbreePeer(InstructionSet set);

  /// Replaces the scene.
  void build(const MeshData& mesh);
  /// Of the BVH, without the vertex and index buffers.
  [[nodiscard]] size_t bvh_bytes() const { return bvh_bytes_; }

  /// Writes distances, and for closest hits also triangles and unscaled normals.
  void cast(EmbreeCall call, const Workload& workload, Slice slice, Answers& answers) const;

 private:
  ssize_t allocated_bytes_ = 0;
  size_t bvh_bytes_ = 0;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_;
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_{nullptr, rtcReleaseScene};
};

}  // namespace salvo::bench
