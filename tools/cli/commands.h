// Each of these declares some commands, with their flags and help.
#pragma once

#include "tools/cli/command_line.h"

namespace salvo {

void add_serve_command(CommandLine& line);
void add_file_commands(CommandLine& line);
void add_convert_command(CommandLine& line);
void add_hitboxes_command(CommandLine& line);
void add_view_command(CommandLine& line);
void add_replay_command(CommandLine& line);
void add_page_commands(CommandLine& line);
void add_exercise_commands(CommandLine& line);

}  // namespace salvo
