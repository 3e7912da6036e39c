#include "tests/emulator/machine/warp.h"

#include <cinttypes>
#include <cstdio>

#include "tests/emulator/machine/memory.h"

namespace salvo::emulator {
namespace {

const char* space_name(uint64_t address) {
  if (address < kSharedWindow) return "host";
  if (address < kLocalWindow) return "shared";
  return address < kParameterWindow ? "local" : "device";
}

[[gnu::cold]] std::string describe_access(const char* problem, uint64_t address, size_t size) {
  char text[160];
  std::snprintf(text, sizeof text,
                "%s access of %zu bytes at offset %" PRIu64 " of %s memory (%#" PRIx64 ")", problem,
                size, address % kSlotSize, space_name(address), address);
  return text;
}

}  // namespace

char* Warp::access(const Instruction& ins, int lane, uint64_t address, size_t size) {
  const uint64_t offset = address % kSlotSize;
  const uint64_t window = address - offset;
  const auto within = [&](char* start, size_t limit) {
    return offset + size <= limit ? start + offset : nullptr;
  };
  char* bytes = nullptr;
  if (window == kSharedWindow) {
    bytes = within(shared.data(), shared.size());
  } else if (window == kLocalWindow) {
    const size_t frame = launch.kernel->local_bytes;
    bytes = within(local.data() + lane * frame, frame);
  } else if (window == kParameterWindow) {
    bytes = within(launch.parameters.data(), launch.parameters.size());
  } else {
    bytes = find_memory(address, size, launch.device);
  }
  if (bytes != nullptr && (address & (size - 1)) == 0) return bytes;
  fault(ins, lane, describe_access(bytes != nullptr ? "misaligned" : "invalid", address, size));
}

void Warp::fault(const Instruction& ins, int lane, const std::string& what) {
  const auto triple = [&](Register first) {
    const auto axis = [&](Register n) { return std::to_string(registers[first + n][lane]); };
    return "(" + axis(0) + "," + axis(1) + "," + axis(2) + ")";
  };
  fatal(what + "\n  at " + ins.opcode + ", PTX line " + std::to_string(ins.line) + ", block " +
        triple(kCtaid) + ", thread " + triple(kTid) + "\n  in " + launch.kernel->name);
}

}  // namespace salvo::emulator
