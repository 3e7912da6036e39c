#pragma once

#include <filesystem>

#include "host/scene/mesh_data.h"

namespace salvo {

/// Every triangle has a material index. Materials may repeat, and they and vertices may be unused.
[[nodiscard]] MeshData read_obj(const std::filesystem::path& path);

}  // namespace salvo
