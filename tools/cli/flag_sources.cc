// CLI11 can read both sources, but gives the file priority over the environment, and reports no
// line numbers.
#include "tools/cli/flag_sources.h"

#include <absl/strings/str_split.h>

#include <set>

#include "host/formats/text_file.h"
#include "host/formats/tokens.h"
#include "service/ops/config_file.h"

namespace salvo {
namespace {

bool takes_many(const CLI::Option& flag) { return flag.get_expected_max() > 1; }

void give_values(CLI::Option& flag, const std::vector<std::string>& values,
                 const std::string& source) {
  try {
    flag.add_result(values);
    flag.run_callback();
  } catch (const CLI::Error& error) {
    throw std::runtime_error(source + ": " + error.what());
  }
}

void complete_from_environment(CLI::Option& flag) {
  std::string name = "SALVO_";
  for (const char letter : flag.get_single_name())
    name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return;
  give_values(flag,
              takes_many(flag)
                  ? std::vector<std::string>(absl::StrSplit(value, ':', absl::SkipEmpty()))
                  : std::vector<std::string>{value},
              name);
}

void complete_from_file(CLI::App& command, const CLI::Option& config, const std::string& file) {
  std::set<const CLI::Option*> seen;
  for (Setting& setting : read_config_file(file)) {
    const std::string source = file + ", line " + std::to_string(setting.line);
    const auto refuse = [&](const std::string& problem) {
      throw FileError(source, excerpt(setting.key) + " " + problem);
    };
    std::string name = "--" + setting.key;
    std::ranges::replace(name, '_', '-');
    CLI::Option* flag = command.get_option_no_throw(name);
    if (flag == nullptr || flag == &config || flag == command.get_help_ptr())
      return refuse("is not a setting: `salvo " + command.get_name() + " --help` lists them");
    if (!seen.insert(flag).second) refuse("is set twice");
    if (setting.values.size() != 1 && !takes_many(*flag)) refuse("takes one value, not a list");
    if (flag->count() > 0 || setting.values.empty()) continue;
    for (std::string& value : setting.values) {
      const bool is_path = flag->get_type_name() == "FILE" || flag->get_type_name() == "DIR";
      if (is_path && !value.empty()) value = std::filesystem::path(file).parent_path() / value;
    }
    give_values(*flag, setting.values, source);
  }
}

}  // namespace

void complete_flags(CLI::App& command, const CLI::Option& config) {
  for (CLI::Option* flag : command.get_options()) {
    if (flag->count() == 0 && flag != command.get_help_ptr()) complete_from_environment(*flag);
  }
  if (config.count() > 0) complete_from_file(command, config, config.as<std::string>());
}

}  // namespace salvo
