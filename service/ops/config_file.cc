#include "service/ops/config_file.h"

#include <fmt/format.h>
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

std::string text_of_value(const toml::node& value, std::string_view key, const std::string& file) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* truth = value.as_boolean()) return truth->get() ? "true" : "false";
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  throw FileError(file, value.source().begin.line,
                  excerpt(key) + " must be text, a number, true or false; there are no sections");
}

toml::table parse_toml(const std::string& file) {
  try {
    return toml::parse(read_text(file));
  } catch (const toml::parse_error& error) {
    throw FileError(
        file, error.source().begin.line,
        fmt::format("{}. Write TOML, such as: listen = \"127.0.0.1:50051\"", error.description()));
  }
}

}  // namespace

std::vector<Setting> read_config_file(const std::string& file) {
  std::vector<Setting> settings;
  const toml::table table = parse_toml(file);
  for (const auto& [key, value] : table) {
    Setting setting{std::string(key.str()), {}, key.source().begin.line};
    if (const toml::array* list = value.as_array()) {
      for (const toml::node& item : *list)
        setting.values.push_back(text_of_value(item, key.str(), file));
    } else {
      setting.values.push_back(text_of_value(value, key.str(), file));
    }
    settings.push_back(std::move(setting));
  }
  std::ranges::sort(settings, {}, &Setting::line);
  return settings;
}

}  // namespace salvo
