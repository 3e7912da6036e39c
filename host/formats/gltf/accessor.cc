#include "host/formats/gltf/accessor.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace salvo::gltf {
namespace {

template <class Number>
Component component_of() {
  return {.bytes = sizeof(Number),
          .read = [](const char* bytes) { return static_cast<double>(load<Number>(bytes)); },
          .can_index = std::is_unsigned_v<Number>,
          .largest = std::is_integral_v<Number> ? std::numeric_limits<Number>::max() : 0.0};
}

}  // namespace

Component Component::from(const Value& component_type) {
  switch (component_type.whole()) {
    case 5120:
      return component_of<int8_t>();
    case 5121:
      return component_of<uint8_t>();
    case 5122:
      return component_of<int16_t>();
    case 5123:
      return component_of<uint16_t>();
    case 5125:
      return component_of<uint32_t>();
    case 5126:
      return component_of<float>();
    default:
      component_type.fail("is not one of glTF's component types");
  }
}

double Component::normalize(double number) const {
  return largest == 0 ? number : std::max(number / largest, -1.0);
}

Accessor::Accessor(Document& document, const Value& index, size_t width) : width_(width) {
  const Value accessor = document.follow(index, "accessors");
  const std::string type = width == 1    ? "SCALAR"
                           : width == 16 ? "MAT4"
                                         : fmt::format("VEC{}", width);
  if (accessor["type"].text() != type) index.fail("must name an accessor of type " + type);
  count_ = accessor["count"].whole();
  component_ = Component::from(accessor["componentType"]);
  normalized_ = accessor["normalized"].flag();

  if (const Value view = accessor["bufferView"]; view && count_ > 0) {
    const uint64_t element_bytes = width * component_.bytes;
    const Value stride = document.follow(view, "bufferViews")["byteStride"];
    stride_ = stride.whole_or(0) == 0 ? element_bytes : stride.whole();
    if (stride_ < element_bytes) stride.fail("is smaller than an element");
    dense_ = checked_range(document.view_bytes(view), accessor["byteOffset"].whole_or(0),
                           (count_ - 1) * stride_ + element_bytes, accessor);
  }
  if (const Value sparse = accessor["sparse"]) read_sparse(document, sparse);
}

void Accessor::read_sparse(Document& document, const Value& sparse) {
  const uint64_t count = sparse["count"].whole();
  const auto bytes_of = [&](const Value& part, uint64_t element_bytes) {
    document.count_unpacked(count * element_bytes, part);
    return checked_range(document.view_bytes(part["bufferView"]), part["byteOffset"].whole_or(0),
                         count * element_bytes, part);
  };
  sparse_values_ = bytes_of(sparse["values"], width_ * component_.bytes);

  const Value indices = sparse["indices"];
  const Component index_type = Component::from(indices["componentType"]);
  if (!index_type.can_index) indices.fail("must be unsigned integers");
  const std::string_view index_bytes = bytes_of(indices, index_type.bytes);
  for (uint64_t i = 0; i < count; ++i) {
    const auto element = static_cast<uint32_t>(index_type.read(&index_bytes[i * index_type.bytes]));
    if (element >= count_ || (i > 0 && element <= sparse_elements_.back())) {
      indices.fail("must increase and stay below the accessor's count");
    }
    sparse_elements_.push_back(element);
  }
}

void Accessor::read(uint64_t element, std::span<double> numbers) const {
  const char* bytes = dense_.empty() ? nullptr : &dense_[element * stride_];
  const auto sparse = std::lower_bound(sparse_elements_.begin(), sparse_elements_.end(), element);
  if (sparse != sparse_elements_.end() && *sparse == element) {
    bytes = &sparse_values_[(sparse - sparse_elements_.begin()) * width_ * component_.bytes];
  }
  for (size_t i = 0; bytes != nullptr && i < width_; ++i) {
    const double number = component_.read(bytes + i * component_.bytes);
    numbers[i] = normalized_ ? component_.normalize(number) : number;
  }
}

std::array<double, 4> Accessor::operator[](uint64_t element) const {
  std::array<double, 4> numbers{};
  read(element, std::span(numbers).first(width_));
  return numbers;
}

}  // namespace salvo::gltf
