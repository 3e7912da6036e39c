#include "service/recording/recording_writer.h"

#include <fcntl.h>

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
                                 std::function<void(const std::string&)> warn,
                                 std::filesystem::path folder, const Retention& retention)
    : max_waiting_bytes_(max_waiting_bytes),
      warn_(std::move(warn)),
      folder_(std::move(folder)),
      retention_(retention) {
  if (!retention.has_limit()) return;
  const auto post_deleting = [this] { (void)queue_.try_post([this] { delete_old(); }, 1024); };
  post_deleting();
  deleter_.emplace(std::chrono::minutes(1), post_deleting);
}

std::shared_ptr<RecordingFile> RecordingWriter::open(std::filesystem::path path) {
  auto file = std::make_shared<RecordingFile>(std::move(path));
  const std::lock_guard lock(mutex_);
  std::erase_if(open_files_, [](const auto& each) { return each.expired(); });
  open_files_.push_back(file);
  return file;
}

/// If open files alone pass the limit, the largest end, so that one match cannot fill the disk.
void RecordingWriter::delete_old() {
  bytes_since_deleting_ = 0;
  try {
    std::vector<std::shared_ptr<RecordingFile>> files;
    for (const std::lock_guard lock(mutex_); const auto& each : open_files_) {
      if (auto file = each.lock(); file && !file->has_failed) files.push_back(std::move(file));
    }
    std::ranges::sort(files, {}, [](const auto& file) { return file->encoder.size(); });
    std::set<std::filesystem::path> kept;
    size_t bytes = 0;
    for (const auto& file : files) {
      bytes += file->encoder.size();
      if (retention_.max_bytes == 0 || bytes <= retention_.max_bytes) {
        kept.insert(file->path);
      } else {
        file->has_failed = true;
        warn_(file->path.string() + ": it does not fit in the limit on recordings, and is deleted");
      }
    }
    delete_old_recordings(folder_, retention_, kept);
  } catch (const std::exception& error) {
    warn_(std::string("old recordings cannot be deleted: ") + error.what());
  }
}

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
    if (retention_.max_bytes > 0 && bytes_since_deleting_ > retention_.max_bytes / 16) delete_old();
  });
  waiting_bytes_ += bytes;
  return true;
}

void RecordingWriter::write(const Entry& entry) {
  RecordEncoder& encoder = entry.file->encoder;
  OpenFile file(entry.file->path, encoder.size() == 0 ? O_WRONLY | O_CREAT | O_EXCL : O_WRONLY,
                0600);
  const uint64_t size_before = encoder.size();
  for (const SharedMesh& mesh : entry.meshes)
    append_record(file, encoder, RecordKind::kMesh, message_of(mesh->data()).SerializeAsString());
  append_record(file, encoder, entry.record.kind, entry.record.content);
  bytes_since_deleting_ += encoder.size() - size_before;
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
