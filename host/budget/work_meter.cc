#include "host/budget/work_meter.h"

#include <ctime>
#include <utility>

namespace salvo {
namespace {

/// In so short a time the thread has not been preempted, or it does not matter.
constexpr std::chrono::microseconds kBriefly{500};

constinit thread_local WorkMeter* current_meter = nullptr;

CpuTime thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + CpuTime(time.tv_nsec);
}

}  // namespace

void Interest::check(std::chrono::steady_clock::time_point now) const {
  if (cancelled != nullptr && *cancelled) throw Lapsed(false);
  if (now > deadline) throw Lapsed(true);
}

WorkMeter::WorkMeter(const WorkTerms& terms)
    : terms_(terms),
      outer_(std::exchange(current_meter, this)),
      start_(std::chrono::steady_clock::now()),
      cpu_start_(thread_cpu_time()),
      next_reading_(terms.allowance) {
  step_counter.check = check_current;
}

WorkMeter::~WorkMeter() {
  current_meter = outer_;
  if (outer_ != nullptr) outer_->inner_ += thread_cpu_time() - cpu_start_;
  if (outer_ == nullptr) step_counter.check = nullptr;
}

CpuTime WorkMeter::used() const {
  const CpuTime passed = std::chrono::steady_clock::now() - start_;
  return (passed < kBriefly ? passed : thread_cpu_time() - cpu_start_) - inner_;
}

WorkTerms WorkMeter::current_terms() {
  return current_meter != nullptr ? current_meter->terms_ : WorkTerms{};
}

void WorkMeter::take_bytes(size_t bytes) {
  if (current_meter != nullptr && current_meter->terms_.memory != nullptr && bytes > 0)
    current_meter->terms_.memory->grow_by(bytes);
}

void WorkMeter::check_current() {
  WorkMeter& meter = *current_meter;
  const auto now = std::chrono::steady_clock::now();
  meter.terms_.interest.check(now);
  if (now - meter.start_ < meter.next_reading_) return;
  const CpuTime left = meter.terms_.allowance - meter.used();
  if (left <= CpuTime::zero()) throw Outrun();
  meter.next_reading_ = now - meter.start_ + left;
}

}  // namespace salvo
