#include <absl/synchronization/mutex.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <iostream>

#include "tools/cli/commands.h"

int main(int count, char** arguments) {
  using namespace salvo;
  try {
    // Debian builds gRPC's locks with a debugging aid that walks a graph whenever one is taken.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    spdlog::set_default_logger(spdlog::stderr_logger_mt("salvo"));
    CommandLine line;
    add_serve_command(line);
    add_file_commands(line);
    add_convert_command(line);
    add_hitboxes_command(line);
    add_view_command(line);
    add_replay_command(line);
    add_page_commands(line);
    add_exercise_commands(line);
    return line.run(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "salvo: " << error.what() << '\n';
    return 1;
  }
}
