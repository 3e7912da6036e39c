// Returns responses and errors through the C API.
#pragma once

#include <google/protobuf/message_lite.h>
#include <salvo.h>

#include "host/threads/float_mode.h"

namespace salvo {

void write_reply(const google::protobuf::MessageLite& response, salvo_reply* reply);

/// Zeroes the reply, without freeing what the caller left in it.
void write_empty_reply(salvo_reply* reply) noexcept;

/// Reports the exception that is being handled.
[[nodiscard]] salvo_status write_current_error(salvo_reply* reply) noexcept;

/// Runs the body of a C function. Threads that it starts inherit its floating-point mode.
template <class Body>
[[nodiscard]] salvo_status guarded(salvo_reply* reply, Body body) noexcept {
  const StandardFloatMode mode;
  write_empty_reply(reply);
  try {
    body();
    return SALVO_OK;
  } catch (...) {
    return write_current_error(reply);
  }
}

}  // namespace salvo
