#include "examples/game_loop/play_stream.h"

#include <utility>

namespace game {

PlayStream::PlayStream(const std::string& address, const LinkOptions& options)
    : timeout_(options.timeout) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A connection of its own, so that a load balancer may pick another server.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  stub_ = v1::SalvoService::NewStub(grpc::CreateCustomChannel(
      address, options.credentials ? options.credentials : grpc::InsecureChannelCredentials(),
      arguments));
  if (!options.token.empty()) context_.AddMetadata("authorization", "Bearer " + options.token);
  call_ = stub_->AsyncPlay(&context_, &queue_, &writing_);
}

grpc::Status PlayStream::close() {
  if (status_) return *status_;
  // Cancelling a stream that the server has ended could lose the status that it sent.
  if (!ended_) context_.TryCancel();
  call_->Finish(&status_.emplace(), this);
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) continue;
  if (timed_out_) status_ = {grpc::StatusCode::DEADLINE_EXCEEDED, "no answer in time"};
  return *status_;
}

bool PlayStream::send(const v1::PlayRequest& request) {
  while (writing_ && !is_lost()) timed_out_ = !finish_a_step(Clock::now() + timeout_);
  if (is_lost()) return false;
  writing_ = true;
  call_->Write(request, &writing_);
  return true;
}

std::optional<v1::PlayResponse> PlayStream::receive(const std::function<void()>& when_late) {
  const Clock::time_point deadline = Clock::now() + timeout_;
  for (std::chrono::milliseconds wait{20}; answers_.empty() && !is_lost();) {
    if (finish_a_step(std::min(deadline, Clock::now() + wait))) continue;
    timed_out_ = Clock::now() >= deadline;
    if (when_late && !writing_) when_late();
    wait += wait / 4;
  }
  if (answers_.empty()) return std::nullopt;
  v1::PlayResponse answer = std::move(answers_.front());
  answers_.pop_front();
  return answer;
}

/// It always reads, since the server takes no more ticks while its answers are not read. A failed
/// write needs no handling, as reads then fail too.
bool PlayStream::finish_a_step(Clock::time_point deadline) {
  if (!std::exchange(reading_, true)) call_->Read(&arriving_, &reading_);
  void* in_flight = nullptr;
  bool ok = false;
  if (queue_.AsyncNext(&in_flight, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
  *static_cast<bool*>(in_flight) = false;
  if (in_flight != &reading_) return true;
  ended_ = !ok;
  if (ok) answers_.push_back(std::move(arriving_));
  return true;
}

}  // namespace game
