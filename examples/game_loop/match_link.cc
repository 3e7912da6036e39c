#include "examples/game_loop/match_link.h"

#include <grpcpp/grpcpp.h>

#include <thread>
#include <utility>

#include "salvo/v1/service.grpc.pb.h"

namespace game {

/// One stream. It uses gRPC's queue, since only that can give each step its own deadline.
class MatchLink::Stream {
 public:
  Stream(const std::string& address, const LinkOptions& options) : timeout_(options.timeout) {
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

  ~Stream() { close(); }

  /// Ends the stream, if the server has not, and says why it ended.
  grpc::Status close() {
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

  /// After an empty result the stream can only be closed.
  [[nodiscard]] std::optional<v1::PlayResponse> ask(const v1::PlayRequest& request) {
    const Clock::time_point deadline = Clock::now() + timeout_;
    while (writing_ && !timed_out_) timed_out_ = !finish_a_step(deadline);
    if (timed_out_) return std::nullopt;
    write(request);
    const uint64_t wanted = ticks_sent_;
    for (auto wait = kFirstNudge; !ended_ && answers_read_ < wanted;) {
      if (!std::exchange(reading_, true)) call_->Read(&response_, &reading_);
      if (finish_a_step(std::min(deadline, Clock::now() + wait))) continue;
      timed_out_ = Clock::now() >= deadline;
      if (timed_out_) return std::nullopt;
      // A proxy may not report a lost server until the client sends more: Traefik does not. An
      // empty tick changes nothing, and its answer is skipped.
      v1::PlayRequest nudge;
      nudge.set_tick(request.tick());
      if (!writing_) write(nudge);
      wait += wait / 4;
    }
    return ended_ ? std::nullopt : std::optional(response_);
  }

 private:
  using Clock = std::chrono::system_clock;  // gRPC accepts only this clock.
  static constexpr std::chrono::milliseconds kFirstNudge{20};

  void write(const v1::PlayRequest& request) {
    ++ticks_sent_;
    writing_ = true;
    call_->Write(request, &writing_);
  }

  /// Waits for the read or the write in flight. A failed write needs no handling, since reads then
  /// fail too.
  [[nodiscard]] bool finish_a_step(Clock::time_point deadline) {
    void* in_flight = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&in_flight, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT)
      return false;
    *static_cast<bool*>(in_flight) = false;
    if (in_flight == &reading_) {
      ++answers_read_;
      ended_ = !ok;
    }
    return true;
  }

  std::chrono::milliseconds timeout_;
  std::unique_ptr<v1::SalvoService::Stub> stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  v1::PlayResponse response_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlayRequest, v1::PlayResponse>> call_;
  std::optional<grpc::Status> status_;
  uint64_t ticks_sent_ = 0;
  uint64_t answers_read_ = 0;
  bool writing_ = true;  ///< Opening the call is the first write.
  bool reading_ = false;
  bool ended_ = false;
  bool timed_out_ = false;
};

MatchLink::MatchLink(LinkOptions options) : options_(std::move(options)) {
  if (options_.addresses.empty()) throw std::invalid_argument("a MatchLink needs an address");
}

MatchLink::~MatchLink() = default;

std::optional<v1::PlayResponse> MatchLink::ask(v1::PlayRequest request) {
  std::optional<v1::PlayResponse> response = stream_->ask(request);
  if (!response || response->code() != grpc::StatusCode::NOT_FOUND) return response;
  // A failed tick leaves no trace, so it can be sent again with the meshes.
  auto* meshes = request.has_setup() ? request.mutable_setup()->mutable_meshes()
                                     : request.mutable_add_meshes();
  meshes->Add(options_.meshes.begin(), options_.meshes.end());
  return stream_->ask(request);
}

bool MatchLink::reconnect() {
  const std::string& address = options_.addresses[streams_opened_++ % options_.addresses.size()];
  stream_ = std::make_unique<Stream>(address, options_);
  const v1::PlayRequest resumption = memory_.resume();
  if (!resumption.has_setup()) return true;
  const std::optional<v1::PlayResponse> response = ask(resumption);
  if (response && response->code() != grpc::StatusCode::OK) last_failure_ = response->error();
  return response && response->code() == grpc::StatusCode::OK;
}

void MatchLink::drop_stream() {
  const grpc::Status status = stream_->close();
  stream_.reset();
  if (status.error_code() == grpc::StatusCode::UNAUTHENTICATED)
    throw std::runtime_error("Salvo refused the token: " + status.error_message());
  if (status.error_code() != grpc::StatusCode::CANCELLED) last_failure_ = status.error_message();
}

v1::PlayResponse MatchLink::tick(const v1::PlayRequest& request) {
  const auto give_up = std::chrono::steady_clock::now() + options_.persistence;
  for (size_t failures = 0; std::chrono::steady_clock::now() < give_up; ++failures) {
    // A load balancer may offer a dead server several times before it notices, so the first tries
    // come quickly.
    if (failures > options_.addresses.size())
      std::this_thread::sleep_for(std::chrono::milliseconds(std::min<size_t>(failures, 100)));
    std::optional<v1::PlayResponse> response;
    if (stream_ || reconnect()) response = ask(request);
    if (!response || response->draining()) drop_stream();
    if (!response) continue;
    if (response->code() == grpc::StatusCode::OK) memory_.record(request, *response);
    return *response;
  }
  throw std::runtime_error("no Salvo server answered tick " + std::to_string(request.tick()) +
                           ": " + last_failure_);
}

}  // namespace game
