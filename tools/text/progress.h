#pragma once

#include <chrono>
#include <string>

namespace salvo {

/// A line on standard error that says how far a long command has come, and is wiped at its end.
/// It shows only on a terminal, and only once the work has taken long enough to wonder.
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
