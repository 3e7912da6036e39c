// Writes a level again, in an engine's own axes or as the request that uploads it.
#include <fmt/format.h>

#include "host/formats/level_file.h"
#include "host/formats/text_file.h"
#include "service/engine/field.h"
#include "service/recording/open_file.h"
#include "tools/cli/commands.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

/// Undoes what an engine's glTF exporter does to a point.
struct EngineAxes {
  Vec3 (*from_gltf)(Vec3);
  bool mirrors;
};

const std::map<std::string, EngineAxes>& axes_by_engine() {
  static const std::map<std::string, EngineAxes> all{
      {"godot", {[](Vec3 p) { return p; }, false}},
      {"unity", {[](Vec3 p) { return Vec3{-p.x, p.y, p.z}; }, true}},
      {"unreal", {[](Vec3 p) { return Vec3{p.x, p.z, p.y} * 100.0F; }, true}}};
  return all;
}

void move_to(const EngineAxes& axes, const std::string& file, MeshData& mesh) {
  for (Vec3& position : mesh.positions) {
    position = without_negative_zero(axes.from_gltf(position));
    if (max_abs(position) > kMaxCoordinate)
      throw FileError(file, "in that engine's unit a vertex is over 1e8 from zero");
  }
  for (size_t first = 0; axes.mirrors && first < mesh.indices.size(); first += 3)
    std::swap(mesh.indices[first + 1], mesh.indices[first + 2]);
}

bool fits_an_obj_line(std::string_view name) {
  const auto is_control = [](char byte) { return static_cast<uint8_t>(byte) < ' '; };
  return std::ranges::none_of(name, is_control) && !name.starts_with(' ') && !name.ends_with(' ') &&
         !name.ends_with('\\');
}

std::string obj_text(const MeshData& mesh, const std::string& file) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Vec3& p : mesh.positions) fmt::format_to(out, "v {} {} {}\n", p.x, p.y, p.z);
  std::string_view material;
  for (uint32_t triangle = 0; triangle < mesh.indices.size() / 3; ++triangle) {
    if (material_name(mesh, triangle) != material) {
      material = material_name(mesh, triangle);
      if (!fits_an_obj_line(material))
        throw FileError(file, "OBJ cannot hold the material name " + in_quotes(material));
      fmt::format_to(out, "usemtl {}\n", material);
    }
    const uint32_t* corners = &mesh.indices[3 * triangle];
    fmt::format_to(out, "f {} {} {}\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
  }
  return text;
}

struct ConvertArguments {
  std::string level;
  std::string output;
  std::string engine = "godot";
};

int convert_command(const ConvertArguments& given) {
  const bool as_obj = given.output.ends_with(".obj");
  if (!as_obj && !given.output.ends_with(".binpb"))
    throw FileError(given.output, "the name must end in .obj or .binpb");
  MeshData mesh = read_level(given.level);
  move_to(axes_by_engine().at(given.engine), given.level, mesh);
  replace_file(given.output,
               as_obj ? obj_text(mesh, given.output) : upload_of(mesh).SerializeAsString(), 0666);
  return 0;
}

}  // namespace

void add_convert_command(CommandLine& line) {
  const auto given = std::make_shared<ConvertArguments>();
  CLI::App& convert = line.add(
      "convert", "Put an exported level back into its engine's axes, or ready it for libsalvo",
      "exported.glb --engine unreal -o level.obj", [given] { return convert_command(*given); });
  add_level(convert, given->level)->required();
  convert
      .add_option("-o,--output", given->output, "A .obj, or a .binpb: a serialized PutMeshRequest")
      ->required();
  convert
      .add_option("--engine", given->engine,
                  "The one that exported it as glTF (default: change nothing)")
      ->check(CLI::IsMember({"unreal", "unity", "godot"}));
}

}  // namespace salvo
