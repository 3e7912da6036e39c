#include "tests/emulator/ptx/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>

#include "tests/emulator/output.h"

namespace salvo::emulator {
namespace {

// NVIDIA does not publish these layouts. They are those of CUDA 13.

struct FatbinWrapper {
  uint32_t magic, version;
  const char* fatbin;
};

struct FatbinHeader {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
};

struct FatbinEntry {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size, unused[2], architecture;
  uint64_t name, flags, reserved, size;
};

constexpr uint16_t kPtxEntry = 1;
constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;

template <class T>
T read_struct(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string entry_text(const FatbinEntry& entry, const char* payload) {
  if ((entry.flags & (kLz4Flag | kZstdFlag)) == 0) {
    return {payload, strnlen(payload, entry.padded_size)};
  }
  std::string text(entry.size, '\0');
  // Both give an error as a negative number.
  const size_t size =
      (entry.flags & kZstdFlag) != 0
          ? ZSTD_decompress(text.data(), text.size(), payload, entry.compressed_size)
          : LZ4_decompress_safe(payload, text.data(), static_cast<int>(entry.compressed_size),
                                static_cast<int>(text.size()));
  if (size > text.size()) fatal("cannot decompress the embedded PTX");
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::optional<std::string> extract_ptx(const void* wrapper) {
  const char* fatbin = read_struct<FatbinWrapper>(wrapper).fatbin;
  const auto header = read_struct<FatbinHeader>(fatbin);
  const char* at = fatbin + header.header_size;
  for (const char* end = at + header.size; at < end;) {
    const auto entry = read_struct<FatbinEntry>(at);
    const char* payload = at + entry.header_size;
    if (entry.kind == kPtxEntry && entry.architecture == 75) return entry_text(entry, payload);
    at = payload + entry.padded_size;
  }
  return std::nullopt;
}

}  // namespace salvo::emulator
