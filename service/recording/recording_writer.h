#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "host/scene/mesh.h"
#include "host/threads/repeater.h"
#include "service/recording/record_file.h"
#include "service/recording/retention.h"

namespace salvo {

/// One match's file. It is open only while it is written to, so recordings use up no descriptors.
struct RecordingFile {
  explicit RecordingFile(std::filesystem::path file_path) : path(std::move(file_path)) {}

  const std::filesystem::path path;
  RecordEncoder encoder{kRecordingFormat};  ///< For the writer's thread alone.
  std::atomic<bool> has_failed = false;
};

/// Writes the records of all matches on one thread, so that no match waits for a disk. The
/// destructor writes all that is queued.
class RecordingWriter {
 public:
  struct Entry {
    std::shared_ptr<RecordingFile> file;
    std::vector<SharedMesh> meshes;  ///< To go before the record.
    Record record;
  };

  RecordingWriter(size_t max_waiting_bytes, std::function<void(const std::string&)> warn,
                  std::filesystem::path folder, const Retention& retention);

  /// Nothing deletes the file while anyone holds it.
  [[nodiscard]] std::shared_ptr<RecordingFile> open(std::filesystem::path path);

  /// False if the queue is full. The end of a match is always taken.
  [[nodiscard]] bool offer(Entry entry);

  void warn(const std::string& text) const { warn_(text); }

 private:
  void write(const Entry& entry);
  void delete_old();
  void give_up(RecordingFile& file, const std::string& cause);

  const size_t max_waiting_bytes_;
  const std::function<void(const std::string&)> warn_;
  const std::filesystem::path folder_;
  const Retention retention_;
  size_t bytes_since_deleting_ = 0;  ///< For the writer's thread alone.
  std::mutex mutex_;
  size_t waiting_bytes_ = 0;
  std::vector<std::weak_ptr<RecordingFile>> open_files_;
  // Last, because their tasks use the other members.
  TaskQueue queue_{1, Priority::kBackground};
  std::optional<Repeater> deleter_;
};

}  // namespace salvo
