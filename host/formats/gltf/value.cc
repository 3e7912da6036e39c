#include "host/formats/gltf/value.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace salvo::gltf {

void Value::fail(std::string_view cause) const {
  throw Error(fmt::format("{} {}", path_.empty() ? "the JSON" : path_, cause));
}

Value Value::operator[](std::string_view key) const {
  std::string path = fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key);
  if (!*this) return {nullptr, std::move(path)};
  if (!json_->is_object()) fail("must be an object");
  const auto member = json_->find(key);
  return {member == json_->end() || member->is_null() ? nullptr : &*member, std::move(path)};
}

size_t Value::size() const {
  if (!*this) return 0;
  if (!json_->is_array()) fail("must be an array");
  return json_->size();
}

Value Value::at(size_t index) const {
  return {index < size() ? &(*json_)[index] : nullptr, fmt::format("{}[{}]", path_, index)};
}

size_t Value::index_in(const Value& array) const {
  const uint64_t index = whole();
  if (index >= array.size()) {
    fail(fmt::format("is {}, but there is no {}[{}]", index, array.path_, index));
  }
  return index;
}

uint64_t Value::whole() const {
  if (!*this) fail("is missing");
  const double number = json_->is_number() ? json_->get<double>() : -1;
  if (number < 0 || number > UINT32_MAX || number != std::floor(number)) {
    fail(fmt::format("must be a whole number from 0 to {}", UINT32_MAX));
  }
  return static_cast<uint64_t>(number);
}

double Value::number_or(double absent) const {
  if (!*this) return absent;
  if (!json_->is_number()) fail("must be a number");
  return json_->get<double>();
}

void Value::read_numbers(std::span<double> numbers) const {
  if (!*this) return;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (size() != numbers.size() || !(*json_)[i].is_number()) {
      fail(fmt::format("must be {} numbers", numbers.size()));
    }
    numbers[i] = (*json_)[i].get<double>();
  }
}

std::string_view Value::text() const {
  if (!*this) return {};
  if (!json_->is_string()) fail("must be a string");
  return json_->get_ref<const std::string&>();
}

std::string Value::label() const { return *this && json_->is_string() ? std::string(text()) : ""; }

bool Value::flag() const {
  if (!*this) return false;
  if (!json_->is_boolean()) fail("must be true or false");
  return json_->get<bool>();
}

}  // namespace salvo::gltf
