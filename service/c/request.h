// The caller's bytes, parsed within the limits.
#pragma once

#include <google/protobuf/arena.h>
#include <google/protobuf/message_lite.h>

#include "service/engine/limits.h"

namespace salvo {

/// Throws INVALID_ARGUMENT, naming the argument, if the pointer is null.
void require_argument(const void* pointer, const char* name);

/// Owns one parsed request.
class RequestArena {
 public:
  RequestArena(const void* bytes, size_t size, const Limits& limits);

  /// Throws RequestError.
  template <class Request>
  [[nodiscard]] const Request& parse() {
    auto* const request = Request::default_instance().New(&arena_);
    parse_into(*request);
    return *request;
  }

 private:
  void parse_into(google::protobuf::MessageLite& request);

  const void* bytes_;
  size_t size_;
  const Limits& limits_;
  google::protobuf::Arena arena_;
};

}  // namespace salvo
