// Jolt Physics on one thread: sphere casts straight against a mesh shape, with no broad phase.
#pragma once

#include <memory>

#include "bench/rays/casting.h"

namespace salvo::bench {

class JoltPeer {
 public:
  explicit JoltPeer(const MeshData& mesh);
  ~JoltPeer();
  JoltPeer(const JoltPeer&) = delete;
  JoltPeer& operator=(const JoltPeer&) = delete;

  /// Writes distances only.
  void sweep(const Workload& workload, Slice slice, Answers& answers) const;

 private:
  struct Shapes;
  std::unique_ptr<Shapes> shapes_;
};

}  // namespace salvo::bench
