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

}  // namespace

RecordingWriter::RecordingWriter(size_t max_waiting_bytes,
                                 std::function<void(const std::string&)> warn)
    : max_waiting_bytes_(max_waiting_bytes), warn_(std::move(warn)) {
  // The thread takes no signal: not one meant for the server, nor a file size limit's.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_ = std::thread([this] { serve(); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

RecordingWriter::~RecordingWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

bool RecordingWriter::offer(Entry entry) {
  {
    const std::lock_guard lock(mutex_);
    if (waiting_bytes_ >= max_waiting_bytes_ && entry.record.kind != RecordKind::kEnd) return false;
    waiting_.push_back(std::move(entry));
    waiting_bytes_ += queue_bytes_of(waiting_.back());
  }
  has_work_.notify_one();
  return true;
}

void RecordingWriter::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    waiting_bytes_ -= queue_bytes_of(waiting_.front());
    const Entry entry = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      if (!entry.file->has_failed) write(entry);
    } catch (const std::exception& error) {
      give_up(*entry.file, error.what());
    }
  }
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
    // Taking back the half-written record mostly leaves room to say why.
    OpenFile stump(file.path, O_WRONLY);
    stump.cut(file.encoder.size());
    if (file.encoder.size() == 0) {
      std::filesystem::remove(file.path);
    } else {
      append_record(stump, file.encoder, RecordKind::kEnd,
                    "the server could not write to its disk");
    }
  } catch (const std::exception&) {
    return;  // A file with no end says that it is incomplete too.
  }
}

}  // namespace salvo
