#include "tools/cli/command_line.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <iostream>

#include "service/engine/field.h"

namespace salvo {

CommandLine::CommandLine() {
  app_.set_version_flag("--version", SALVO_VERSION);
  app_.require_subcommand(1);
  app_.footer("Example: salvo demo");
}

CLI::App& CommandLine::add(const std::string& name, const std::string& purpose,
                           const std::string& example, const std::function<int()>& action) {
  return *app_.add_subcommand(name, purpose)
              ->footer("Example: salvo " + name + " " + example)
              ->callback([this, action] { status_ = action(); });
}

int CommandLine::run(int count, char** arguments) {
  // CLI11 would say only that a command is required.
  const auto is_asked_for = [&](const CLI::App* command) {
    return command->check_name(arguments[1]);
  };
  if (count > 1 && arguments[1][0] != '-' && app_.get_subcommands(is_asked_for).empty()) {
    std::cerr << "salvo: there is no command " << in_quotes(arguments[1]) << "\n\n" << app_.help();
    return 2;
  }
  try {
    app_.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? 0 : 2;
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return status_;
}

CLI::Validator between(double low, double high) {
  const auto check = [low, high](const std::string& text) {
    double value = 0;
    const bool fits = absl::SimpleAtod(text, &value) && value >= low && value <= high;
    return fits ? "" : fmt::format("must be a number from {} to {}, not {}", low, high, text);
  };
  return {check, ""};
}

}  // namespace salvo
