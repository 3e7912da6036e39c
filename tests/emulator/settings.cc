#include "tests/emulator/settings.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>

namespace salvo::emulator {
namespace {

std::string text_setting(const std::string& name) {
  const char* value = std::getenv(("PTX_EMULATOR_" + name).c_str());
  return value != nullptr ? value : "";
}

int number_setting(const std::string& name, int otherwise) {
  const std::string text = text_setting(name);
  return text.empty() ? otherwise : std::stoi(text);
}

}  // namespace

// Nothing static in this library is ever destroyed, because a program's own static destructors may
// still launch kernels.
const Settings& settings() {
  static const auto& all =
      *new Settings{.strict_ieee = number_setting("STRICT_IEEE", 0) != 0,
                    .counters_file = text_setting("COUNTERS"),
                    .traffic_file = text_setting("TRAFFIC"),
                    .multiprocessors = number_setting("MULTIPROCESSORS", 4),
                    .devices = std::min(number_setting("DEVICES", 1), kMaxDevices),
                    .device_bytes = static_cast<size_t>(number_setting("MEMORY", 4096)) << 20,
                    .driver_version = number_setting("DRIVER", CUDART_VERSION),
                    .faults = text_setting("FAIL")};
  return all;
}

bool should_fail(const std::string& kind) {
  static std::mutex mutex;
  static auto& calls = *new std::map<std::string, uint64_t>;
  const std::lock_guard lock(mutex);
  const std::string call = " " + kind + ":" + std::to_string(++calls[kind]) + " ";
  return (settings().faults + " ").find(call) != std::string::npos;
}

}  // namespace salvo::emulator
