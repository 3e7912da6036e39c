#include "tools/text/progress.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace salvo {
namespace {

constexpr std::chrono::milliseconds kQuietStart{500};
constexpr std::chrono::milliseconds kBetweenUpdates{100};
constexpr const char* kWipeLine = "\r\033[K";

}  // namespace

Progress::Progress(std::string activity)
    : activity_(std::move(activity)),
      next_time_(isatty(STDERR_FILENO) != 0 ? std::chrono::steady_clock::now() + kQuietStart
                                            : std::chrono::steady_clock::time_point::max()) {}

Progress::~Progress() {
  if (is_shown_) std::cerr << kWipeLine;
}

void Progress::show(double fraction_done) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_time_) return;
  next_time_ = now + kBetweenUpdates;
  is_shown_ = true;
  const int percent = static_cast<int>(100 * std::clamp(fraction_done, 0.0, 1.0));
  std::cerr << kWipeLine + activity_ + ": " + std::to_string(percent) + "%";
}

}  // namespace salvo
