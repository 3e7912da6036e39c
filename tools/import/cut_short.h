#pragma once

#include <string_view>

namespace salvo {

/// Whether a PLY or text STL file ends before its data does. Assimp reads such a file without an
/// error, which would give a level with holes. False for other formats.
[[nodiscard]] bool is_cut_short(std::string_view bytes);

}  // namespace salvo
