// "Did my level import the right way up?"
#pragma once

#include "tools/view/overlay.h"
#include "tools/view/render.h"

namespace salvo::view {

struct LevelView {
  PictureSize size;
  Space space;
  std::optional<Vec3> eye;      ///< Default: outside and above, with the whole level in sight.
  std::optional<Vec3> look_at;  ///< With an eye. Default: the middle of the level.
  std::optional<float> fov_degrees;
  float ceiling = kInfinity;
};

struct LevelPicture : Picture {
  Camera camera;
};

/// `level_id` is what the endpoint calls `level`.
[[nodiscard]] LevelPicture draw_level(Endpoint& endpoint, const std::string& level_id,
                                      const MeshData& level, const LevelView& view,
                                      const OnProgress& on_progress = nullptr);

}  // namespace salvo::view
