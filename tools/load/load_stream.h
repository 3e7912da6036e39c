#pragma once

#include <grpcpp/generic/generic_stub.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "salvo/v1/service.pb.h"
#include "service/rpc/client.h"

namespace salvo {

using LoadClock = std::chrono::steady_clock;

/// What came back on some streams.
struct LoadTally {
  std::vector<float> round_trips_ms;
  size_t missed = 0;
  size_t errors = 0;
  size_t shots_that_hit = 0;
  size_t moving_flights = 0;  ///< Summed over the timed ticks.
  std::string first_error;

  void add_error(const std::string& text, size_t count = 1);
  void add(const LoadTally& other);
};

/// A Play stream that takes ticks whether or not earlier ones have been answered.
class LoadStream final : public grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  LoadStream(const std::string& address, bool parse_only, const ClientAccess& access = {});

  /// An answer after `due` counts as a missed tick. Without `due`, the tick is not timed.
  void send(const v1::PlayRequest& request, std::optional<LoadClock::time_point> due);

  /// Waits for the answers to all that was sent, until `deadline` at the latest.
  void wait_for_answers(LoadClock::time_point deadline);

  [[nodiscard]] bool is_idle();

  /// Ends the stream, which must be done before it is destroyed. Unanswered ticks count as errors.
  [[nodiscard]] LoadTally close();

 private:
  struct Sent {
    uint64_t tick;
    LoadClock::time_point at;
    std::optional<LoadClock::time_point> due;
  };

  void OnWriteDone(bool ok) override;
  void OnReadDone(bool ok) override;
  void OnDone(const grpc::Status& status) override;

  grpc::GenericStub stub_;
  grpc::ClientContext context_;
  grpc::ByteBuffer incoming_;
  v1::PlayResponse response_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<grpc::ByteBuffer> unwritten_;
  std::deque<Sent> unanswered_;
  bool broken_ = false;
  std::optional<grpc::Status> status_;
  LoadTally tally_;
};

}  // namespace salvo
