// The four cameras that a shot is seen through.
#pragma once

#include "tools/explain/shot_account.h"
#include "tools/view/camera.h"
#include "tools/view/render_scene.h"

namespace salvo::view {

struct Panel {
  const char* title;
  int left;
  int top;
  Camera camera;
};

struct ShotPanels {
  Panel eye, eye_close, side, side_close;
  float target_distance;
  /// How far to either side of the shot's plane the target and the shooter reach.
  float slab;
};

/// Frames the shot and its target, however small and far that is, in `width` x `height` pixels.
[[nodiscard]] ShotPanels frame_shot(const ShotAccount& account, const RenderScene& scene, int width,
                                    int height);

/// What the picture of a flight or a blast must hold.
struct FlightExtent {
  std::vector<Vec3> points;
  Vec3 focus;        ///< The middle of the close-ups. Every section passes through it.
  float reach;       ///< How far round the focus they show.
  Vec3 along;        ///< What runs from left to right.
  Vec3 close_along;  ///< The same, in the close-up from the side.
};

/// All four are sections, and `eye` and `eye_close` look down from above.
[[nodiscard]] ShotPanels frame_flight(const FlightExtent& extent, Space space, int width,
                                      int height);

}  // namespace salvo::view
