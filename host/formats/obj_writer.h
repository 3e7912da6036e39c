#pragma once

#include "host/scene/mesh_data.h"

namespace salvo {

/// Reads back as the same mesh. Throws a FileError in `file_name`'s name if a material's name
/// cannot be written.
[[nodiscard]] std::string obj_text(const MeshData& mesh, const std::string& file_name);

}  // namespace salvo
