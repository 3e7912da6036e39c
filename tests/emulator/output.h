// All that the emulator prints or writes.
#pragma once

#include <cstdint>
#include <string>

namespace salvo::emulator {

/// Prints the message, and ends the process with status 70.
[[noreturn]] void fatal(const std::string& message);

/// The work of one launch. It is aligned because the first two are updated as one vector for
/// every instruction, and an unaligned store there slows the whole emulator by a third.
struct alignas(16) Counters {
  uint64_t warp_instructions = 0;
  uint64_t lane_instructions = 0;
  uint64_t double_instructions = 0;
  uint64_t global_sectors = 0;
  uint64_t local_accesses = 0;
  uint64_t shared_accesses = 0;
  uint64_t threads = 0;
};

/// Adds a line to the file of --counters, if there is one.
void write_counters(const std::string& kernel, const Counters& counters);

/// Adds a line to the file of --traffic, if there is one.
void write_traffic(const char* event, size_t bytes = 0);

}  // namespace salvo::emulator
