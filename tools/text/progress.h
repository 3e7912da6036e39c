#pragma once

#include <chrono>
#include <string>

namespace salvo {

/// A progress line on standard error, erased at the end. It shows only on a terminal, and only
/// after half a second.
class Progress {
 public:
  explicit Progress(std::string activity);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(double fraction_done);

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point next_time_;
  bool is_shown_ = false;
};

}  // namespace salvo
