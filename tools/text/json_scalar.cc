#include "tools/text/json_scalar.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "host/formats/tokens.h"
#include "tools/text/suggestion.h"

namespace salvo {
namespace {

using google::protobuf::EnumValueDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

template <class Integer>
std::optional<Integer> parse_digits(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Also reads "3.0" and "1e3", by moving digits: a double would round a 64-bit seed.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  if (const std::optional<Integer> plain = parse_digits<Integer>(text)) return plain;
  const std::optional<double> rough = parse_real<double>(text);
  if (!rough || !std::isfinite(*rough)) return std::nullopt;

  const size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  std::string_view exponent = exponent_at < text.size() ? text.substr(exponent_at + 1) : "0";
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const std::optional<int16_t> power = parse_digits<int16_t>(exponent);
  if (!power) return std::nullopt;
  int64_t shift = *power;
  std::string digits(text.substr(0, exponent_at));
  if (digits.find_first_of("123456789") == std::string::npos) return 0;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    shift -= static_cast<int64_t>(digits.size() - point);
  }
  for (; shift < 0 && digits.ends_with('0'); ++shift) digits.pop_back();
  if (shift < 0) return std::nullopt;
  return parse_digits<Integer>(digits.append(shift, '0'));
}

/// Infinity must be asked for by name, not reached by overflow.
template <class Real>
std::optional<Real> parse_json_real(std::string_view text) {
  const std::optional<Real> value = parse_real<Real>(text);
  if (value && std::isinf(*value) && text.find_first_of("iI") == std::string_view::npos) {
    throw JsonMismatch(
        fmt::format("expected a number no larger than {}", std::numeric_limits<Real>::max()));
  }
  return value;
}

std::optional<bool> parse_bool(std::string_view text) {
  if (text != "true" && text != "false") return std::nullopt;
  return text == "true";
}

std::optional<std::string> parse_string(JsonScalar value, const FieldDescriptor& field) {
  if (value.kind != JsonScalar::Kind::kString) return std::nullopt;
  if (field.type() == FieldDescriptor::TYPE_BYTES) return decode_base64(value.text);
  return std::string(value.text);
}

std::optional<int> parse_enum(std::string_view text, const FieldDescriptor& field) {
  const google::protobuf::EnumDescriptor& type = *field.enum_type();
  const std::optional<int> number = parse_digits<int>(text);
  const EnumValueDescriptor* value =
      number ? type.FindValueByNumber(*number) : type.FindValueByName(std::string(text));
  if (value != nullptr) return value->number();
  throw JsonMismatch(
      fmt::format("{} has no such value; {}", type.name(), suggest_enum_value(text, type)));
}

template <class Integer>
std::string whole_number_range() {
  return fmt::format("a whole number from {} to {}", std::numeric_limits<Integer>::min(),
                     std::numeric_limits<Integer>::max());
}

}  // namespace

std::string expected_json(const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return whole_number_range<int32_t>();
    case FieldDescriptor::CPPTYPE_INT64:
      return whole_number_range<int64_t>();
    case FieldDescriptor::CPPTYPE_UINT32:
      return whole_number_range<uint32_t>();
    case FieldDescriptor::CPPTYPE_UINT64:
      return whole_number_range<uint64_t>();
    case FieldDescriptor::CPPTYPE_FLOAT:
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return "a number";
    case FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case FieldDescriptor::CPPTYPE_ENUM:
      return fmt::format("the name of a {}", field.enum_type()->name());
    case FieldDescriptor::CPPTYPE_STRING:
      return field.type() == FieldDescriptor::TYPE_BYTES ? "base64 in quotes" : "text in quotes";
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  return fmt::format("an object {{...}} with the fields of {}", field.message_type()->name());
}

void store_scalar(JsonScalar value, const FieldDescriptor& field, Message& message) {
  const auto store = [&]<class T>(std::optional<T> parsed,
                                  void (Reflection::*set)(Message*, const FieldDescriptor*, T)
                                      const,
                                  decltype(set) add) {
    if (!parsed) throw JsonMismatch("expected " + expected_json(field));
    (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field,
                                                                  std::move(*parsed));
  };
  const std::string_view text = value.text;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return store(parse_integer<int32_t>(text), &Reflection::SetInt32, &Reflection::AddInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return store(parse_integer<int64_t>(text), &Reflection::SetInt64, &Reflection::AddInt64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return store(parse_integer<uint32_t>(text), &Reflection::SetUInt32, &Reflection::AddUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(parse_integer<uint64_t>(text), &Reflection::SetUInt64, &Reflection::AddUInt64);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return store(parse_json_real<float>(text), &Reflection::SetFloat, &Reflection::AddFloat);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(parse_json_real<double>(text), &Reflection::SetDouble, &Reflection::AddDouble);
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(parse_bool(text), &Reflection::SetBool, &Reflection::AddBool);
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(parse_enum(text, field), &Reflection::SetEnumValue, &Reflection::AddEnumValue);
    case FieldDescriptor::CPPTYPE_STRING:
      return store(parse_string(value, field), &Reflection::SetString, &Reflection::AddString);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      throw JsonMismatch("expected " + expected_json(field));
  }
}

}  // namespace salvo
