// The names of recordings, and when they are deleted.
#pragma once

#include <chrono>
#include <filesystem>
#include <set>

namespace salvo {

/// 0 is no limit.
struct Retention {
  size_t max_bytes = 0;                ///< Of all in the folder.
  std::chrono::nanoseconds max_age{};  ///< Since a file was last written.

  [[nodiscard]] bool has_limit() const { return max_bytes > 0 || max_age.count() > 0; }
};

/// TIME-RANDOM.salvo, or TIME-RANDOM-NAME.salvo with what a file's name can safely hold of a
/// match's.
[[nodiscard]] std::string recording_name(std::chrono::system_clock::time_point start,
                                         const std::string& match_name);

/// Deletes the oldest first, and only files with names such as those. Throws if the folder cannot
/// be listed.
void delete_old_recordings(const std::filesystem::path& folder, const Retention& retention,
                           const std::set<std::filesystem::path>& kept);

}  // namespace salvo
