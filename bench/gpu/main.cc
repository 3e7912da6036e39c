#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "bench/gpu/tiled_arena.h"
#include "bench/gpu/whole_work.h"

namespace salvo {
namespace {

constexpr const char* kGpuBenchUsage =
    "usage: gpu_bench start                           check the digests\n"
    "       gpu_bench check SHOTS [LEVEL...]          compare the GPU with the reference\n"
    "       gpu_bench serve SHOTS [LEVEL...]          the same for concurrent batches, and auto\n"
    "       gpu_bench time [LEVEL...]                 print rates and latencies\n"
    "       gpu_bench count RAYS_A_LAUNCH [LEVEL...]  for bench/gpu/count\n"
    "Without a level it uses the built-in arena, tiled.";

constexpr uint32_t kCountedRays = 8192;

uint32_t parse_count(const std::string& text) {
  constexpr uint32_t kMost = 1000000;
  uint32_t count = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count == 0 || count > kMost) {
    throw std::runtime_error("'" + text + "' is not a number from 1 to " + std::to_string(kMost));
  }
  return count;
}

void run_gpu_bench(const std::vector<std::string>& arguments) {
  const std::string command = arguments.empty() ? "" : arguments[0];
  const bool takes_count =
      (command == "check" || command == "serve" || command == "count") && arguments.size() > 1;
  if (!takes_count && command != "time" && command != "start")
    throw std::runtime_error(kGpuBenchUsage);
  const uint32_t count = takes_count ? parse_count(arguments[1]) : 0;

  const char* emulator = std::getenv("PTX_EMULATOR");
  const bool emulated = emulator != nullptr && std::string_view(emulator) == "1";
  const BenchOptions options =
      emulated ? BenchOptions{1024, 16, 1, false} : BenchOptions{1U << 20U, 1U << 16U, 9, true};

  if (command == "start") return report_start(options);

  std::vector<bench::Level> levels;
  for (size_t n = takes_count ? 2 : 1; n < arguments.size(); ++n) {
    levels.push_back(bench::load_level(arguments[n]));
  }
  if (levels.empty()) levels.push_back(make_tiled_arena(emulated ? 2 : 12));
  for (const bench::Level& level : levels) {
    if (command == "check") {
      report_agreement(level, count);
    } else if (command == "serve") {
      report_serving(level, count, options);
    } else if (command == "count") {
      list_counted_launches(level, kCountedRays, count);
    } else {
      report_requests(level, options);
      report_shots(level, options);
      report_rays(level, options);
    }
  }
}

}  // namespace
}  // namespace salvo

int main(int argc, char** argv) {
  // A run that is cut short should leave all that it had found.
  (void)std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    salvo::run_gpu_bench({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
