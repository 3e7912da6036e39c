// Messages to and from gRPC's raw buffers.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "host/budget/memory_budget.h"
#include "service/engine/limits.h"

namespace salvo {

/// Throws INVALID_ARGUMENT. A large request is first checked against the limits, and its memory is
/// reserved if there is a reservation, which may throw RESOURCE_EXHAUSTED.
void parse_request(const grpc::ByteBuffer& bytes, const Limits& limits,
                   google::protobuf::Message& request, Reservation* reservation = nullptr);

[[nodiscard]] bool parse_trusted(const grpc::ByteBuffer& bytes, google::protobuf::Message& message);

/// The `tick` of a PlayRequest that was not parsed, if it comes first as it usually does; or 0.
[[nodiscard]] uint64_t leading_tick(const grpc::ByteBuffer& bytes);

[[nodiscard]] grpc::ByteBuffer serialize(const google::protobuf::Message& message);

}  // namespace salvo
