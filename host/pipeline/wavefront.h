// The pipeline's loop, and the queues that it runs on.
#pragma once

#include <array>
#include <atomic>

#include "host/pipeline/executor.h"

namespace salvo {

/// What a piece's scenes hold. Stages and waits that nothing can need are left out.
struct SceneTraits {
  Roles roles = 0;  ///< Of entities' parts.
  bool has_mesh_parts = false;
  bool has_open_materials = false;
  bool has_segments = false;  ///< Whose flights may look past their rays' ends, or a wall.

  void add(const Scene& scene);
  void add(const SceneTraits& other);
};

/// Queues whose size can only be guessed. Those of one pool grow together.
enum class Pool : uint8_t { kCrossings, kProbes, kHits, kPoints };

/// For each pool, how many times its guesses are multiplied. One batch's pieces share it.
class Headroom {
 public:
  [[nodiscard]] std::atomic<uint32_t>& operator[](size_t pool) { return factors_[pool]; }
  static constexpr size_t kPools = 4;

 private:
  std::array<std::atomic<uint32_t>, kPools> factors_{1, 1, 1, 1};
};

/// One attempt at one piece of a batch.
///
/// When a queue overflows, the attempt is dropped and the piece runs again with four times the room
/// for each item, and a quarter as many items at a time. So memory grows only once a single ray,
/// aim or glance needs more than a whole window had.
class Wavefront {
 public:
  /// Calls `attempt(wavefront)` and waits, until no queue overflows. It must give the same results
  /// when it is run again.
  template <class Attempt>
  static void run(Executor& executor, Headroom& headroom, const SceneTraits& traits,
                  Attempt attempt) {
    while (true) {
      Wavefront wavefront(executor, headroom, traits);
      try {
        attempt(wavefront);
        return wavefront.wait();
      } catch (const Overflow&) {
        continue;
      }
    }
  }

  ~Wavefront() { executor_.scratch().rewind(start_); }
  Wavefront(const Wavefront&) = delete;
  Wavefront& operator=(const Wavefront&) = delete;

  /// Takes rays round the loop until `responder` has answered each. `roles` are those of the parts
  /// that they can hit.
  template <class Responder>
  void trace(const Rays& rays, Count count, RayKind kind, Roles roles, const Responder& responder) {
    for_each_wave(count, [&](uint32_t first, Count active) {
      Wave wave = intersect_first(rays, first, active, kind, roles);
      Queue<OpenRay> open{};
      for (uint32_t round = 1;; ++round) {
        const Queue<OpenRay> still_open = queue<OpenRay>(can_stay_open() ? active.most : 0);
        for_each(Respond<Responder>{responder, wave, first, open.items, still_open}, active);
        active = {can_stay_open() ? read(still_open) : 0};
        if (active.most == 0) return;
        open = still_open;
        advance_and_intersect(wave, open, active.most, round);
      }
    });
  }

  template <class Responder>
  void trace(const RayQueue& rays, RayKind kind, Roles roles, const Responder& responder) {
    trace(rays, rays.count(), kind, roles, responder);
  }

  template <class Stage>
  void for_each(const Stage& stage, Count count) {
    if (count.most > 0) executor_.for_each(AnyStage::of(stage), begin_work(count));
  }

  /// Calls `body(first, count)` for a few of `total` items at a time, and reuses the memory that
  /// each call takes.
  template <class Body>
  void for_each_window(Pool pool, uint32_t total, uint32_t usual_size, Body body) {
    const uint32_t size = window_size(pool, usual_size);
    for (uint32_t first = 0; first < total; first += size) {
      with_temporaries([&] { body(first, fewer(size, total - first)); });
    }
  }

  /// Calls `body()`, and then reuses the memory that it took.
  template <class Body>
  void with_temporaries(Body body) {
    const Arena::Place top = executor_.scratch().top();
    const uint32_t* const counters_end = counters_end_;
    body();
    executor_.scratch().rewind(top);
    if (counters_end_ != counters_end) next_counter_ = counters_end_ = nullptr;
  }

