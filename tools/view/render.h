// Renders a scene through a camera. Every ray is a Cast on the endpoint.
#pragma once

#include <functional>

#include "service/engine/endpoint.h"
#include "tools/view/camera.h"
#include "tools/view/render_scene.h"

namespace salvo::view {

/// Called with the fraction of the work that is done.
using OnProgress = std::function<void(double)>;

struct RenderOptions {
  /// The level is left out above this height.
  float ceiling = kInfinity;
  /// Looks through the backs of the level's triangles, if there is a front behind them.
  bool see_through_backs = false;
  /// A parallel camera draws a section: the level and obstacles are cut at the plane of its eye,
  /// and other parts are drawn if they are no farther than this from that plane.
  float slab = 0;
};

struct Rendering {
  Canvas canvas;
  /// Between the lines that are drawn on the level, along the world's axes; 0 if there are none.
  float grid_step = 0;
};

[[nodiscard]] Rendering render(Endpoint& endpoint, const RenderScene& scene, const Camera& camera,
                               const RenderOptions& options, const OnProgress& on_progress);

}  // namespace salvo::view
