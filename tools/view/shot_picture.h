// "Why did that miss?"
#pragma once

#include "tools/view/overlay.h"
#include "tools/view/render.h"
#include "tools/view/shot_marks.h"
#include "tools/view/shot_panels.h"

namespace salvo::view {

struct ShotView {
  PictureSize size;
  int shot = 0;         ///< Its index in the request.
  uint32_t target = 0;  ///< The entity to look at; 0 to choose one.
};

struct ShotPicture : Picture {
  ShotPanels panels;
};

/// Fires the request, and draws one of its shots. `meshes` are among those that the endpoint holds.
/// Throws RequestError, also if that shot is invalid.
[[nodiscard]] ShotPicture draw_shot(Endpoint& endpoint, v1::FireRequest request, MeshesById meshes,
                                    const ShotView& view, const OnProgress& on_progress = nullptr);

}  // namespace salvo::view
