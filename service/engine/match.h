// What one Play stream remembers, and one tick of it.
#pragma once

#include "service/engine/calls.h"
#include "service/engine/kept_flights.h"

namespace salvo {

/// Each shooter's recoil with each weapon, for as long as a late shot could still need it.
class RecoilMemory {
 public:
  [[nodiscard]] RecoilState find(uint32_t shooter, const std::string& weapon) const;
  void keep(uint32_t shooter, const std::string& weapon, const RecoilState& state,
            double rest_time);

  /// Drops the states that were at rest before `time`. Beyond `max_count`, it drops those that come
  /// to rest first.
  void forget(double time, size_t max_count);

  [[nodiscard]] size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    RecoilState state;
    double rest_time;
  };

  std::map<std::pair<uint32_t, std::string>, Entry> entries_;
};

/// Only one tick may use it at a time.
struct Match {
  std::unique_ptr<LoadedSetup> loaded;
  History history;
  RecoilMemory recoil;
  KeptFlights flights;
  FlightMessages flight_messages;
  SightMemory sight;  ///< It changes no result, so a tick that fails may change it too.
};

/// It changes the match only when it is committed, so a tick that fails leaves no trace.
///
/// A response on an arena borrows its flights from the match, so it lasts only until the next tick.
class TickCall final : public Call {
 public:
  TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
           v1::PlayResponse& response);

  /// False if one shot or target is costly enough to delay other ticks: the tick then waits in the
  /// bulk lane.
  [[nodiscard]] bool is_tick() const override { return job_.largest_step() <= kLargestTickStep; }
  void respond() override;

  /// Applies an answered tick to the match. The response may be sent before this, but the next tick
  /// must wait for it.
  void commit();

 private:
  static constexpr size_t kLargestTickStep = size_t{1} << 16U;

  TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
           v1::PlayResponse& response, LoadedSetup loaded);

  Match& match_;
  v1::PlayResponse& response_;
  LoadedSetup loaded_;  ///< A new setup, or a layer over the match's.
};

/// Makes `response` the answer to a tick that failed.
void write_failed_tick(uint64_t tick, const RequestError& error, v1::PlayResponse& response);

}  // namespace salvo
