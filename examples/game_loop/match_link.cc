#include "examples/game_loop/match_link.h"

#include <thread>
#include <utility>

#include "examples/game_loop/play_stream.h"

namespace game {
namespace {

bool may_need_meshes(const v1::PlayRequest& tick) {
  return tick.has_setup() || tick.has_resume() || !tick.add_bodies().empty();
}

/// A failed tick leaves no trace, so one that lacked a mesh can be sent again like this.
v1::PlayRequest with_meshes(v1::PlayRequest tick, const std::vector<v1::Mesh>& meshes) {
  (tick.has_setup() ? tick.mutable_setup()->mutable_meshes() : tick.mutable_add_meshes())
      ->Add(meshes.begin(), meshes.end());
  return tick;
}

}  // namespace

MatchLink::MatchLink(LinkOptions options) : options_(std::move(options)) {
  if (options_.addresses.empty()) throw std::invalid_argument("a MatchLink needs an address");
}

MatchLink::~MatchLink() = default;

bool MatchLink::resume() {
  const std::string& address = options_.addresses[streams_opened_++ % options_.addresses.size()];
  stream_ = std::make_unique<PlayStream>(address, options_);
  nudges_ = 0;
  const std::deque<v1::PlayRequest>& ticks = journal_.resumption();
  size_t unanswered = 0;
  for (const v1::PlayRequest& tick : ticks) {
    if (!stream_->send(tick)) return false;
    ++unanswered;
    // No tick may overtake one that has to be sent again.
    if (!may_need_meshes(tick) && &tick != &ticks.back()) continue;
    for (; unanswered > 0; --unanswered) {
      std::optional<v1::PlayResponse> answer = stream_->receive();
      if (answer && answer->code() == grpc::StatusCode::NOT_FOUND &&
          stream_->send(with_meshes(tick, options_.meshes)))
        answer = stream_->receive();
      if (answer) last_failure_ = answer->error();
      if (!answer || answer->code() != grpc::StatusCode::OK) return false;
    }
  }
  return true;
}

std::optional<v1::PlayResponse> MatchLink::ask(const v1::PlayRequest& request) {
  if (!stream_->send(request)) return std::nullopt;
  // A proxy may not report a lost server until the client sends more: Traefik does not. An empty
  // tick changes nothing, but is kept like any other.
  v1::PlayRequest nudge;
  nudge.set_tick(request.tick());
  const auto send_nudge = [&] { nudges_ += stream_->send(nudge) ? 1 : 0; };
  for (size_t earlier = std::exchange(nudges_, 0); earlier > 0; --earlier) {
    const std::optional<v1::PlayResponse> answer = stream_->receive(send_nudge);
    if (!answer) return std::nullopt;
    if (answer->code() == grpc::StatusCode::OK) journal_.note(nudge, *answer);
  }
  return stream_->receive(send_nudge);
}

void MatchLink::drop_stream() {
  const grpc::Status status = stream_->close();
  stream_.reset();
  if (status.error_code() == grpc::StatusCode::UNAUTHENTICATED)
    throw std::runtime_error("Salvo refused the token: " + status.error_message());
  if (status.error_code() != grpc::StatusCode::CANCELLED) last_failure_ = status.error_message();
}

v1::PlayResponse MatchLink::tick(v1::PlayRequest request) {
  const bool wants_checkpoint = request.want_checkpoint();
  journal_.prepare(request);
  const auto give_up = std::chrono::steady_clock::now() + options_.persistence;
  for (size_t failures = 0; std::chrono::steady_clock::now() < give_up; ++failures) {
    // A load balancer may offer a dead server several times before it notices, so the first tries
    // come quickly.
    if (failures > options_.addresses.size())
      std::this_thread::sleep_for(std::chrono::milliseconds(std::min<size_t>(failures, 100)));
    std::optional<v1::PlayResponse> response;
    if (stream_ || resume()) response = ask(request);
    if (response && response->code() == grpc::StatusCode::NOT_FOUND)
      response = ask(with_meshes(request, options_.meshes));
    if (!response || response->draining()) drop_stream();
    if (!response) continue;
    if (response->code() == grpc::StatusCode::OK) journal_.note(std::move(request), *response);
    if (!wants_checkpoint) response->clear_checkpoint();
    return *response;
  }
  throw std::runtime_error("no Salvo server answered tick " + std::to_string(request.tick()) +
                           ": " + last_failure_);
}

}  // namespace game
