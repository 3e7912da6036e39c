#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace salvo::gltf {

/// What is wrong with a part of a glTF file. `read_scene` adds the file's name.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A place in a glTF file's JSON, which may be absent. Each read checks the type, and throws an
/// Error that names the place.
class Value {
 public:
  Value(const nlohmann::json* json, std::string path) : json_(json), path_(std::move(path)) {}

  explicit operator bool() const { return json_ != nullptr; }
  [[noreturn]] void fail(std::string_view cause) const;

  [[nodiscard]] Value operator[](std::string_view key) const;
  [[nodiscard]] Value extension(std::string_view name) const { return (*this)["extensions"][name]; }

  /// Of an array; 0 if it is absent.
  [[nodiscard]] size_t size() const;
  [[nodiscard]] Value at(size_t index) const;
  /// This number, checked as an index into `array`.
  [[nodiscard]] size_t index_in(const Value& array) const;

  /// Below 2^32, so that the product of two, plus a third, fits the type.
  [[nodiscard]] uint64_t whole() const;
  [[nodiscard]] uint64_t whole_or(uint64_t absent) const { return *this ? whole() : absent; }
  [[nodiscard]] double number_or(double absent) const;
  /// Leaves `numbers` as they are if absent.
  void read_numbers(std::span<double> numbers) const;
  /// Empty if absent.
  [[nodiscard]] std::string_view text() const;
  /// Empty if it is not a string: a bad label must not refuse a file.
  [[nodiscard]] std::string label() const;
  /// False if absent.
  [[nodiscard]] bool flag() const;

 private:
  const nlohmann::json* json_;
  std::string path_;
};

}  // namespace salvo::gltf