  [[nodiscard]] Executor& executor() { return executor_; }

  /// Uninitialised, and null for no items.
  template <class T>
  [[nodiscard]] T* take(size_t count) {
    return executor_.scratch().take<T>(count);
  }

  /// For a queue that cannot get more than `capacity` items.
  [[nodiscard]] Slots slots(size_t capacity);
  /// For one that usually gets fewer than `guess`, and never more than `most`.
  [[nodiscard]] Slots slots(Pool pool, size_t guess, size_t most = ~size_t{0});

  template <class T, class... Size>
  [[nodiscard]] Queue<T> queue(Size... size) {
    const Slots room = slots(size...);
    return {room, take<T>(room.capacity)};
  }

  [[nodiscard]] Rays rays(const QueryFilter* filters, size_t count) {
    return {filters, take<Ray>(count + Rays::kPadding), take<uint32_t>(count + Rays::kPadding)};
  }

  template <class... Size>
  [[nodiscard]] RayQueue ray_queue(const QueryFilter* filters, Size... size) {
    const Slots room = slots(size...);
    return {rays(filters, room.capacity), room};
  }

  /// The same memory as an empty queue.
  template <class AnyQueue>
  [[nodiscard]] AnyQueue emptied(AnyQueue queue) {
    queue.size = take_counter();
    return queue;
  }

  /// Waits for the stages so far, and returns how many items a queue has.
  [[nodiscard]] uint32_t read(const Slots& queue) { return read(queue.size); }

  /// Waits for the stages and copies so far.
  void wait();

 private:
  struct Overflow {};

  /// A wait brings this many counters to the host. The first holds the overflow bits.
  static constexpr uint32_t kCounters = 128;

  Wavefront(Executor& executor, Headroom& headroom, const SceneTraits& traits);

  /// Without these, round 0 finds all that any responder can ask for.
  [[nodiscard]] bool can_stay_open() const {
    return traits_.has_mesh_parts || traits_.has_open_materials || traits_.has_segments;
  }

  template <class Body>
  void for_each_wave(Count count, Body body) {
    const uint32_t usual_size = executor_.sizes().wave_rays;
    const bool is_one_wave = count.most <= window_size(Pool::kCrossings, usual_size);
    if (count.items != nullptr && (executor_.is_host() || !is_one_wave))
      count = {read(count.items)};
    for_each_window(Pool::kCrossings, count.most, usual_size,
                    [&](uint32_t first, uint32_t size) { body(first, Count{size, count.items}); });
  }

  [[nodiscard]] Wave intersect_first(const Rays& rays, uint32_t first, Count count, RayKind kind,
                                     Roles roles);
  void advance_and_intersect(Wave& wave, const Queue<OpenRay>& open, uint32_t count,
                             uint32_t round);
  void check_reach(const Wave& wave);
  void take_round_queues(Wave& wave, uint32_t rays, uint32_t guessed_searches);

  [[nodiscard]] uint32_t window_size(Pool pool, uint32_t usual_size) const;
  [[nodiscard]] Count begin_work(Count count);
  [[nodiscard]] uint32_t* take_counter();
  [[nodiscard]] uint32_t read(const uint32_t* counter);
  void check_overflow(uint32_t bits);

  Executor& executor_;
  Headroom& shared_headroom_;
  std::array<uint32_t, Headroom::kPools> headroom_{};
  SceneTraits traits_;
  Arena::Place start_;

  uint32_t* next_counter_ = nullptr;
  uint32_t* counters_end_ = nullptr;
  uint32_t* overflow_ = nullptr;
  std::array<uint32_t, kCounters> counters_read_;  ///< The first ones, as of the last wait.
  bool has_work_queued_ = true;
};

}  // namespace salvo
