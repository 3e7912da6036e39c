// The checksummed records that stored meshes and recordings are made of. docs/storage.md has the
// layout.
#pragma once

#include <optional>

#include "service/recording/open_file.h"

namespace salvo {

struct FileFormat {
  std::string_view magic;  ///< Eight bytes.
  uint32_t version;
  std::string_view noun;
};

inline constexpr FileFormat kMeshFormat{"SALVOMSH", 1, "stored mesh"};
inline constexpr FileFormat kRecordingFormat{"SALVOREC", 1, "recording"};

enum class RecordKind : uint32_t { kMesh = 1, kStart = 2, kTick = 3, kEnd = 4 };

struct Record {
  RecordKind kind;
  std::string content;
};

/// A corrupt file.
class DamagedFile : public FileError {
 public:
  using FileError::FileError;
};

template <class Number>
void append_number(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// False if the bytes are too few.
template <class Number>
[[nodiscard]] bool take_number(std::string_view& bytes, Number& number) {
  if (bytes.size() < sizeof number) return false;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  bytes.remove_prefix(sizeof number);
  return true;
}

/// Makes a file's bytes, a record at a time. A copy carries on from the same place.
class RecordEncoder {
 public:
  explicit RecordEncoder(const FileFormat& format) : format_(&format) {}

  /// The first record's bytes start with the file's header.
  [[nodiscard]] std::string encode(RecordKind kind, std::string_view content);
  /// The bytes encoded so far.
  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  const FileFormat* format_;
  uint64_t size_ = 0;
  uint32_t check_ = 0;
};

/// Between two records. Each checksum covers all before it, so a reader needs that too.
struct RecordPlace {
  uint64_t offset;
  uint32_t check;
};

class RecordReader {
 public:
  /// Throws FileError for a version that is too new, and DamagedFile for another kind of file.
  RecordReader(const std::filesystem::path& path, const FileFormat& format);

  /// Empty when no complete record is left. Throws DamagedFile.
  [[nodiscard]] std::optional<Record> next();

  [[nodiscard]] RecordPlace place() const { return {offset_, check_}; }
  /// To a place that another reader of this file has reached.
  void seek(RecordPlace place);

  [[nodiscard]] bool is_at_end() const { return offset_ == file_.size(); }
  [[nodiscard]] double fraction_read() const;

  /// Throws DamagedFile for the last record that `next` read.
  [[noreturn]] void report_damage(std::string_view problem) const;

 private:
  /// The next `count` bytes, if the file has them and their checksum.
  [[nodiscard]] std::optional<std::string> read_checked(uint64_t count);
  [[nodiscard]] bool is_blank_from(uint64_t offset) const;

  OpenFile file_;
  uint64_t offset_ = 0;
  uint64_t record_offset_ = 0;
  uint32_t check_ = 0;
};

}  // namespace salvo
