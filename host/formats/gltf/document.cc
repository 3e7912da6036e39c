#include "host/formats/gltf/document.h"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "host/formats/gltf/accessor.h"
#include "host/formats/gltf/compression.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo::gltf {
namespace {

constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 32U;

std::string decode_percents(std::string_view uri) {
  std::string name;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t code = 0;
    const char* digits = uri.data() + i + 1;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    name += is_escape ? static_cast<char>(code) : uri[i];
    if (is_escape) i += 2;
  }
  return name;
}

nlohmann::json parse_json(const std::string& text, std::string_view file_name) {
  try {
    return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true,
                                 /*ignore_comments=*/true);
  } catch (const nlohmann::json::parse_error& error) {
    throw FileError(file_name, line_at(text, error.byte - 1),
                    error.byte > text.size() ? "the JSON is cut short" : "this is not valid JSON");
  } catch (const nlohmann::json::out_of_range&) {
    throw FileError(file_name, "a number in the JSON is too large");
  }
}

}  // namespace

Document::Document(const std::filesystem::path& path)
    : folder_(path.parent_path()), file_bytes_(read_bytes(path)) {
  const std::string file_name = display_name(path);
  if (file_bytes_.empty()) throw FileError(file_name, "the file is empty");
  if (file_bytes_.starts_with("version https://git-lfs")) {
    throw FileError(file_name, "this is a Git LFS pointer; fetch the level with git lfs pull");
  }
  std::string json_bytes =
      file_bytes_.starts_with("glTF") ? std::string(split_glb(file_name)) : std::move(file_bytes_);
  json_ = std::make_unique<nlohmann::json>(parse_json(
      decode_text(std::move(json_bytes), file_name, LegacyText::kReadAsWindows1252), file_name));
}

Document::~Document() = default;

std::string_view Document::split_glb(std::string_view file_name) {
  constexpr size_t kFileHeaderBytes = 12;
  constexpr size_t kChunkHeaderBytes = 8;
  std::string_view rest = file_bytes_;
  if (rest.size() < kFileHeaderBytes) throw FileError(file_name, "the file is cut short");
  if (const auto version = load<uint32_t>(&rest[4]); version != 2) {
    throw FileError(file_name, fmt::format("this is GLB version {}; only 2 is read", version));
  }
  const size_t length = std::max<size_t>(load<uint32_t>(&rest[8]), kFileHeaderBytes);
  if (length > rest.size()) {
    throw FileError(file_name, fmt::format("the file is cut short: it has {} of its {} bytes",
                                           rest.size(), length));
  }
  rest = rest.substr(kFileHeaderBytes, length - kFileHeaderBytes);
  std::optional<std::string_view> json;
  while (rest.size() >= kChunkHeaderBytes) {
    const size_t chunk_bytes = load<uint32_t>(&rest.front());
    const std::string_view type = rest.substr(4, 4);
    const std::string_view chunk = rest.substr(kChunkHeaderBytes, chunk_bytes);
    if (chunk.size() < chunk_bytes) throw FileError(file_name, "a chunk runs past the file's end");
    if (type == "JSON" && !json) json = chunk;
    if (type.starts_with("BIN") && !binary_chunk_) binary_chunk_ = chunk;
    rest.remove_prefix(kChunkHeaderBytes + chunk_bytes);
  }
  if (!json) throw FileError(file_name, "the file has no JSON chunk");
  // Some exporters pad with zeros where spaces are due.
  return json->substr(0, json->find_last_not_of('\0') + 1);
}

Value Document::operator[](std::string_view key) const { return Value(json_.get(), "")[key]; }

Value Document::follow(const Value& index, std::string_view array) const {
  const Value elements = (*this)[array];
  return elements.at(index.index_in(elements));
}

void Document::count_unpacked(uint64_t bytes, const Value& source) {
  if (bytes > kMaxUnpackedBytes - unpacked_bytes_) {
    source.fail("makes the file unpack to more than 4 GiB");
  }
  unpacked_bytes_ += bytes;
}

std::optional<std::filesystem::path> Document::find_file(std::string_view uri) const {
  // Exporters forget to escape names, and on Windows they write backslashes.
  for (std::string name : {decode_percents(uri), std::string(uri)}) {
    std::replace(name.begin(), name.end(), '\\', '/');
    std::filesystem::path path = (folder_.empty() ? "." : folder_) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return path;
  }
  return std::nullopt;
}

std::string Document::load_uri(const Value& uri) const {
  const std::string_view text = uri.text();
  if (text.starts_with("data:")) {
    constexpr std::string_view kMarker = ";base64,";
    const size_t marker = text.find(kMarker);
    std::optional<std::string> bytes;
    if (marker != text.npos) bytes = decode_base64(text.substr(marker + kMarker.size()));
    if (!bytes) uri.fail("is not valid base64");
    return std::move(*bytes);
  }
  const std::optional<std::filesystem::path> path = find_file(text);
  if (!path) uri.fail(fmt::format("names {}, and there is no such file", excerpt(text)));
  try {
    return read_bytes(*path);
  } catch (const FileError& error) {
    uri.fail(fmt::format("names {}", error.what()));
  }
}

std::string_view Document::buffer_bytes(const Value& index) {
  const Value buffer = follow(index, "buffers");
  const Value uri = buffer["uri"];
  std::string_view bytes;
  if (uri) {
    const auto [entry, is_new] = buffers_.try_emplace(index.whole());
    if (is_new) {
      entry->second = load_uri(uri);
      count_unpacked(entry->second.size(), buffer);
    }
    bytes = entry->second;
  } else if (index.whole() == 0 && binary_chunk_) {
    bytes = *binary_chunk_;
  } else {
    buffer.fail("has no uri and is not a GLB's binary chunk");
  }
  const uint64_t length = buffer["byteLength"].whole();
  if (length > bytes.size()) {
    buffer.fail(fmt::format("is cut short: {} has {} of its {} bytes",
                            uri ? excerpt(uri.text()) : "the binary chunk", bytes.size(), length));
  }
  return bytes.substr(0, length);
}

std::string_view Document::slice(const Value& view) {
  return checked_range(buffer_bytes(view["buffer"]), view["byteOffset"].whole_or(0),
                       view["byteLength"].whole(), view);
}

std::string_view Document::view_bytes(const Value& index) {
  const Value view = follow(index, "bufferViews");
  Value meshopt = view.extension("EXT_meshopt_compression");
  if (!meshopt) meshopt = view.extension("KHR_meshopt_compression");
  if (!meshopt) return slice(view);

  // An uncompressed fallback serves even where the codec is newer than our decoder.
  const std::string_view fallback = follow(view["buffer"], "buffers")["uri"].text();
  if (!fallback.empty() && find_file(fallback)) return slice(view);
  const auto [entry, is_new] = decoded_views_.try_emplace(index.whole());
  if (is_new) {
    count_unpacked(meshopt["count"].whole() * meshopt["byteStride"].whole(), meshopt);
    entry->second = decode_meshopt(slice(meshopt), meshopt);
  }
  return entry->second;
}

std::string_view checked_range(std::string_view bytes, uint64_t offset, uint64_t length,
                               const Value& source) {
  if (offset > bytes.size() || length > bytes.size() - offset) {
    source.fail(fmt::format("needs {} bytes from offset {}, but its data has {} in all", length,
                            offset, bytes.size()));
  }
  return bytes.substr(offset, length);
}

}  // namespace salvo::gltf
