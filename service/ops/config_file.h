#pragma once

#include <string>
#include <vector>

namespace salvo {

struct Setting {
  std::string key;
  std::vector<std::string> values;  ///< In their command-line form.
  size_t line;
};

/// A TOML file of `key = value` lines, in their order. Throws FileError.
[[nodiscard]] std::vector<Setting> read_config_file(const std::string& file);

}  // namespace salvo
