// Writes a level again, in an engine's own axes or as the request that uploads it.
#include "host/formats/obj_writer.h"
#include "service/recording/open_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/engine_axes.h"
#include "tools/cli/imported_level.h"
#include "tools/cli/level_flags.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

struct ConvertArguments {
  LevelArgument level;
  std::string output;
  std::string engine = "godot";
  std::string up = "y";
  float scale = 1;
};

void move_as_asked(const ConvertArguments& given, MeshData& mesh) {
  const EngineAxes& axes = axes_by_engine().at(given.engine);
  for (Vec3& p : mesh.positions) {
    p = axes.from_gltf((given.up == "z" ? Vec3{p.x, p.z, -p.y} : p) * given.scale);
    if (max_abs(p) > kMaxCoordinate)
      throw FileError(given.level.file, "in that unit a vertex is over 1e8 from zero");
  }
  for (size_t first = 0; axes.space.left_handed && first < mesh.indices.size(); first += 3)
    std::swap(mesh.indices[first + 1], mesh.indices[first + 2]);
}

int convert_command(const ConvertArguments& given) {
  const bool as_obj = given.output.ends_with(".obj");
  if (!as_obj && !given.output.ends_with(".binpb"))
    throw FileError(given.output, "the name must end in .obj or .binpb");
  const auto& [file, selection] = given.level;
  MeshData mesh = needs_import(file) ? import_level(file, selection) : load_level(given.level);
  move_as_asked(given, mesh);
  replace_file(given.output,
               as_obj ? obj_text(mesh, given.output) : upload_of(mesh).SerializeAsString(), 0666);
  return 0;
}

}  // namespace

void add_convert_command(CommandLine& line) {
  const auto given = std::make_shared<ConvertArguments>();
  CLI::App& convert = line.add(
      "convert", "Import a level, put it back into its engine's axes, or ready it for libsalvo",
      "exported.glb --engine unreal -o level.obj", [given] { return convert_command(*given); });
  add_level(convert, given->level)
      ->required()
      ->description("A .glb, .gltf, .obj, .fbx, .dae, .stl or .ply file");
  convert
      .add_option("-o,--output", given->output, "A .obj, or a .binpb: a serialized PutMeshRequest")
      ->required();
  add_engine_flag(convert, given->engine);
  convert.add_option("--up", given->up, "z turns a level that has Z up to Y up, before --engine")
      ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case));
  add_number(convert, "--scale", given->scale, "Multiplies lengths: 0.001 for millimetres", 1e-9,
             1e9);
}

}  // namespace salvo
