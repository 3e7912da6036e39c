// "Do the hitboxes fit my character?"
#pragma once

#include "tools/view/overlay.h"
#include "tools/view/render.h"

namespace salvo::view {

struct BodyPictureOptions {
  PictureSize size;
  v1::Space space;
  std::vector<float> part_poses;
  const MeshData* character = nullptr;  ///< Drawn with the parts, if there is one.
  std::string character_id;             ///< What the endpoint calls it.
};

struct BodyPicture : Picture {
  std::vector<Camera> cameras;  ///< Of the panels, from left to right.
};

/// The body along both horizontal axes. It may have no mesh part. Throws RequestError.
[[nodiscard]] BodyPicture draw_body(Endpoint& endpoint, const v1::Body& body,
                                    const BodyPictureOptions& options,
                                    const OnProgress& on_progress = nullptr);

}  // namespace salvo::view
