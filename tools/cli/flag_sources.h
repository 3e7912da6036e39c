#pragma once

#include <CLI/CLI.hpp>

namespace salvo {

/// Fills in the flags that a parsed command line left out: from SALVO_NAME in the environment, and
/// then from the file that `config` names by now, if any. A path in the file, for a flag whose type
/// is FILE or DIR, is relative to the file. Errors name the variable, or the file and line.
void complete_flags(CLI::App& command, const CLI::Option& config);

}  // namespace salvo
