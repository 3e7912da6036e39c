#include "service/recording/recording_writer.h"

#include <fcntl.h>

#include <csignal>

#include "service/engine/mesh_store.h"

namespace salvo {
namespace {

size_t queue_bytes_of(const RecordingWriter::Entry& entry) {
  return sizeof entry + entry.record.content.capacity();
}

/// The encoder moves on only if the whole record is written.
void append_record(OpenFile& file, RecordEncoder& encoder, RecordKind kind,
                   std::string_view content) {
  RecordEncoder next = encoder;
  file.write(encoder.size(), next.encode(kind, content));
  encoder = next;
}

/// Its thread takes no signal: neither one meant for the server, nor a file size limit's.
TaskQueue queue_without_signals() {
  struct BlockedSignals {
    BlockedSignals() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before;
  };
  const BlockedSignals inherited_by_new_threads;
  return TaskQueue(1);
}

}  // namespace

RecordingWriter::RecordingWriter(size_t max_waiting_bytes,
                                 std::function<void(const std::string&)> warn)
    : max_waiting_bytes_(max_waiting_bytes),
      warn_(std::move(warn)),
      queue_(queue_without_signals()) {}

bool RecordingWriter::offer(Entry entry) {
  const size_t bytes = queue_bytes_of(entry);
  const std::lock_guard lock(mutex_);
  if (waiting_bytes_ >= max_waiting_bytes_ && entry.record.kind != RecordKind::kEnd) return false;
  queue_.post([this, bytes, queued = std::move(entry)] {
    {
      const std::lock_guard started(mutex_);
      waiting_bytes_ -= bytes;
    }
    try {
      if (!queued.file->has_failed) write(queued);
    } catch (const std::exception& error) {
      give_up(*queued.file, error.what());
    }
  });
  waiting_bytes_ += bytes;
  return true;
}

void RecordingWriter::write(const Entry& entry) {
  RecordEncoder& encoder = entry.file->encoder;
  OpenFile file(entry.file->path, encoder.size() == 0 ? O_WRONLY | O_CREAT | O_EXCL : O_WRONLY,
                0600);
  for (const SharedMesh& mesh : entry.meshes)
    append_record(file, encoder, RecordKind::kMesh, message_of(mesh->data()).SerializeAsString());
  append_record(file, encoder, entry.record.kind, entry.record.content);
}

void RecordingWriter::give_up(RecordingFile& file, const std::string& cause) {
  file.has_failed = true;
  warn_(cause + "; the rest of this match is not recorded");
  try {
    // Truncating the partial record usually frees enough space for an end record.
    OpenFile truncated(file.path, O_WRONLY);
    truncated.cut(file.encoder.size());
    if (file.encoder.size() == 0) {
      std::filesystem::remove(file.path);
    } else {
      append_record(truncated, file.encoder, RecordKind::kEnd,
                    "the server could not write to its disk");
    }
  } catch (const std::exception&) {
    return;  // A missing end record also marks the file as incomplete.
  }
}

}  // namespace salvo
