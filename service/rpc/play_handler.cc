#include "service/rpc/play_handler.h"

#include "service/rpc/client.h"
#include "service/rpc/wire.h"

namespace salvo {
namespace {

/// Up to this size, several hundred players, a tick is parsed on gRPC's own thread.
constexpr size_t kUsualTickBytes = size_t{256} << 10U;

}  // namespace

PlayHandler::PlayHandler(Handling& handling, const grpc::CallbackServerContext& context,
                         std::function<void(PlayHandler*)> on_done)
    : handling_(handling),
      on_done_(std::move(on_done)),
      interest_(interest_of(context, cancelled_)),
      parse_only_(context.client_metadata().contains(kParseOnlyHeader)) {}

void PlayHandler::begin() { read_or_finish(); }

void PlayHandler::end(const grpc::Status& status) {
  {
    const std::lock_guard lock(mutex_);
    if (ending_) return;
    ending_ = status;
    if (has_tick_) return;
  }
  Finish(status);
}

void PlayHandler::read_or_finish() {
  std::unique_lock lock(mutex_);
  has_tick_ = false;
  if (!ending_) return StartRead(&request_bytes_);
  lock.unlock();
  Finish(*ending_);
}

template <class Step>
void PlayHandler::attempt(Step step) {
  try {
    step();
  } catch (...) {
    fail(current_request_error());
  }
}

void PlayHandler::fail(const RequestError& error) {
  const uint64_t parsed_tick = tick_->request().tick();
  write_failed_tick(parsed_tick != 0 ? parsed_tick : leading_tick(request_bytes_), error,
                    tick_->response());
  if (!handling_.is_breakdown(tick_->response().code())) return send();
  // Left unanswered, so that the client sends it again on another server.
  tick_->response().set_code(grpc::StatusCode::UNAVAILABLE);
  taken_ = std::chrono::steady_clock::now() - arrival_;
  end(breakdown_status());
  conclude();
}

void PlayHandler::OnReadDone(bool ok) {
  if (!ok) return end(grpc::Status::OK);
  {
    const std::lock_guard lock(mutex_);
    if (ending_) return;
    has_tick_ = true;
  }
  arrival_ = std::chrono::steady_clock::now();
  tick_.emplace(request_bytes_.Length());
  attempt([this] {
    if (request_bytes_.Length() <= kUsualTickBytes) return parse();
    memory_.join_queue(request_bytes_.Length());
    handling_.post(handling_.tick_workers, [this] { attempt([this] { parse(); }); });
  });
}

void PlayHandler::parse() {
  parse_request(request_bytes_, handling_.limits(), tick_->request(), &memory_);
  if (parse_only_) {
    tick_->response().set_tick(tick_->request().tick());
    return send();
  }
  if (!builds_bvhs()) return start();
  handling_.post(handling_.bulk_workers, [this] { attempt([this] { start(); }); });
}

bool PlayHandler::builds_bvhs() {
  const v1::PlayRequest& request = tick_->request();
  MeshStore& meshes = handling_.engine.context().meshes;
  return !request.add_meshes().empty() || may_build_bvhs(request.setup(), meshes) ||
         may_build_bvhs(request.add_bodies(), meshes);
}

void PlayHandler::start() {
  call_.emplace(handling_.engine.context(), match_, tick_->request(), tick_->response());
  memory_.grow_by(handling_.results_bytes(*call_, tick_->detail()));
  handling_.engine.start(*call_, interest_, [this](const std::optional<RequestError>& error) {
    error ? fail(*error) : attempt([this] { send(); });
  });
}

void PlayHandler::send() {
  tick_->response().set_draining(handling_.options.health->state() != Health::State::kServing);
  response_bytes_ = serialize(tick_->response());
  taken_ = std::chrono::steady_clock::now() - arrival_;
  StartWrite(&response_bytes_);
}

void PlayHandler::OnWriteDone(bool ok) {
  if (!ok) end(grpc::Status::CANCELLED);
  if (request_bytes_.Length() <= kUsualTickBytes) return conclude();
  handling_.tick_workers.post_first([this] { conclude(); });
}

void PlayHandler::remember() {
  call_->commit();
  if (!handling_.options.open_match_log) return;
  // Opened late, so that a stream with no answered tick leaves no log.
  if (!log_) log_ = handling_.options.open_match_log();
  if (log_) log_->add(tick_->request(), tick_->response(), match_);
}

void PlayHandler::conclude() {
  handling_.report(Rpc::kPlay, tick_->response().code(), tick_->response().error(), taken_);
  try {
    if (tick_->response().code() != 0) {
      if (log_) log_->add(tick_->request(), tick_->response(), match_);
    } else if (call_) {
      remember();
    }
  } catch (...) {
    // The client has an answer that the stream failed to commit, so the stream must end.
    end(status_of(current_request_error()));
  }
  call_.reset();
  tick_.reset();
  request_bytes_.Clear();
  response_bytes_.Clear();
  memory_.settle(0);
  read_or_finish();
}

void PlayHandler::OnDone() { std::exchange(on_done_, nullptr)(this); }

}  // namespace salvo
