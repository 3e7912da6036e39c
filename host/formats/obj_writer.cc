#include "host/formats/obj_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

bool fits_an_obj_line(std::string_view name) {
  const auto is_control = [](char byte) { return static_cast<uint8_t>(byte) < ' '; };
  return std::ranges::none_of(name, is_control) && !name.starts_with(' ') && !name.ends_with(' ') &&
         !name.ends_with('\\');
}

}  // namespace

std::string obj_text(const MeshData& mesh, const std::string& file_name) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Vec3& p : mesh.positions) fmt::format_to(out, "v {} {} {}\n", p.x, p.y, p.z);
  std::string_view material;
  for (uint32_t triangle = 0; triangle < mesh.indices.size() / 3; ++triangle) {
    if (!mesh.material_indices.empty() &&
        mesh.materials[mesh.material_indices[triangle]] != material) {
      material = mesh.materials[mesh.material_indices[triangle]];
      if (!fits_an_obj_line(material))
        throw FileError(file_name, "OBJ cannot hold the material name " + excerpt(material));
      fmt::format_to(out, "usemtl {}\n", material);
    }
    const uint32_t* corners = &mesh.indices[3 * triangle];
    fmt::format_to(out, "f {} {} {}\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
  }
  return text;
}

}  // namespace salvo
