// Files that the build puts into the program.
#pragma once

#include <string_view>

namespace salvo {

[[nodiscard]] std::string_view embedded_html();
/// These two are empty if the build could not bundle the page.
[[nodiscard]] std::string_view embedded_style();
[[nodiscard]] std::string_view embedded_script();

/// weapon.proto with its comments, as a FileDescriptorSet.
[[nodiscard]] std::string_view embedded_weapon_proto();

}  // namespace salvo
