#pragma once

#include <stdexcept>

#include "host/budget/work_meter.h"

namespace salvo {

/// gRPC's status codes, which the engine gives without depending on gRPC.
enum class Code : int {
  kCancelled = 1,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kResourceExhausted = 8,
  kInternal = 13,
  kUnavailable = 14,
};

class RequestError : public std::runtime_error {
 public:
  RequestError(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Code code() const { return code_; }

 private:
  Code code_;
};

/// Converts the exception that is being handled into the client's error.
[[nodiscard]] inline RequestError current_request_error() {
  try {
    throw;
  } catch (const RequestError& error) {
    return error;
  } catch (const MemoryRefused& refusal) {
    return {Code::kResourceExhausted, refusal.what()};
  } catch (const Lapsed& lapse) {
    return {lapse.is_late ? Code::kDeadlineExceeded : Code::kCancelled, lapse.what()};
  } catch (const std::bad_alloc&) {
    return {Code::kResourceExhausted, "the server is out of memory"};
  } catch (const std::exception& error) {
    return {Code::kInternal, error.what()};
  }
}

}  // namespace salvo
