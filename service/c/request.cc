#include "service/c/request.h"

#include <fmt/format.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <climits>

#include "service/engine/request_error.h"

namespace salvo {
namespace {

using google::protobuf::Arena;

/// An empty shot is two bytes on the wire and two hundred once parsed. The server counts such
/// messages first, by descriptors that the lite runtime lacks; this stream instead hands the parser
/// a piece at a time, and ends when the arena has grown too large.
class WatchedBytes final : public google::protobuf::io::ZeroCopyInputStream {
 public:
  WatchedBytes(const void* bytes, int size, const Arena& arena, size_t max_arena_bytes)
      : pieces_(bytes, size, kPieceBytes), arena_(arena), max_arena_bytes_(max_arena_bytes) {}

  [[nodiscard]] bool is_over_limit() const { return arena_.SpaceAllocated() > max_arena_bytes_; }

  bool Next(const void** data, int* size) override {
    return !is_over_limit() && pieces_.Next(data, size);
  }
  void BackUp(int count) override { pieces_.BackUp(count); }
  bool Skip(int count) override { return pieces_.Skip(count); }
  [[nodiscard]] int64_t ByteCount() const override { return pieces_.ByteCount(); }

 private:
  static constexpr int kPieceBytes = 256 << 10;

  google::protobuf::io::ArrayInputStream pieces_;
  const Arena& arena_;
  size_t max_arena_bytes_;
};

google::protobuf::ArenaOptions arena_options_for(size_t request_bytes) {
  google::protobuf::ArenaOptions options;
  options.max_block_size = size_t{1} << 20U;
  options.start_block_size = std::min(request_bytes, options.max_block_size / 4) * 2 + 4096;
  return options;
}

}  // namespace

void require_argument(const void* pointer, const char* name) {
  if (pointer == nullptr)
    throw RequestError(Code::kInvalidArgument, fmt::format("{} must not be NULL", name));
}

RequestArena::RequestArena(const void* bytes, size_t size, const Limits& limits)
    : bytes_(bytes), size_(size), limits_(limits), arena_(arena_options_for(size)) {}

void RequestArena::parse_into(google::protobuf::MessageLite& request) {
  if (size_ > 0) require_argument(bytes_, "request");
  const size_t max_size = std::min<size_t>(limits_.message_bytes, INT_MAX);
  if (size_ > max_size) {
    throw RequestError(
        Code::kResourceExhausted,
        fmt::format("the request has {} bytes, and the limit is {}", size_, max_size));
  }
  WatchedBytes input(bytes_, static_cast<int>(size_), arena_, limits_.request_memory_bytes);
  const bool parsed = request.ParseFromZeroCopyStream(&input);
  if (input.is_over_limit()) {
    throw RequestError(Code::kResourceExhausted,
                       fmt::format("the request takes more memory than the limit of {} bytes",
                                   limits_.request_memory_bytes));
  }
  if (!parsed) {
    throw RequestError(Code::kInvalidArgument,
                       "the bytes do not parse as a " + std::string(request.GetTypeName()));
  }
}

}  // namespace salvo
