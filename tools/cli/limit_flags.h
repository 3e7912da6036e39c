#pragma once

#include "tools/cli/command_line.h"
#include "service/engine/limits.h"

namespace salvo {

/// A --max-NAME flag for each limit.
void add_limit_flags(CLI::App& command, Limits& limits);

}  // namespace salvo
