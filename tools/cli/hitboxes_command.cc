// Makes a body from a skinned character.
#include <fmt/format.h>

#include <iostream>

#include "service/recording/open_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/engine_axes.h"
#include "tools/cli/level_flags.h"
#include "tools/hitboxes/hitbox_file.h"

namespace salvo {
namespace {

struct HitboxesArguments {
  LevelArgument character;
  std::string output;
  std::string engine = "godot";
};

/// An exporter converts each bone's own frame as it does the world's.
void move_to_engine(const EngineAxes& axes, BoneHitbox& hitbox) {
  Pose& rest = hitbox.rest_pose;
  for (Vec3* point : {&hitbox.a, &hitbox.b, &rest.position}) *point = axes.from_gltf(*point);
  hitbox.radius *= axes.units_per_metre;
  // In a mirror a rotation turns the other way.
  const Vec3 axis = axes.turn(vector_part(rest.rotation)) * (axes.space.left_handed ? -1.0F : 1.0F);
  rest.rotation = {axis.x, axis.y, axis.z, rest.rotation.w};
}

int hitboxes_command(const HitboxesArguments& given) {
  // So that a typo cannot overwrite the character.
  if (!given.output.empty() && !given.output.ends_with(".json"))
    throw CLI::ValidationError("--output", "must end in .json");
  const auto& [file, selection] = given.character;
  std::vector<BoneHitbox> hitboxes = fit_hitboxes(file, selection, print_warning);
  const EngineAxes& axes = axes_by_engine().at(given.engine);
  for (BoneHitbox& hitbox : hitboxes) move_to_engine(axes, hitbox);
  const std::string text = hitbox_file_text(hitboxes, axes.space);
  if (given.output.empty()) {
    std::cout << text;
  } else {
    replace_file(given.output, text, 0666);
  }
  return 0;
}

}  // namespace

void add_hitboxes_command(CommandLine& line) {
  const auto given = std::make_shared<HitboxesArguments>();
  CLI::App& command =
      line.add("hitboxes", "Fit a capsule to each main bone of a skinned character",
               "soldier.glb -o soldier.json", [given] { return hitboxes_command(*given); });
  command.add_option("CHARACTER", given->character.file, "A .glb or .gltf file")->required();
  command.add_option("-o,--output", given->output, "A .json file (default: standard output)");
  add_engine_flag(command, given->engine);
  add_pattern_flags(command, given->character.selection);
}

}  // namespace salvo
