#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "host/scene/mesh.h"
#include "host/threads/task_queue.h"
#include "service/recording/record_file.h"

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

  RecordingWriter(size_t max_waiting_bytes, std::function<void(const std::string&)> warn);

  /// False if the queue is full. The end of a match is always taken.
  [[nodiscard]] bool offer(Entry entry);

  void warn(const std::string& text) const { warn_(text); }

 private:
  void write(const Entry& entry);
  void give_up(RecordingFile& file, const std::string& cause);

  const size_t max_waiting_bytes_;
  const std::function<void(const std::string&)> warn_;
  std::mutex mutex_;
  size_t waiting_bytes_ = 0;
  TaskQueue queue_;  ///< Last, because its tasks use the other members.
};

}  // namespace salvo
