#include "service/recording/retention.h"

#include <fmt/chrono.h>
#include <fnmatch.h>

#include <algorithm>
#include <vector>

#include "service/recording/open_file.h"

namespace salvo {
namespace {

constexpr size_t kMostNameLetters = 64;
constexpr const char* kRecordingPattern = "[0-9]???????T??????Z-????????????????*.salvo";

}  // namespace

std::string recording_name(std::chrono::system_clock::time_point start,
                           const std::string& match_name) {
  std::string name = match_name.substr(0, kMostNameLetters);
  const auto is_unsafe = [](unsigned char letter) {
    return letter >= 128 || (std::isalnum(letter) == 0 && letter != '-');
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  return fmt::format("{:%Y%m%dT%H%M%SZ}-{}{}{}.salvo",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(start)), random_name(),
                     name.empty() ? "" : "-", name);
}

void delete_old_recordings(const std::filesystem::path& folder, const Retention& retention,
                           const std::set<std::filesystem::path>& kept) {
  namespace fs = std::filesystem;
  struct Found {
    fs::file_time_type written;
    size_t bytes;
    fs::path path;
  };
  std::vector<Found> files;
  size_t bytes = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (fnmatch(kRecordingPattern, entry.path().filename().c_str(), 0) != 0) continue;
    const Found file{entry.last_write_time(error), entry.file_size(error), entry.path()};
    if (error) continue;  // Another server has just deleted it.
    bytes += file.bytes;
    if (!kept.contains(file.path)) files.push_back(file);
  }
  std::ranges::sort(files, {}, &Found::written);
  const fs::file_time_type now = fs::file_time_type::clock::now();
  for (const Found& file : files) {
    const bool is_too_old = retention.max_age.count() > 0 && now - file.written > retention.max_age;
    if (!is_too_old && (retention.max_bytes == 0 || bytes <= retention.max_bytes)) return;
    if (fs::remove(file.path, error)) bytes -= file.bytes;
  }
}

}  // namespace salvo
