// What one Play stream remembers, and one tick of it.
#pragma once

#include "service/engine/calls.h"
#include "service/engine/checkpoint.h"
#include "service/engine/kept_flights.h"

namespace salvo {

/// Only one tick may use it at a time.
struct Match {
  std::unique_ptr<LoadedSetup> loaded;
  History history;
  RecoilMemory recoil;
  KeptFlights flights;
  Continuity continuity;
  FlightMessages flight_messages;
  SightMemory sight;         ///< It changes no result, so a tick that fails may change it too.
  CpuTime usual_job_time{};  ///< Likewise.

  Reservation::Evict evict;    ///< Set it before the first tick, if the stream can be ended.
  bool was_cut_short = false;  ///< Since its last tick, to make room for others.
  /// Made by its first tick, after which the match must not move. It is last, because others may
  /// trim the history through it between ticks.
  std::unique_ptr<Reservation> memory;
};

/// It changes the match only when it is committed, so a tick that fails leaves no trace.
///
/// A response on an arena borrows its flights from the match, so it lasts only until the next tick.
class TickCall final : public Call {
 public:
  TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
           v1::PlayResponse& response);

  ~TickCall() override;

  [[nodiscard]] bool is_tick() const override { return true; }
  void respond() override;

  /// Applies an answered tick to the match. The response may be sent before this, but the next tick
  /// must wait for it.
  void commit();

  /// About how much memory committing it frees.
  [[nodiscard]] size_t bytes_to_free() const;

 private:
  /// While it lives, nobody else trims the match's history.
  class Turn {
   public:
    Turn(const Context& context, Match& match);
    Turn(Turn&& other) noexcept : match_(std::exchange(other.match_, nullptr)) {}
    ~Turn();

   private:
    Match* match_;
  };

  TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
           v1::PlayResponse& response, Turn turn);
  TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
           v1::PlayResponse& response, Turn turn, std::optional<Resumption> resumption);
  TickCall(const Context& context, Match& match, const v1::PlayRequest& request,
           v1::PlayResponse& response, Turn& turn, std::optional<Resumption>& resumption,
           LoadedSetup loaded);

  void add_questions(const v1::PlayRequest& request);
  void catch_up();
  void fit_history_in_memory();
  void keep_recoil_in(RecoilMemory& memory) const;

  Turn turn_;
  Match& match_;
  v1::PlayResponse& response_;
  LoadedSetup loaded_;     ///< A new setup, or a layer over the match's.
  Continuity continuity_;  ///< As this tick leaves it.
  bool writes_checkpoint_ = false;
};

/// Starts the one warning that depends on the server, and not on the match.
inline constexpr std::string_view kCutShortWarning = "the history was cut short";

/// Makes `response` the answer to a tick that failed.
void write_failed_tick(uint64_t tick, const RequestError& error, v1::PlayResponse& response);

}  // namespace salvo
