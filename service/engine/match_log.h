#pragma once

#include <functional>

#include "service/engine/match.h"

namespace salvo {

/// Receives one stream's ticks in order, and is destroyed when the stream ends.
class MatchLog {
 public:
  virtual ~MatchLog() = default;

  /// Called for each answered tick after it is committed to `match`, and for each failed tick. The
  /// next tick waits for it.
  virtual void add(const v1::PlayRequest& request, const v1::PlayResponse& response,
                   const Match& match) noexcept = 0;
};

using OpenMatchLog = std::function<std::unique_ptr<MatchLog>()>;

}  // namespace salvo
