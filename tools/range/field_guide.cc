#include "tools/range/field_guide.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/descriptor.pb.h>

#include "tools/web/embedded.h"

namespace salvo {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using CommentWords = std::vector<std::string>;

template <class Described>
CommentWords comment_of(const Described& described) {
  google::protobuf::SourceLocation location;
  if (!described.GetSourceLocation(&location)) return {};
  return absl::StrSplit(location.leading_comments, absl::ByAnyChar(" \n"), absl::SkipEmpty());
}

/// A word such as "1e6," or "2/3.".
std::optional<double> number_in(const CommentWords& words, size_t index) {
  if (index >= words.size()) return std::nullopt;
  char* end = nullptr;
  double number = std::strtod(words[index].c_str(), &end);
  if (end == words[index].c_str()) return std::nullopt;
  if (*end == '/') number /= std::strtod(end + 1, &end);
  return number;
}

/// From "0 to 1", "Above 0, up to 1", "Default 1" and "0 to 1, which is the default".
void add_range(const CommentWords& words, Json& field) {
  for (size_t n = 0; n < words.size(); ++n) {
    const std::optional<double> next = number_in(words, n + 1);
    if (words[n] == "Default" && next) field["default"] = *next;
    if (words[n] == "default." && field.contains("high")) field["default"] = field["high"];
    if (words[n] != "to" || n == 0 || !next || field.contains("high")) continue;
    const bool is_above = n > 2 && words[n - 1] == "up" && words[n - 3] == "Above";
    if (const std::optional<double> low = number_in(words, n - (is_above ? 2 : 1)))
      field.update({{"low", *low}, {"above_low", is_above}, {"high", *next}});
  }
}

/// A name ends in its unit, unless that is the game's own length, which `L` stands for.
const char* unit_of(std::string_view name) {
  constexpr std::pair<const char*, const char*> kEndings[] = {
      {"degrees", "°"},       {"seconds", "s"},     {"per_minute", "/min"}, {"rate", "/s"},
      {"per_distance", "/L"}, {"per_speed", "s/L"}, {"linear_drag", "/s"},  {"drag", "/L"},
      {"speed", "L/s"},       {"gravity", "L/s²"},  {"range", "L"},         {"distance", "L"},
      {"radius", "L"},        {"lift", "L"},        {"scale", "×"},         {"multiply", "×"},
      {"multipliers", "×"}};
  for (const auto& [ending, unit] : kEndings) {
    if (name.ends_with(ending)) return unit;
  }
  return "";
}

Json guide_to(const FieldDescriptor& field) {
  const FieldDescriptor& value = field.is_map() ? *field.message_type()->map_value() : field;
  CommentWords words = comment_of(field);
  if (words.empty() && value.message_type() != nullptr) words = comment_of(*value.message_type());
  if (words.empty() && value.enum_type() != nullptr) words = comment_of(*value.enum_type());
  Json json{{"name", field.name()},
            {"type", value.cpp_type_name()},
            {"shape", field.is_map()        ? "map"
                      : field.is_repeated() ? "list"
                                            : "one"},
            {"optional", field.has_presence()},
            {"exclusive", field.real_containing_oneof() != nullptr},
            {"help", absl::StrJoin(words, " ")},
            {"unit", unit_of(field.name())}};
  if (value.message_type() != nullptr) {
    json["message"] = value.message_type()->name();
  } else if (value.enum_type() != nullptr) {
    for (int n = 0; n < value.enum_type()->value_count(); ++n)
      json["choices"].push_back(value.enum_type()->value(n)->name());
  } else {
    add_range(words, json);
  }
  return json;
}

}  // namespace

Json field_guide() {
  google::protobuf::FileDescriptorSet files;
  google::protobuf::DescriptorPool pool;
  const auto* const file = files.ParseFromString(std::string(embedded_weapon_proto()))
                               ? pool.BuildFile(files.file(0))
                               : nullptr;
  if (file == nullptr) throw std::logic_error("the built-in weapon.proto does not parse");
  Json guide;
  for (int n = 0; n < file->message_type_count(); ++n) {
    const Descriptor& type = *file->message_type(n);
    for (int f = 0; f < type.field_count(); ++f)
      guide[std::string(type.name())].push_back(guide_to(*type.field(f)));
  }
  return guide;
}

}  // namespace salvo
