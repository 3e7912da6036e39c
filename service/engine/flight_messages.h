#pragma once

#include <deque>

#include "salvo/v1/service.pb.h"

namespace salvo {

/// The Flight messages of one stream's responses. Reusing them spares each flight of each tick four
/// allocations, which take longer than flying it.
class FlightMessages {
 public:
  using List = google::protobuf::RepeatedPtrField<v1::Flight>;

  /// Adds `count` messages to an empty list on an arena, which then refers to them until the next
  /// call. What every flight sets in them is left over, and the rest is clear.
  void lend(size_t count, List& list) {
    messages_.resize(count);
    for (v1::Flight& message : messages_) {
      message.clear_state();
      if (message.damage_size() + message.hits_size() + message.explosions_size() > 0) message = {};
      list.UnsafeArenaAddAllocated(&message);
    }
  }

 private:
  std::deque<v1::Flight> messages_;
};

}  // namespace salvo
