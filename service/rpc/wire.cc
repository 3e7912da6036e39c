#include "service/rpc/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include "service/engine/request_error.h"
#include "service/rpc/memory_estimate.h"

namespace salvo {
namespace {

/// Up to this size, even the worst message parses to a few tens of megabytes.
constexpr size_t kUncountedBytes = size_t{256} << 10U;

}  // namespace

void parse_request(const grpc::ByteBuffer& bytes, const Limits& limits,
                   google::protobuf::Message& request, Reservation* reservation) {
  const bool is_counted = bytes.Length() > kUncountedBytes;
  const size_t estimated = is_counted ? estimate_by_content(bytes, *request.GetDescriptor(), limits)
                                      : estimate_by_size(bytes.Length());
  if (reservation != nullptr) reservation->grow_to(estimated);
  if (!parse_trusted(bytes, request)) {
    throw RequestError(Code::kInvalidArgument,
                       "the bytes do not parse as a " + std::string(request.GetTypeName()));
  }
  if (reservation != nullptr && !is_counted && request.GetArena() != nullptr)
    reservation->grow_to(estimate_by_size(bytes.Length(), request.GetArena()->SpaceAllocated()));
}

bool parse_trusted(const grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  if (!bytes.Valid()) return false;
  grpc::ByteBuffer shared = bytes;
  grpc::ProtoBufferReader reader(&shared);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
}

uint64_t leading_tick(const grpc::ByteBuffer& bytes) {
  if (!bytes.Valid()) return 0;
  grpc::ByteBuffer shared = bytes;
  grpc::ProtoBufferReader reader(&shared);
  google::protobuf::io::CodedInputStream input(&reader);
  constexpr uint32_t kFirstFieldAsVarint = 8;
  uint64_t tick = 0;
  return input.ReadTag() == kFirstFieldAsVarint && input.ReadVarint64(&tick) ? tick : 0;
}

grpc::ByteBuffer serialize(const google::protobuf::Message& message) {
  const size_t size = message.ByteSizeLong();
  if (size > INT_MAX)
    throw RequestError(Code::kResourceExhausted, "the response would be over 2 GiB");
  // gRPC's own allocator would end the process if memory ran out.
  auto* bytes = new uint8_t[size];
  (void)message.SerializeWithCachedSizesToArray(bytes);
  const grpc::Slice slice(bytes, size, [](void* owned) { delete[] static_cast<uint8_t*>(owned); });
  return {&slice, 1};
}

}  // namespace salvo
