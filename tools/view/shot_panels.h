// The four cameras that a shot is seen through.
#pragma once

#include "tools/view/camera.h"
#include "tools/view/shot_story.h"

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
[[nodiscard]] ShotPanels frame_shot(const ShotStory& story, const Scenery& scenery, int width,
                                    int height);

}  // namespace salvo::view
