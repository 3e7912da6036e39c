#include "tools/load/load.h"

#include <thread>

#include "tools/demo/example_weapons.h"
#include "tools/load/load_stream.h"
#include "tools/text/progress.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

/// How long after the last tick an answer may still come.
constexpr std::chrono::seconds kLoadTimeout{30};

LoadClock::duration load_duration(double seconds) {
  return std::chrono::duration_cast<LoadClock::duration>(std::chrono::duration<double>(seconds));
}

class LoadRun {
 public:
  LoadRun(SharedMesh level, const LoadOptions& options)
      : level_(std::move(level)),
        options_(options),
        setup_(example_setup(
            Client(options.server, options.access).put_mesh(upload_of(level_->data())).id(), 0)),
        slots_(options.matches) {}

  [[nodiscard]] LoadReport run() {
    for (Slot& slot : slots_) begin_match(slot);
    wait_for_all();
    const double rate = options_.bots.tick_rate;
    const auto ticks = static_cast<uint64_t>(std::ceil(options_.seconds * rate));
    const auto match_ticks = static_cast<uint64_t>(std::ceil(options_.match_seconds * rate));
    Progress progress(options_.parse_only ? "finding the floor" : "playing");
    const LoadClock::time_point start = LoadClock::now();
    for (uint64_t tick = 0; tick < ticks; ++tick) {
      for (uint32_t n = 0; n < options_.matches; ++n) {
        // Real matches do not tick in step, so these are spread evenly over the period.
        const double phase = static_cast<double>(n) / options_.matches;
        const auto at = start + load_duration((static_cast<double>(tick) + phase) / rate);
        std::this_thread::sleep_until(at);
        const bool is_over =
            match_ticks > 0 && (tick + 1) % match_ticks == n * match_ticks / options_.matches;
        is_over ? begin_match(slots_[n]) : send_tick(slots_[n], at + load_duration(1 / rate));
      }
      close_idle_retired();
      progress.show(static_cast<double>(tick + 1) / static_cast<double>(ticks));
    }
    std::this_thread::sleep_until(start + load_duration(options_.seconds));
    wait_for_all();
    const std::chrono::duration<double> elapsed = LoadClock::now() - start;
    for (Slot& slot : slots_) tally_.add(slot.stream->close());
    for (const auto& stream : retired_) tally_.add(stream->close());
    return summary(elapsed.count());
  }

 private:
  struct Slot {
    std::optional<BotMatch> match;
    std::unique_ptr<LoadStream> stream;
  };

  void begin_match(Slot& slot) {
    if (slot.stream) retired_.push_back(std::move(slot.stream));
    slot.match.emplace(level_, setup_, ++matches_begun_, options_.bots);
    slot.stream =
        std::make_unique<LoadStream>(options_.server, options_.parse_only, options_.access);
    send_tick(slot, std::nullopt);
  }

  void send_tick(Slot& slot, std::optional<LoadClock::time_point> due) {
    const v1::PlayRequest& request = slot.match->next_tick();
    report_.ticks += due ? 1 : 0;
    report_.shots += request.shots_size();
    for (const v1::Shot& shot : request.shots()) {
      // A match adds weapons of its own, which have one ray each.
      const auto weapon = setup_.weapons().find(shot.weapon());
      rays_ += weapon != setup_.weapons().end() ? std::max(weapon->second.pellets(), 1U) : 1;
    }
    slot.stream->send(request, due);
  }

  void close_idle_retired() {
    while (!retired_.empty() && retired_.front()->is_idle()) {
      tally_.add(retired_.front()->close());
      retired_.pop_front();
    }
  }

  void wait_for_all() {
    const LoadClock::time_point deadline = LoadClock::now() + kLoadTimeout;
    for (Slot& slot : slots_) slot.stream->wait_for_answers(deadline);
    for (const auto& stream : retired_) stream->wait_for_answers(deadline);
  }

  [[nodiscard]] LoadReport summary(double seconds) {
    std::vector<float>& times = tally_.round_trips_ms;
    std::ranges::sort(times);
    const auto percentile = [&](size_t percent) -> double {
      return times.empty() ? 0 : times[(times.size() * percent + 99) / 100 - 1];
    };
    report_.errors = tally_.errors;
    report_.first_error = tally_.first_error;
    report_.missed_ticks = tally_.missed + report_.ticks - times.size();
    report_.shots_that_hit = tally_.shots_that_hit;
    report_.rays_per_second = static_cast<double>(rays_) / seconds;
    report_.flights_in_air = static_cast<double>(tally_.moving_flights) /
                             static_cast<double>(std::max<size_t>(times.size(), 1));
    report_.p50_ms = percentile(50);
    report_.p90_ms = percentile(90);
    report_.p99_ms = percentile(99);
    report_.max_ms = percentile(100);
    return report_;
  }

  SharedMesh level_;
  const LoadOptions& options_;
  v1::Setup setup_;
  std::vector<Slot> slots_;
  std::deque<std::unique_ptr<LoadStream>> retired_;
  uint64_t matches_begun_ = 0;
  size_t rays_ = 0;
  LoadTally tally_;
  LoadReport report_;
};

}  // namespace

LoadReport run_load(const SharedMesh& level, const LoadOptions& options) {
  return LoadRun(level, options).run();
}

}  // namespace salvo
