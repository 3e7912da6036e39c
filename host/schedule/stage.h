#pragma once

#include "host/scene/scene.h"

namespace salvo {

/// The scene that one request is building, and the history that it draws on.
struct Stage {
  Scene scene;
  History history;

  [[nodiscard]] Instant locate(std::optional<double> time) const {
    return history.locate(time, scene.setup().spec().max_rewind_seconds);
  }

  [[nodiscard]] Moment moment_at(const Instant& instant) {
    return scene.moment_at(history, instant);
  }
};

}  // namespace salvo
