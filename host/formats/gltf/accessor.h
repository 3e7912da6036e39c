#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "host/formats/gltf/document.h"

namespace salvo::gltf {

/// Reads a little-endian number at any alignment.
template <class Number>
[[nodiscard]] Number load(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

/// How one number is stored.
struct Component {
  uint64_t bytes = 0;
  double (*read)(const char*) = nullptr;
  bool can_index = false;
  double largest = 0;  ///< The integer that stands for 1 where numbers are normalized.

  [[nodiscard]] static Component from(const Value& component_type);
  /// A normalized integer's meaning, from -1 to 1.
  [[nodiscard]] double normalize(double number) const;
};

/// An array of scalars, vectors or matrices, read in place. The constructor checks every offset.
class Accessor {
 public:
  /// Elements must have `width` numbers: 1, 3, 4, or 16 for a matrix.
  Accessor(Document& document, const Value& index, size_t width);

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] bool holds_indices() const { return component_.can_index && !normalized_; }
  /// Needs `element < count()`, and `numbers` of the elements' width, all zero.
  void read(uint64_t element, std::span<double> numbers) const;
  /// The same, for a scalar or a vector.
  [[nodiscard]] std::array<double, 4> operator[](uint64_t element) const;

 private:
  void read_sparse(Document& document, const Value& sparse);

  size_t width_;
  uint64_t count_ = 0;
  Component component_;
  bool normalized_ = false;
  uint64_t stride_ = 0;
  std::string_view dense_;  ///< Empty where elements start as zeros.
  std::vector<uint32_t> sparse_elements_;
  std::string_view sparse_values_;
};

}  // namespace salvo::gltf
