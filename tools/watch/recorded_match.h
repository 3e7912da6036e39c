// One match, from the files of all its streams. Memory holds its shots and some bookmarks, and all
// else is read again when it is wanted.
#pragma once

#include "tools/watch/shot_log.h"

namespace salvo {

class ShotLogger;

/// Once it is made, any number of threads may use it. All of its functions throw FileError.
class RecordedMatch {
 public:
  struct File {
    std::filesystem::path path;
    RecordingStart start;
    std::string match_name;
    double from_time = HUGE_VAL;  ///< Of its first and last snapshots.
    double to_time = -HUGE_VAL;
    std::vector<Bookmark> bookmarks;
  };

  /// The files may come in any order. One that is damaged is read up to the damage.
  RecordedMatch(const std::vector<std::string>& paths, Backend& backend,
                const std::function<void(double fraction_done)>& show_progress = nullptr);

  [[nodiscard]] const std::vector<File>& files() const { return files_; }
  [[nodiscard]] const ShotLog& log() const { return log_; }
  /// What is wrong with the files, for people.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] bool is_damaged() const { return is_damaged_; }

  /// At the last bookmark that has no later snapshot than `time`, and is not past `offset`.
  [[nodiscard]] std::unique_ptr<Playhead> playhead_before(uint32_t file, double time,
                                                          uint64_t offset = UINT64_MAX) const;

  /// Fired again, alone.
  [[nodiscard]] RecordedShot replay(const LoggedShot& shot) const;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Backend& backend() const { return backend_; }

 private:
  void read_file(uint32_t index, ShotLogger& logger,
                 const std::function<void(double)>& show_progress);
  void add_bookmark(File& file, Bookmark bookmark);

  Backend& backend_;
  const Limits limits_ = highest_limits();
  MeshStore meshes_;
  Context context_{limits_, meshes_};
  std::vector<File> files_;
  ShotLog log_;
  std::vector<std::string> notes_;
  bool is_damaged_ = false;
  size_t bookmark_bytes_ = 0;
  uint64_t bookmark_spacing_bytes_;
};

}  // namespace salvo
