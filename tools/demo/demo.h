#pragma once

#include "tools/verify/verify.h"

namespace salvo {

/// Uploads a level, fires the example weapons at posed players, and prints a table. Returns whether
/// the reference and all `candidates` that can run gave the same bytes as `server`.
[[nodiscard]] bool run_demo(Endpoint& server, const SharedMesh& level,
                            const std::vector<Candidate>& candidates, std::ostream& out);

}  // namespace salvo
