#pragma once

#include "host/formats/level_file.h"

namespace salvo {

/// Reads an FBX, DAE, STL or PLY file by running salvo-import, from beside this program or else
/// from the PATH. Throws FileError. The helper prints its own warnings.
[[nodiscard]] MeshData import_level(const std::string& file, const Selection& selection);

}  // namespace salvo
