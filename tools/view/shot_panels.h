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

}  // namespace salvo::view
