// The options of `run`, which reach the library through the environment.
#pragma once

#include <cstddef>
#include <string>

namespace salvo::emulator {

inline constexpr int kMaxDevices = 8;

struct Settings {
  bool strict_ieee;
  std::string counters_file;
  std::string traffic_file;
  int multiprocessors;
  int devices;
  size_t device_bytes;
  int driver_version;
  std::string faults;  ///< As in " malloc:3 lost:7".
};

[[nodiscard]] const Settings& settings();

/// Counts one more call of this kind, and says whether --fail names it.
[[nodiscard]] bool should_fail(const std::string& kind);

}  // namespace salvo::emulator
