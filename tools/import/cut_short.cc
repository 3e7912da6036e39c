#include "tools/import/cut_short.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include "host/formats/tokens.h"

namespace salvo {
namespace {

struct PlyProperty {
  size_t length_bytes;  ///< 0 unless it is a list.
  size_t value_bytes;
};

struct PlyElement {
  uint64_t count = 0;
  std::vector<PlyProperty> properties;
};

size_t bytes_of_ply_type(std::string_view type) {
  if (type.ends_with("char") || type.ends_with('8')) return 1;
  if (type.ends_with("short") || type.ends_with("16")) return 2;
  return type == "double" || type.ends_with("64") ? 8 : 4;
}

std::vector<PlyElement> read_ply_header(std::string_view header) {
  std::vector<PlyElement> elements;
  std::istringstream lines{std::string(header)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string keyword;
    std::string type;
    words >> keyword >> type;
    if (keyword == "element") words >> elements.emplace_back().count;
    if (keyword != "property" || elements.empty()) continue;
    std::string length_type;
    if (type == "list") words >> length_type >> type;
    elements.back().properties.push_back(
        {length_type.empty() ? 0 : bytes_of_ply_type(length_type), bytes_of_ply_type(type)});
  }
  return elements;
}

/// `skip` passes over one property's values, and is false if they are not all there.
template <class Skip>
bool has_all_values(const std::vector<PlyElement>& elements, Skip skip) {
  for (const auto& [count, properties] : elements) {
    for (uint64_t n = 0; n < count && !properties.empty(); ++n) {
      if (!std::ranges::all_of(properties, skip)) return false;
    }
  }
  return true;
}

bool has_all_text(const std::vector<PlyElement>& elements, std::string_view data) {
  std::istringstream words{std::string(data)};
  return has_all_values(elements, [&](const PlyProperty& property) {
    uint64_t length = 1;
    if (property.length_bytes > 0) words >> length;
    for (std::string word; length > 0 && words >> word;) --length;
    return !words.fail();
  });
}

bool has_all_bytes(const std::vector<PlyElement>& elements, std::string_view data,
                   bool is_big_endian) {
  return has_all_values(elements, [&](const PlyProperty& property) {
    if (data.size() < property.length_bytes) return false;
    uint64_t length = property.length_bytes > 0 ? 0 : 1;
    for (size_t n = 0; n < property.length_bytes; ++n) {
      const size_t place = is_big_endian ? n : property.length_bytes - 1 - n;
      length = length << 8U | static_cast<uint8_t>(data[place]);
    }
    data.remove_prefix(property.length_bytes);
    if (length > data.size() / property.value_bytes) return false;
    data.remove_prefix(length * property.value_bytes);
    return true;
  });
}

}  // namespace

bool is_cut_short(std::string_view bytes) {
  const std::string start = to_lower(bytes.substr(0, 5));
  // A binary STL may start with "solid" too, but it has a zero byte in its count.
  if (start == "solid" && bytes.find('\0') == bytes.npos)
    return bytes.find("endsolid", bytes.rfind("vertex") + 1) == bytes.npos;
  if (!start.starts_with("ply")) return false;
  const size_t header_end = bytes.find('\n', bytes.find("end_header"));
  if (header_end == bytes.npos) return bytes.find("end_header") == bytes.npos;
  const std::string_view header = bytes.substr(0, header_end);
  const std::string_view data = bytes.substr(header_end + 1);
  const std::vector<PlyElement> elements = read_ply_header(header);
  return header.find("format binary") == header.npos
             ? !has_all_text(elements, data)
             : !has_all_bytes(elements, data, header.find("format binary_big") != header.npos);
}

}  // namespace salvo
