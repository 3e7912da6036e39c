// Compares backends and servers with the reference, byte for byte.
#pragma once

#include <ostream>

#include "host/conformance/conformance_scene.h"
#include "service/engine/endpoint.h"

namespace salvo {

struct Candidate {
  std::string name;
  std::unique_ptr<Endpoint> endpoint;  ///< Null if it cannot run here.
  std::string why_not;
};

/// The cpu backend at each instruction set, and the cuda backend. They skip their self-check, so
/// that a fault shows as a field that differs.
[[nodiscard]] std::vector<Candidate> local_candidates();

/// Runs that many shots and raw rays, and some sight queries. Prints a line for each candidate,
/// and returns whether none differed.
[[nodiscard]] bool verify(const SharedMesh& level, uint32_t shots,
                          const std::vector<Candidate>& candidates, std::ostream& out);

}  // namespace salvo
