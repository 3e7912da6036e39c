#pragma once

#include <filesystem>

#include "service/engine/match_log.h"
#include "service/recording/retention.h"

namespace salvo {

inline constexpr size_t kRecorderQueueBytes = size_t{256} << 20U;

/// Returns a factory of logs. Each writes one match to a new file in `folder`, and never waits for
/// the disk. If the disk fails or falls `queue_bytes` behind, the file ends there and `warn` is
/// called, on any thread. Destroying the factory and its logs flushes everything. Throws FileError
/// for a bad folder.
[[nodiscard]] OpenMatchLog record_into(const std::filesystem::path& folder,
                                       std::function<void(const std::string&)> warn,
                                       size_t queue_bytes = kRecorderQueueBytes,
                                       const Retention& retention = {});

}  // namespace salvo
