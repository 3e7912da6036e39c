// The flags that say which level to read, and how much of it.
#pragma once

#include "host/formats/level_file.h"
#include "tools/cli/command_line.h"

namespace salvo {

struct LevelArgument {
  std::string file;
  Selection selection;
};

/// --include and --exclude.
void add_pattern_flags(CLI::App& command, Selection& selection);
/// Those, and --collision.
void add_selection_flags(CLI::App& command, Selection& selection);
/// All three, and LEVEL, which it returns.
CLI::Option* add_level(CLI::App& command, LevelArgument& level);

/// For where no level file is read, so that the flags are not silently ignored.
void refuse_selection(const Selection& selection, const std::string& why);

/// To standard error.
void print_warning(const std::string& warning);

/// The built-in arena if there is no file. Prints its warnings.
[[nodiscard]] MeshData level_or_arena(const LevelArgument& level);

/// Prints its warnings.
[[nodiscard]] MeshData load_level(const LevelArgument& level);

}  // namespace salvo
