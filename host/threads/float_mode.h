#pragma once

#include <cstdint>

namespace salvo {

/// Puts this thread in IEEE 754's default mode for as long as it lives. Game threads often flush
/// tiny numbers to zero, which would change results.
class StandardFloatMode {
 public:
  StandardFloatMode();
  ~StandardFloatMode();
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
  std::uint64_t saved_;
};

}  // namespace salvo
