#pragma once

#include <grpcpp/support/server_callback.h>

#include "service/rpc/handling.h"

namespace salvo {

/// One Play stream. It reads a tick only once the last answer is written, so a client that stops
/// reading is held back by flow control, and nothing piles up here.
class PlayHandler final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  /// `on_done` is called when gRPC has finished with the stream, and may destroy it.
  PlayHandler(Handling& handling, grpc::CallbackServerContext& context,
              std::function<void(PlayHandler*)> on_done);

  void begin();

  /// Ends the stream with `status`, after answering the tick in flight. Any thread may call it.
  void end(const grpc::Status& status);

  /// The header with which it was let in.
  [[nodiscard]] const std::string& authorization() const { return authorization_; }

  void OnReadDone(bool ok) override;
  void OnWriteDone(bool ok) override;
  void OnCancel() override { cancelled_ = true; }
  void OnDone() override;

 private:
  /// Where a tick is parsed and validated. One that outruns its place begins again in the next.
  enum class Place : uint8_t { kGrpcThread, kOwnThread, kBackground };

  template <class Step>
  void attempt(Step step) noexcept;
  [[nodiscard]] Place first_place() const;
  [[nodiscard]] TaskQueue& workers_of(Place place) const;
  void prepare_in(Place place);
  void prepare();
  [[nodiscard]] bool builds_bvhs();
  void fail(const RequestError& error);
  void send();
  void conclude() noexcept;
  void remember();
  void read_or_finish();

  Handling& handling_;
  std::function<void(PlayHandler*)> on_done_;
  std::atomic<bool> cancelled_ = false;
  Interest interest_;
  bool parse_only_;
  std::string authorization_;
  Connections::Shared connection_;

  std::mutex mutex_;
  bool has_tick_ = true;
  std::optional<grpc::Status> ending_;

  Match match_;
  std::unique_ptr<MatchLog> log_;
  Reservation memory_;
  CpuTime usual_preparing_{};
  Place place_ = Place::kGrpcThread;
  std::chrono::steady_clock::time_point arrival_;
  std::chrono::steady_clock::duration taken_{};
  grpc::ByteBuffer request_bytes_;
  grpc::ByteBuffer response_bytes_;
  std::optional<Exchange<v1::PlayRequest, v1::PlayResponse>> tick_;
  std::optional<TickCall> call_;
};

}  // namespace salvo
