#pragma once

#include <filesystem>

#include "service/engine/match_log.h"

namespace salvo {

inline constexpr size_t kRecorderQueueBytes = size_t{256} << 20U;

/// Gives logs that each write one match to a new file in `folder`, and never wait for the disk. If
/// it fails, or falls `queue_bytes` behind, the file ends there and `warn` is told, on any thread.
/// All is written once the result and its logs are destroyed. Throws FileError for a bad folder.
[[nodiscard]] OpenMatchLog record_into(const std::filesystem::path& folder,
                                       std::function<void(const std::string&)> warn,
                                       size_t queue_bytes = kRecorderQueueBytes);

}  // namespace salvo
