#include "service/c/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "host/backends/cpu/cpu_backend.h"
#include "salvo/v1/service.pb.h"
#include "service/c/request.h"
#include "service/engine/request_error.h"

namespace salvo {
namespace {

constexpr uint32_t kMostThreads = 1024;

/// A larger `struct_size` is uninitialized, so that many bytes must not be read.
constexpr uint32_t kLargestOptionsBytes = 4096;

[[noreturn]] void refuse_option(const std::string& cause) {
  throw RequestError(Code::kInvalidArgument, "options." + cause);
}

/// A program built against a later header works, as long as it sets nothing that we would ignore.
void check_struct_size(const salvo_options& given) {
  if (given.struct_size < sizeof given || given.struct_size > kLargestOptionsBytes) {
    refuse_option(
        fmt::format("struct_size must be sizeof(salvo_options), not {}", given.struct_size));
  }
  const auto* const bytes = reinterpret_cast<const char*>(&given);
  if (std::any_of(bytes + sizeof given, bytes + given.struct_size, std::identity()))
    refuse_option("struct_size covers a field that is set, and that needs a later libsalvo");
}

Limits parse_limits(const void* bytes, size_t size) {
  if (size > 0) require_argument(bytes, "options.limits");
  v1::Limits given;
  if (size > INT_MAX || (size > 0 && !given.ParseFromArray(bytes, static_cast<int>(size))))
    refuse_option("limits does not parse as a salvo.v1.Limits");

  Limits limits;
  for (const LimitRow& row : kLimitRows) {
    const uint64_t value = (given.*row.read)();
    if (value > row.ceiling)
      refuse_option(
          fmt::format("limits.{} must be at most {}, not {}", row.name, row.ceiling, value));
    if (value > 0) limits.*row.member = value;
  }
  return limits;
}

}  // namespace

EngineOptions read_options(const salvo_options* given) {
  if (given != nullptr) check_struct_size(*given);
  const salvo_options options = given != nullptr ? *given : salvo_options{};
  if (options.threads > kMostThreads)
    refuse_option(fmt::format("threads must be at most {}, not {}", kMostThreads, options.threads));
  // The default is not "auto", because a listen server needs its GPU for rendering.
  return {options.backend != nullptr ? options.backend : "cpu",
          options.threads > 0 ? options.threads : usable_cores(),
          parse_limits(options.limits, options.limits_size)};
}

}  // namespace salvo
