#include "tools/cli/level_flags.h"

#include <iostream>

#include "host/conformance/arena.h"

namespace salvo {
namespace {

constexpr const char* kSelectionGroup = "From a file";

}  // namespace

void add_pattern_flags(CLI::App& command, Selection& selection) {
  const auto add = [&](const char* flag, std::vector<std::string>& patterns, const char* meaning) {
    command.add_option(flag, patterns, meaning)
        ->option_text("PATTERN")
        ->allow_extra_args(false)
        ->group(kSelectionGroup);
  };
  add("--include", selection.include, "Take only nodes and materials that match, as 'Wall*'");
  add("--exclude", selection.exclude, "Leave out those that match. Both may be repeated");
}

void add_selection_flags(CLI::App& command, Selection& selection) {
  command
      .add_flag("--collision", selection.collision,
                "Take only collision geometry: Godot's -col, Unreal's UCX_, OMI physics shapes")
      ->group(kSelectionGroup);
  add_pattern_flags(command, selection);
}

CLI::Option* add_level(CLI::App& command, LevelArgument& level) {
  add_selection_flags(command, level.selection);
  return command.add_option("LEVEL", level.file, "A .glb, .gltf or .obj file");
}

void refuse_selection(const Selection& selection, const std::string& why) {
  if (selection.takes_all()) return;
  const char* pattern_flag = selection.include.empty() ? "--exclude" : "--include";
  throw CLI::ValidationError(selection.collision ? "--collision" : pattern_flag,
                             "is for a level file, and " + why);
}

void print_warning(const std::string& warning) {
  std::cerr << "salvo: warning: " << warning << '\n';
}

MeshData level_or_arena(const LevelArgument& level) {
  if (!level.file.empty()) return load_level(level);
  refuse_selection(level.selection, "none is given");
  return make_arena();
}

MeshData load_level(const LevelArgument& level) {
  return read_level(level.file, level.selection, print_warning);
}

}  // namespace salvo
