// Estimates a request's memory before it is allocated.
#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/support/byte_buffer.h>

#include "service/engine/limits.h"

namespace salvo {

/// A quick bound for a request that is too small to be worth scanning.
[[nodiscard]] size_t estimate_by_size(size_t wire_bytes, size_t parsed_bytes = 0);

/// A request's memory from arrival to answer, without its job's results. It scans the bytes
/// without parsing them, since an empty shot is two bytes on the wire and two hundred once parsed.
/// Throws INVALID_ARGUMENT if a count is past its limit.
[[nodiscard]] size_t estimate_by_content(const grpc::ByteBuffer& bytes,
                                         const google::protobuf::Descriptor& type,
                                         const Limits& limits);

}  // namespace salvo
