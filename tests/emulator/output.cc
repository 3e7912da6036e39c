#include "tests/emulator/output.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "tests/emulator/settings.h"

namespace salvo::emulator {
namespace {

/// The file is opened for each line, because child processes add to it too.
template <class... Values>
void append_line(const std::string& path, const char* format, Values... values) {
  if (path.empty()) return;
  FILE* file = std::fopen(path.c_str(), "a");
  if (file == nullptr) fatal("cannot write " + path);
  std::fprintf(file, format, values...);
  if (std::fclose(file) != 0) fatal("cannot write " + path);
}

}  // namespace

void fatal(const std::string& message) {
  constexpr int kInternalError = 70;
  (void)std::fflush(stdout);
  std::fprintf(stderr, "ptx-emulator: %s\n", message.c_str());
  _exit(kInternalError);
}

void write_counters(const std::string& kernel, const Counters& counters) {
  const double active_lanes = static_cast<double>(counters.lane_instructions) /
                              static_cast<double>(counters.warp_instructions);
  append_line(
      settings().counters_file,
      "{\"threads\": %" PRIu64 ", \"warp_instructions\": %" PRIu64
      ", \"active_lanes\": %.2f, \"double_instructions\": %" PRIu64 ", \"global_sectors\": %" PRIu64
      ", \"local_accesses\": %" PRIu64 ", \"shared_accesses\": %" PRIu64 ", \"kernel\": \"%s\"}\n",
      counters.threads, counters.warp_instructions, active_lanes, counters.double_instructions,
      counters.global_sectors, counters.local_accesses, counters.shared_accesses, kernel.c_str());
}

void write_traffic(const char* event, size_t bytes) {
  append_line(settings().traffic_file, "{\"event\": \"%s\", \"bytes\": %zu}\n", event, bytes);
}

}  // namespace salvo::emulator
