#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>

#include "host/formats/text_file.h"

namespace salvo {

/// A regular file, with no buffer. All of its functions throw FileError.
class OpenFile {
 public:
  /// `flags` and `mode` are those of open(2).
  OpenFile(std::filesystem::path path, int flags, mode_t mode = 0);
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// As it was when the file was opened.
  [[nodiscard]] uint64_t size() const { return size_; }

  /// Fewer bytes only if the file ends first.
  [[nodiscard]] std::string read(uint64_t offset, uint64_t count) const;
  void write(uint64_t offset, std::string_view bytes);
  void cut(uint64_t size);
  void flush_to_disk();

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
  uint64_t size_ = 0;
};

/// Ends the name of a file that `replace_file` is writing, or that a crash left behind.
inline constexpr std::string_view kUnfinishedSuffix = ".unfinished";

/// Writes a file beside `path` and renames it, so that readers see the old bytes or all the new.
void replace_file(const std::filesystem::path& path, std::string_view bytes, mode_t mode);

/// Makes the folder and its parents. Only a folder that was not there yet gets `mode`.
void make_folder(const std::filesystem::path& folder, mode_t mode);

/// Sixteen hexadecimal digits, for a name that no other server will choose.
[[nodiscard]] std::string random_name();

}  // namespace salvo
