#include "service/c/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "host/backends/cpu/cpu_backend.h"
#include "salvo/v1/service.pb.h"
#include "service/c/request.h"
#include "service/engine/request_error.h"

namespace salvo {
namespace {

constexpr uint32_t kMostThreads = 1024;

/// A `struct_size` beyond this was never set, and is not to be read up to.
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
  // The ceilings are those of the server's flags, which keep every count within its type.
  const auto take = [](const char* name, uint64_t value, size_t& limit,
                       uint64_t most = 1'000'000'000) {
    if (value > most)
      refuse_option(fmt::format("limits.{} must be at most {}, not {}", name, most, value));
    if (value > 0) limit = value;
  };
  constexpr uint64_t kVast = 1'000'000'000'000'000;
  take("message_bytes", given.message_bytes(), limits.message_bytes, INT_MAX);
  take("nested_messages", given.nested_messages(), limits.nested_messages);
  take("shots", given.shots(), limits.shots);
  take("rays", given.rays(), limits.rays);
  take("hits", given.hits(), limits.hits);
  take("sight_pairs", given.sight_pairs(), limits.sight_pairs);
  take("snapshots", given.snapshots(), limits.snapshots);
  take("entities", given.entities(), limits.entities, 10'000'000);
  take("history_poses", given.history_poses(), limits.history_poses);
  take("parts", given.parts(), limits.parts, 65536);
  take("names", given.names(), limits.names);
  take("triangles", given.triangles(), limits.triangles, 1U << 25U);
  take("mesh_store_bytes", given.mesh_store_bytes(), limits.mesh_store_bytes, kVast);
  take("streams", given.streams(), limits.streams);
  take("queued_requests", given.queued_requests(), limits.queued_requests);
  take("trials", given.trials(), limits.trials);
  take("work", given.work(), limits.work, kVast);
  take("request_memory_bytes", given.request_memory_bytes(), limits.request_memory_bytes, kVast);
  return limits;
}

}  // namespace

EngineOptions read_options(const salvo_options* given) {
  if (given != nullptr) check_struct_size(*given);
  const salvo_options options = given != nullptr ? *given : salvo_options{};
  if (options.threads > kMostThreads)
    refuse_option(fmt::format("threads must be at most {}, not {}", kMostThreads, options.threads));
  // Not "auto": in a listen server, the GPU has frames to draw.
  return {options.backend != nullptr ? options.backend : "cpu",
          options.threads > 0 ? options.threads : usable_cores(),
          parse_limits(options.limits, options.limits_size)};
}

}  // namespace salvo
