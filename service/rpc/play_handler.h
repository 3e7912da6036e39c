#pragma once

#include <grpcpp/support/server_callback.h>

#include "service/rpc/handling.h"

namespace salvo {

/// One Play stream. It reads a tick only once the last answer is written, so a client that stops
/// reading is held back by flow control, and nothing piles up here.
class PlayHandler final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  /// `on_done` is called when gRPC has finished with the stream, and may destroy it.
  PlayHandler(Handling& handling, const grpc::CallbackServerContext& context,
              std::function<void(PlayHandler*)> on_done);

  void begin();

  /// Ends the stream with `status`, after answering the tick in flight. Any thread may call it.
  void end(const grpc::Status& status);

  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override { cancelled_ = true; }
  void OnDone() override;

 private:
  template <class Step>
  void attempt(Step step);
  void parse();
  [[nodiscard]] bool builds_bvhs();
  void fail(const RequestError& error);
  void start();
  void send();
  void conclude();
  void remember();
  void read_or_finish();

  Handling& handling_;
  std::function<void(PlayHandler*)> on_done_;
  std::atomic<bool> cancelled_ = false;
  Interest interest_;
  bool parse_only_;

  std::mutex mutex_;
  bool has_tick_ = true;
  std::optional<grpc::Status> ending_;

  Match match_;
  std::unique_ptr<MatchLog> log_;
  Reservation memory_{handling_.memory, true};
  std::chrono::steady_clock::time_point arrival_;
  std::chrono::steady_clock::duration taken_{};
  grpc::ByteBuffer request_bytes_;
  grpc::ByteBuffer response_bytes_;
  std::optional<Exchange<v1::PlayRequest, v1::PlayResponse>> tick_;
  std::optional<TickCall> call_;
};

}  // namespace salvo
