#pragma once

#include <grpcpp/grpcpp.h>

#include <deque>
#include <optional>

#include "examples/game_loop/match_link.h"
#include "salvo/v1/service.grpc.pb.h"

namespace game {

/// One Play call. It uses gRPC's queue, since only that can give each step its own deadline.
class PlayStream {
 public:
  PlayStream(const std::string& address, const LinkOptions& options);
  ~PlayStream() { (void)close(); }

  /// Does not wait for the answer. False if the stream is lost.
  bool send(const v1::PlayRequest& request);

  /// The next answer; nothing if the stream is lost. `when_late` is called now and then while it
  /// waits, and may send.
  [[nodiscard]] std::optional<v1::PlayResponse> receive(
      const std::function<void()>& when_late = nullptr);

  /// Ends the stream, if the server has not, and says why it ended.
  [[nodiscard]] grpc::Status close();

 private:
  using Clock = std::chrono::system_clock;  // gRPC accepts only this clock.

  [[nodiscard]] bool finish_a_step(Clock::time_point deadline);
  [[nodiscard]] bool is_lost() const { return ended_ || timed_out_; }

  std::chrono::milliseconds timeout_;
  std::unique_ptr<v1::SalvoService::Stub> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  v1::PlayResponse arriving_;
  std::deque<v1::PlayResponse> answers_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlayRequest, v1::PlayResponse>> call_;
  std::optional<grpc::Status> status_;
  bool writing_ = true;  ///< Opening the call is the first write.
  bool reading_ = false;
  bool ended_ = false;
  bool timed_out_ = false;
};

}  // namespace game
