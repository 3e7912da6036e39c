#include "service/recording/open_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

namespace salvo {
namespace {

/// A system call on a file failed.
struct FileCallError : FileError {
  FileCallError(const std::filesystem::path& path, const char* action, std::error_code cause)
      : FileError(path.string(), fmt::format("cannot be {}: {}", action, cause.message())),
        code(cause) {}

  std::error_code code;
};

}  // namespace

OpenFile::OpenFile(std::filesystem::path path, int flags, mode_t mode)
    // Without O_NONBLOCK, a named pipe would never finish opening.
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode)) {
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "created" : "opened");
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    throw FileError(path_.string(), "this is not a regular file");
  }
  size_ = status.st_size;
}

OpenFile::~OpenFile() { close(descriptor_); }

std::string OpenFile::read(uint64_t offset, uint64_t count) const {
  std::string bytes(offset < size_ ? std::min(count, size_ - offset) : 0, '\0');
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t more =
        pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (more == 0) break;
    if (more < 0 && errno != EINTR) fail("read");
    done += std::max<ssize_t>(more, 0);
  }
  bytes.resize(done);
  return bytes;
}

void OpenFile::write(uint64_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t more =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (more < 0 && errno != EINTR) fail("written");
    done += std::max<ssize_t>(more, 0);
  }
}

void OpenFile::cut(uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("written");
}

void OpenFile::flush_to_disk() {
  if (fdatasync(descriptor_) != 0) fail("written");
}

void OpenFile::fail(const char* action) const {
  const std::error_code cause(errno, std::generic_category());
  throw FileCallError(path_, action, cause);
}

void replace_file(const std::filesystem::path& path, std::string_view bytes, mode_t mode) {
  const std::filesystem::path draft =
      fmt::format("{}.{}{}", path.string(), random_name(), kUnfinishedSuffix);
  std::error_code error;
  try {
    OpenFile file(draft, O_WRONLY | O_CREAT | O_EXCL, mode);
    file.write(0, bytes);
    file.flush_to_disk();
    std::filesystem::rename(draft, path, error);
  } catch (const FileCallError& failure) {
    error = failure.code;
  }
  if (!error) return;
  (void)unlink(draft.c_str());
  throw FileCallError(path, "written", error);
}

void make_folder(const std::filesystem::path& folder, mode_t mode) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error))
    std::filesystem::permissions(folder, static_cast<std::filesystem::perms>(mode), error);
  if (error) throw FileError(folder.string(), "cannot be made a folder: " + error.message());
}

std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace salvo
