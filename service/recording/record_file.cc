#include "service/recording/record_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

#include <bit>

namespace salvo {
namespace {

static_assert(std::endian::native == std::endian::little, "files hold little-endian numbers");

constexpr size_t kFileHeaderBytes = 12;
constexpr size_t kRecordHeaderBytes = 12;
constexpr size_t kCheckBytes = 4;

uint32_t extend_check(uint32_t check, std::string_view bytes) {
  if (bytes.empty()) return check;  // Given a null pointer, zlib returns the initial checksum.
  return static_cast<uint32_t>(
      crc32_z(check, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::string RecordEncoder::encode(RecordKind kind, std::string_view content) {
  std::string bytes;
  bytes.reserve(kFileHeaderBytes + kRecordHeaderBytes + content.size() + 2 * kCheckBytes);
  if (size_ == 0) {
    bytes += format_->magic;
    append_number(format_->version, bytes);
  }
  append_number(kind, bytes);
  append_number(uint64_t{content.size()}, bytes);
  // The length has its own checksum, so that a corrupt one is not mistaken for truncation.
  check_ = extend_check(check_, bytes);
  append_number(check_, bytes);
  bytes += content;
  check_ = extend_check(check_, content);
  append_number(check_, bytes);
  size_ += bytes.size();
  return bytes;
}

RecordReader::RecordReader(const std::filesystem::path& path, const FileFormat& format)
    : file_(path, O_RDONLY), offset_(kFileHeaderBytes) {
  const std::string header = file_.read(0, kFileHeaderBytes);
  if (header.empty()) throw DamagedFile(path.string(), "the file is empty");
  std::string_view rest =
      std::string_view(header).substr(std::min(header.size(), format.magic.size()));
  uint32_t version = 0;
  if (!header.starts_with(format.magic) || !take_number(rest, version) || version == 0)
    throw DamagedFile(path.string(), fmt::format("this is not a Salvo {}", format.noun));
  if (version > format.version) {
    throw FileError(path.string(),
                    fmt::format("this {} has format version {}, and this Salvo reads up to {}",
                                format.noun, version, format.version));
  }
  check_ = extend_check(0, header);
}

void RecordReader::seek(RecordPlace place) {
  if (place.offset > file_.size())
    throw DamagedFile(file_.path().string(), "the file has become shorter");
  offset_ = place.offset;
  check_ = place.check;
}

std::optional<Record> RecordReader::next() {
  record_offset_ = offset_;
  const std::optional<std::string> header = read_checked(kRecordHeaderBytes);
  if (!header) return std::nullopt;
  std::string_view rest = *header;
  RecordKind kind{};
  uint64_t length = 0;
  if (!take_number(rest, kind) || !take_number(rest, length)) return std::nullopt;
  std::optional<std::string> content = read_checked(length);
  if (!content) return std::nullopt;
  return Record{kind, std::move(*content)};
}

std::optional<std::string> RecordReader::read_checked(uint64_t count) {
  const uint64_t left = file_.size() - offset_;
  if (count > left || left - count < kCheckBytes) return std::nullopt;
  std::string bytes = file_.read(offset_, count + kCheckBytes);
  std::string_view tail = std::string_view(bytes).substr(std::min<size_t>(count, bytes.size()));
  uint32_t written_check = 0;
  if (!take_number(tail, written_check)) return std::nullopt;
  bytes.resize(count);
  const uint32_t check = extend_check(check_, bytes);
  const uint64_t end = offset_ + count + kCheckBytes;
  if (check != written_check) {
    if (is_blank_from(end - 1)) return std::nullopt;
    report_damage("fails its checksum");
  }
  check_ = check;
  offset_ = end;
  return bytes;
}

/// After a power cut, a file may have its length but zeros for its last blocks.
bool RecordReader::is_blank_from(uint64_t offset) const {
  constexpr uint64_t kLeastBlankBytes = 16;
  constexpr uint64_t kBlockBytes = 65536;
  if (file_.size() - offset < kLeastBlankBytes) return false;
  for (; offset < file_.size(); offset += kBlockBytes) {
    if (file_.read(offset, kBlockBytes).find_first_not_of('\0') != std::string::npos) return false;
  }
  return true;
}

double RecordReader::fraction_read() const {
  return static_cast<double>(offset_) / static_cast<double>(file_.size());
}

void RecordReader::report_damage(std::string_view problem) const {
  throw DamagedFile(
      file_.path().string(),
      fmt::format("the file is damaged: the record at byte {} {}", record_offset_, problem));
}

}  // namespace salvo
