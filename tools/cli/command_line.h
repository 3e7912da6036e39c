// What all commands share in declaring their arguments.
#pragma once

#include <CLI/CLI.hpp>

namespace salvo {

class CommandLine {
 public:
  CommandLine();

  /// `action` returns the exit status, or throws. `example` is what follows the command's name.
  CLI::App& add(const std::string& name, const std::string& purpose, const std::string& example,
                const std::function<int()>& action);

  [[nodiscard]] int run(int count, char** arguments);

 private:
  CLI::App app_{"Hit resolution for shooter games", "salvo"};
  int status_ = 0;
};

/// CLI11's own range check lets NaN through.
[[nodiscard]] CLI::Validator between(double low, double high);

template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& flag, Number& value,
                        const std::string& meaning, double low, double high) {
  return command.add_option(flag, value, meaning)->check(between(low, high))->capture_default_str();
}

}  // namespace salvo
