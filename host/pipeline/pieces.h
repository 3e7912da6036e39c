// Cuts tasks whose items are independent into pieces that go through the stages together.
#pragma once

#include <algorithm>
#include <vector>

#include "host/pipeline/wavefront.h"

namespace salvo {

template <class Task>
struct Piece {
  /// Consecutive items of one task.
  struct Part {
    const Task* task;
    const SceneView* scene;  ///< Where stages can read it.
    IndexRange items;
    uint32_t first;  ///< Among the piece's items.
  };

  std::vector<Part> parts;
  uint32_t size = 0;
  SceneTraits traits;

  /// The slices that `make(part)` gives, where stages can read them.
  template <class Make>
  [[nodiscard]] auto slices(Executor& executor, Make make) const {
    using Slice = decltype(make(parts[0]));
    const Executor::Input<Slice> room = executor.input<Slice>(parts.size());
    std::ranges::transform(parts, room.on_host, make);
    return Slices<Slice>{room.on_host, {room.for_stages, static_cast<uint32_t>(parts.size())}};
  }

  [[nodiscard]] const Part& part_holding(uint32_t item) const {
    return *std::prev(std::ranges::upper_bound(parts, item, {}, &Part::first));
  }

  template <class Slice>
  struct Slices {
    Slice* on_host;
    Span<const Slice> for_stages;
  };
};

/// Appends new pieces of up to `most` items. `count_of(task)` gives a task's, or 0 to leave it out.
template <class Task, class CountOf>
void add_pieces(Executor& executor, const std::vector<Task>& tasks, uint32_t most, CountOf count_of,
                std::vector<Piece<Task>>& pieces) {
  const size_t earlier = pieces.size();
  const bool mixes_tasks = executor.sizes().mixes_tasks;
  for (const Task& task : tasks) {
    const uint32_t total = count_of(task);
    if (total == 0) continue;
    const SceneView* const scene = executor.place(*task.scene);
    SceneTraits traits;
    traits.add(*task.scene);
    for (uint32_t first = 0, count = 0; first < total; first += count) {
      if (pieces.size() == earlier || !mixes_tasks || pieces.back().size == most)
        pieces.emplace_back();
      Piece<Task>& piece = pieces.back();
      count = std::min(total - first, most - piece.size);
      piece.parts.push_back({&task, scene, {first, count}, piece.size});
      piece.size += count;
      piece.traits.add(traits);
    }
  }
}

}  // namespace salvo
