#pragma once

#include "service/engine/limits.h"
#include "tools/cli/command_line.h"

namespace salvo {

/// A --max-NAME flag for each limit.
void add_limit_flags(CLI::App& command, Limits& limits);

}  // namespace salvo
