// What a backend supplies, so that the one driver can run on it.
#pragma once

#include <cstring>

#include "host/pipeline/arena.h"
#include "host/scene/scene.h"
#include "kernels/pipeline/stages.h"

namespace salvo {

/// How much work a backend likes at once: what fits a core's cache, or what fills a GPU.
struct WorkSizes {
  uint32_t piece_cost;  ///< A batch is cut into pieces of about this cost.
  bool mixes_tasks;     ///< Whether a piece may hold several tasks, and so several levels.
  // Within a piece.
  uint32_t wave_rays;
  uint32_t searches;  ///< Aims, or touch checks.
  uint32_t glances;
};

/// Work runs in order, at some time before `wait` returns. One thread uses it at a time, and no
/// count or size is zero.
class Executor {
 public:
  /// Memory that stages can read, and where the host writes it before the next stage is queued.
  template <class T>
  struct Input {
    T* on_host;
    T* for_stages;
  };

  virtual ~Executor() = default;

  /// Runs a stage for each index, in any order.
  virtual void for_each(AnyStage stage, const Count& count) = 0;
  /// Replaces each value by the sum of those before it.
  virtual void exclusive_scan(uint32_t* values, uint32_t count) = 0;
  /// Round 0 of a wave. Unless a backend has a faster way, it runs the stages of
  /// intersect_stages.h.
  virtual void intersect(const Wave& wave, const Count& rays);

  using PieceRun = std::function<void(size_t piece, Executor&)>;
  /// Calls `run` for each piece, perhaps on other threads with executors of their own.
  virtual void for_each_piece(size_t pieces, size_t total_cost, const PieceRun& run);
  [[nodiscard]] virtual WorkSizes sizes() const = 0;

  /// Whether stages run at once, in the host's memory.
  [[nodiscard]] virtual bool is_host() const = 0;
  [[nodiscard]] virtual Arena& scratch() = 0;
  [[nodiscard]] virtual const SceneView* place(const Scene& scene) = 0;
  /// It lasts at least as long as scratch memory taken now.
  [[nodiscard]] virtual Input<std::byte> input_bytes(size_t bytes) = 0;
  /// Done by the next `wait`, and no stage may be queued before that.
  virtual void copy_bytes_out(void* host, const void* from, size_t bytes) = 0;
  virtual void wait() = 0;

  template <class T>
  [[nodiscard]] Input<T> input(size_t count) {
    const Input<std::byte> room = input_bytes(count * sizeof(T));
    return {reinterpret_cast<T*>(room.on_host), reinterpret_cast<T*>(room.for_stages)};
  }

  /// The host's items, where stages can read them.
  template <class T>
  [[nodiscard]] const T* readable(const T* items, size_t count) {
    if (is_host() || items == nullptr) return items;
    const Input<T> room = input<T>(count);
    std::memcpy(room.on_host, items, count * sizeof(T));
    return room.for_stages;
  }

  /// Where stages write what `copy_out` will bring to `items`.
  template <class T>
  [[nodiscard]] T* writable(T* items, size_t count) {
    return is_host() ? items : scratch().take<T>(count);
  }

  template <class T>
  void copy_out(T* items, const T* from, size_t count) {
    if (count > 0 && items != from) copy_bytes_out(items, from, count * sizeof(T));
  }
};

/// The broad and narrow phases for one round's entity searches.
void intersect_entities(Executor& executor, const Wave& wave, Count searches);

}  // namespace salvo
