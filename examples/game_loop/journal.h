#pragma once

#include <deque>

#include "salvo/v1/service.pb.h"

namespace game {

namespace v1 = salvo::v1;

/// All that it takes to resume a match: the latest checkpoint, and the ticks that it asks for.
class Journal {
 public:
  /// Asks for a checkpoint, if one is due. They are spaced so as to add little to the traffic.
  void prepare(v1::PlayRequest& tick) {
    constexpr size_t kLeastTicks = 32;
    constexpr size_t kSentBytesPerCheckpointByte = 20;
    sent_bytes_ += tick.ByteSizeLong();
    if (++sent_ticks_ < kLeastTicks ||
        sent_bytes_ < kSentBytesPerCheckpointByte * checkpoint_bytes_)
      return;
    tick.set_want_checkpoint(true);
    sent_ticks_ = sent_bytes_ = 0;
  }

  /// For each tick that succeeded, in order.
  void note(v1::PlayRequest tick, const v1::PlayResponse& response) {
    ticks_.push_back(std::move(tick));
    if (!response.has_checkpoint()) return;
    checkpoint_bytes_ = response.checkpoint().ByteSizeLong();
    ticks_.erase(ticks_.begin(), ticks_.end() - response.checkpoint().ticks_to_keep());
    *ticks_.emplace_front().mutable_resume() = response.checkpoint();
  }

  /// What to send a new stream before anything else. Its answers to them are of no use.
  [[nodiscard]] const std::deque<v1::PlayRequest>& resumption() const { return ticks_; }

 private:
  std::deque<v1::PlayRequest> ticks_;
  size_t checkpoint_bytes_ = 0;
  size_t sent_ticks_ = 0;
  size_t sent_bytes_ = 0;
};

}  // namespace game
