#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "host/formats/gltf/value.h"

namespace salvo::gltf {

/// A glTF or GLB file's JSON and bytes. Buffers load on first use, so those that hold only
/// textures or animations may be missing.
class Document {
 public:
  explicit Document(const std::filesystem::path& path);
  ~Document();

  /// A member of the top-level object.
  [[nodiscard]] Value operator[](std::string_view key) const;
  /// The element of a top-level array that `index` names.
  [[nodiscard]] Value follow(const Value& index, std::string_view array) const;
  /// The bytes of the buffer view that `index` names, decompressed. They live as long as this.
  [[nodiscard]] std::string_view view_bytes(const Value& index);
  /// Counts bytes that are about to be unpacked against the file's limit. A small file can name
  /// the same bytes many times over.
  void count_unpacked(uint64_t bytes, const Value& source);
  /// Counts one more look at a part of the JSON that many nodes may share.
  void count_visit(const Value& source) { count_unpacked(256, source); }

 private:
  [[nodiscard]] std::string_view split_glb(std::string_view file_name);
  [[nodiscard]] std::optional<std::filesystem::path> find_file(std::string_view uri) const;
  [[nodiscard]] std::string load_uri(const Value& uri) const;
  [[nodiscard]] std::string_view buffer_bytes(const Value& index);
  [[nodiscard]] std::string_view slice(const Value& view);

  std::filesystem::path folder_;
  std::string file_bytes_;
  std::optional<std::string_view> binary_chunk_;
  std::unique_ptr<nlohmann::json> json_;
  std::map<size_t, std::string> buffers_;
  std::map<size_t, std::string> decoded_views_;
  uint64_t unpacked_bytes_ = 0;
};

/// `length` bytes from `offset`, or an Error that blames `source`.
[[nodiscard]] std::string_view checked_range(std::string_view bytes, uint64_t offset,
                                             uint64_t length, const Value& source);

}  // namespace salvo::gltf
