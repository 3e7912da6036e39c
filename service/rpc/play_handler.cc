#include "service/rpc/play_handler.h"

#include "service/rpc/client.h"
#include "service/rpc/wire.h"

namespace salvo {
namespace {

/// By place.
constexpr CpuTime kPreparingAllowances[] = {kGrpcThreadAllowance, std::chrono::milliseconds(10),
                                            CpuTime::max()};
/// Parsing cannot be stopped, so size picks the first place. This is several hundred players.
constexpr size_t kUsualTickBytes = size_t{256} << 10U;
constexpr size_t kLargeTickBytes = size_t{4} << 20U;
/// Nor can freeing.
constexpr size_t kUsualFreedBytes = size_t{2} << 20U;

}  // namespace

PlayHandler::PlayHandler(Handling& handling, grpc::CallbackServerContext& context,
                         std::function<void(PlayHandler*)> on_done)
    : handling_(handling),
      on_done_(std::move(on_done)),
      interest_(interest_of(context, cancelled_)),
      parse_only_(context.client_metadata().contains(kParseOnlyHeader)),
      authorization_(authorization_of(context)),
      connection_(handling.connections.authenticate(context.peer())),
      match_{.evict = handling.evictor_of(context)},
      memory_(handling.engine.context().memory, MemoryUse::kTick, match_.evict) {}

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
void PlayHandler::attempt(Step step) noexcept {
  try {
    try {
      step();
    } catch (...) {
      fail(current_request_error());
    }
  } catch (...) {
    // There is not even memory for an error, and a bare status takes none.
    end({grpc::StatusCode::RESOURCE_EXHAUSTED, ""});
    call_.reset();
    read_or_finish();
  }
}

void PlayHandler::fail(const RequestError& error) {
  if (!tick_) tick_.emplace(0);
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
  if (connection_) connection_->count_message(request_bytes_.Length());
  attempt([this] {
    const Place place = first_place();
    usual_preparing_ = faded(usual_preparing_);
    if (place != Place::kGrpcThread) memory_.join_queue(request_bytes_.Length());
    prepare_in(place);
  });
}

PlayHandler::Place PlayHandler::first_place() const {
  const size_t bytes = request_bytes_.Length();
  if (bytes > kLargeTickBytes || usual_preparing_ >= kPreparingAllowances[1])
    return Place::kBackground;
  const bool is_usual = bytes <= kUsualTickBytes && usual_preparing_ < kPreparingAllowances[0];
  return is_usual ? Place::kGrpcThread : Place::kOwnThread;
}

TaskQueue& PlayHandler::workers_of(Place place) const {
  return place == Place::kBackground ? handling_.slow_tick_workers : handling_.tick_workers;
}

void PlayHandler::prepare_in(Place place) {
  place_ = place;
  if (place == Place::kGrpcThread) return prepare();
  workers_of(place).post([this] { attempt([this] { prepare(); }); });
}

void PlayHandler::prepare() {
  std::optional<Place> next;
  {
    const WorkMeter meter({kPreparingAllowances[static_cast<size_t>(place_)], interest_});
    const absl::Cleanup note_time = [&] {
      // The first tick brings a whole world, and says nothing of those to come.
      if (match_.loaded) usual_preparing_ = std::max(usual_preparing_, meter.used());
    };
    if (!tick_) {
      tick_.emplace(request_bytes_.Length());
      parse_request(request_bytes_, handling_.limits(), tick_->request(), &memory_);
    }
    try {
      if (place_ != Place::kBackground && !parse_only_ && builds_bvhs()) {
        next = Place::kBackground;
      } else if (!parse_only_) {
        call_.emplace(handling_.engine.context(), match_, tick_->request(), tick_->response());
      }
    } catch (const Outrun&) {
      tick_->response().Clear();
      next = place_ == Place::kGrpcThread ? Place::kOwnThread : Place::kBackground;
    }
  }
  if (next) return prepare_in(*next);
  if (parse_only_) {
    tick_->response().set_tick(tick_->request().tick());
    return send();
  }
  handling_.engine.start(*call_, {.interest = interest_, .memory = &memory_},
                         [this](const std::optional<RequestError>& error) {
                           attempt([&] { error ? fail(*error) : send(); });
                         });
}

bool PlayHandler::builds_bvhs() {
  const v1::PlayRequest& request = tick_->request();
  MeshStore& meshes = handling_.engine.context().meshes;
  return !request.add_meshes().empty() || request.has_resume() ||
         may_build_bvhs(request.setup(), meshes) || may_build_bvhs(request.add_bodies(), meshes);
}

void PlayHandler::send() {
  tick_->response().set_draining(handling_.options.health->state() != Health::State::kServing);
  response_bytes_ = serialize(tick_->response());
  taken_ = std::chrono::steady_clock::now() - arrival_;
  expect_to_be_read(memory_, response_bytes_.Length());
  StartWrite(&response_bytes_);
}

void PlayHandler::OnWriteDone(bool ok) {
  if (!ok) end(grpc::Status::CANCELLED);
  const bool is_large = response_bytes_.Length() > kUsualTickBytes ||
                        (call_ && call_->bytes_to_free() > kUsualFreedBytes);
  if (place_ == Place::kGrpcThread && !is_large) return conclude();
  try {
    workers_of(place_).post_first([this] { conclude(); });
  } catch (const std::bad_alloc&) {
    conclude();
  }
}

void PlayHandler::remember() {
  call_->commit();
  if (!handling_.options.open_match_log) return;
  // Opened late, so that a stream with no answered tick leaves no log.
  if (!log_) log_ = handling_.options.open_match_log();
  if (log_) log_->add(tick_->request(), tick_->response(), match_);
}

void PlayHandler::conclude() noexcept {
  handling_.report(Rpc::kPlay, tick_->response().code(), tick_->response().error(), taken_);
  try {
    if (tick_->response().code() != 0) {
      if (log_) log_->add(tick_->request(), tick_->response(), match_);
    } else if (call_) {
      remember();
    }
  } catch (...) {
    // The client has an answer that the stream failed to commit, so the stream must end.
    end(current_status());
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
