#include "tools/verify/difference.h"

#include <fmt/format.h>
#include <google/protobuf/text_format.h>

namespace salvo {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

/// `index` is -1 for a field that is not repeated.
const Message& nested_at(const Message& message, const FieldDescriptor* field, int index) {
  return index < 0 ? message.GetReflection()->GetMessage(message, field)
                   : message.GetReflection()->GetRepeatedMessage(message, field, index);
}

/// Text tells any two floats apart, 0 and -0 too.
std::string text_at(const Message& message, const FieldDescriptor* field, int index) {
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(message, field, index, &text);
  return text;
}

std::optional<std::string> difference_in(const Message& got, const Message& expected,
                                         const FieldDescriptor* field, int index) {
  const std::string name =
      index < 0 ? std::string(field->name()) : fmt::format("{}[{}]", field->name(), index);
  if (field->message_type() != nullptr) {
    const auto inner =
        first_difference(nested_at(got, field, index), nested_at(expected, field, index));
    return inner ? std::optional(name + "." + *inner) : std::nullopt;
  }
  const std::string ours = text_at(got, field, index);
  const std::string theirs = text_at(expected, field, index);
  return ours != theirs ? std::optional(fmt::format("{} is {}, not {}", name, ours, theirs))
                        : std::nullopt;
}

std::optional<std::string> difference_in(const Message& got, const Message& expected,
                                         const FieldDescriptor* field) {
  const google::protobuf::Reflection& reflection = *got.GetReflection();
  if (!field->is_repeated()) {
    if (auto difference = difference_in(got, expected, field, -1)) return difference;
    const bool is_set = reflection.HasField(got, field);
    if (is_set == reflection.HasField(expected, field)) return std::nullopt;
    return std::string(field->name()) + (is_set ? " is set, and should not be" : " is missing");
  }
  const int ours = reflection.FieldSize(got, field);
  const int theirs = reflection.FieldSize(expected, field);
  for (int index = 0; index < std::min(ours, theirs); ++index) {
    if (auto difference = difference_in(got, expected, field, index)) return difference;
  }
  if (ours == theirs) return std::nullopt;
  return fmt::format("{} has {} entries, not {}", field->name(), ours, theirs);
}

}  // namespace

std::optional<std::string> first_difference(const Message& got, const Message& expected) {
  if (got.SerializeAsString() == expected.SerializeAsString()) return std::nullopt;
  const google::protobuf::Descriptor& type = *got.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (auto difference = difference_in(got, expected, type.field(i))) return difference;
  }
  return "(a field that this version does not know, or a NaN's bits) differs";
}

}  // namespace salvo
