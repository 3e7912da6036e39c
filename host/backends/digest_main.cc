// Prints each CPU backend's digest of results, and fails unless all are the committed one.
#include <iostream>

#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/reference/reference_backend.h"
#include "host/conformance/conformance_run.h"

int main() {
  using namespace salvo;
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(std::make_unique<ReferenceBackend>());
  for (const InstructionSet set : usable_instruction_sets())
    backends.push_back(make_cpu_backend({set}));

  bool all_agree = true;
  for (const auto& backend : backends) {
    const uint64_t digest = results_digest(*backend, kPinnedSize);
    all_agree = all_agree && digest == kPinnedDigest;
    std::cout << "  " << digest << (digest == kPinnedDigest ? "  same     " : "  DIFFERS  ")
              << backend->name() << " (" << backend->device() << ")\n";
  }
  return all_agree ? 0 : 1;
}
