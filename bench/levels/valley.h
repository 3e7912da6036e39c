#pragma once

#include "host/scene/mesh_data.h"

namespace salvo::bench {

/// An open level, where sight lines are long and often clear: 256 x 256 m of hills, with huts and
/// trees. Metres, with Y up.
[[nodiscard]] MeshData make_valley();

/// Of its ground.
[[nodiscard]] float valley_height(float x, float z);

inline constexpr float kValleyHalfSize = 128;

}  // namespace salvo::bench
