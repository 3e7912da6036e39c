// "Where did that grenade go, and why did they live?"
#pragma once

#include "tools/explain/flight_account.h"
#include "tools/view/shot_picture.h"

namespace salvo::view {

/// The last shot of a request, which has a flight or a blast.
struct FlownShot {
  const v1::FireRequest& request;
  const v1::ShotResult& result;
  const ShotAccount& account;
  const Aftermath& aftermath;
  const MeshBounds& mesh_bounds;
  float blast_radius;
};

/// `scene` has the parts at the launch.
[[nodiscard]] ShotPicture draw_flights(Endpoint& endpoint, const FlownShot& flown,
                                       RenderScene scene, const ShotView& view,
                                       const OnProgress& on_progress);

}  // namespace salvo::view
