#include "tools/load/load_stream.h"

#include <grpcpp/channel.h>

#include "service/rpc/wire.h"

namespace salvo {

void LoadTally::add_error(const std::string& text, size_t count) {
  if (errors == 0) first_error = text;
  errors += count;
}

void LoadTally::add(const LoadTally& other) {
  round_trips_ms.insert(round_trips_ms.end(), other.round_trips_ms.begin(),
                        other.round_trips_ms.end());
  missed += other.missed;
  shots_that_hit += other.shots_that_hit;
  moving_flights += other.moving_flights;
  add_error(other.first_error, other.errors);
}

LoadStream::LoadStream(const std::string& address, bool parse_only, const ClientAccess& access)
    : stub_(open_channel(address, access)) {
  if (parse_only) context_.AddMetadata(kParseOnlyHeader, "1");
  stub_.PrepareBidiStreamingCall(&context_, "/salvo.v1.SalvoService/Play", {}, this);
  AddHold();  // Writes start on the caller's thread, so a hold keeps the stream alive after a
              // failure.
  StartRead(&incoming_);
  StartCall();
}

void LoadStream::send(const v1::PlayRequest& request, std::optional<LoadClock::time_point> due) {
  const grpc::ByteBuffer bytes = serialize(request);
  std::unique_lock lock(mutex_);
  unanswered_.push_back({request.tick(), LoadClock::now(), due});
  if (broken_) return;
  grpc::ByteBuffer* queued = &unwritten_.emplace_back(bytes);
  if (unwritten_.size() > 1) return;
  lock.unlock();
  StartWrite(queued);
}

void LoadStream::OnWriteDone(bool ok) {
  std::unique_lock lock(mutex_);
  unwritten_.pop_front();
  broken_ = broken_ || !ok;
  if (broken_ || unwritten_.empty()) return;
  grpc::ByteBuffer* next = &unwritten_.front();
  lock.unlock();
  StartWrite(next);
}

void LoadStream::OnReadDone(bool ok) {
  const LoadClock::time_point now = LoadClock::now();
  const bool parsed = ok && parse_trusted(incoming_, response_);
  std::unique_lock lock(mutex_);
  changed_.notify_all();
  if (!parsed || unanswered_.empty()) {
    broken_ = true;
    return;
  }
  const Sent sent = unanswered_.front();
  unanswered_.pop_front();
  if (sent.due) {
    tally_.round_trips_ms.push_back(
        std::chrono::duration<float, std::milli>(now - sent.at).count());
    tally_.missed += now > *sent.due ? 1 : 0;
  }
  if (response_.code() != 0) tally_.add_error(response_.error());
  if (response_.tick() != sent.tick) tally_.add_error("an answer came out of order");
  for (const v1::Rejection& rejection : response_.rejected()) tally_.add_error(rejection.error());
  for (const v1::ShotResult& result : response_.results()) {
    if (result.status() == v1::STATUS_INVALID) tally_.add_error(result.error());
    tally_.shots_that_hit += result.damage().empty() ? 0 : 1;
  }
  for (const v1::Flight& flight : response_.flights()) {
    tally_.shots_that_hit += flight.damage().empty() ? 0 : 1;
    tally_.moving_flights += sent.due && flight.status() == v1::FLIGHT_STATUS_MOVING ? 1 : 0;
  }
  lock.unlock();
  StartRead(&incoming_);
}

void LoadStream::OnDone(const grpc::Status& status) {
  const std::lock_guard lock(mutex_);
  status_ = status;
  changed_.notify_all();
}

void LoadStream::wait_for_answers(LoadClock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [&] { return broken_ || unanswered_.empty(); });
}

bool LoadStream::is_idle() {
  const std::lock_guard lock(mutex_);
  return broken_ || unanswered_.empty();
}

LoadTally LoadStream::close() {
  std::unique_lock lock(mutex_);
  const bool was_broken = broken_;
  lock.unlock();
  context_.TryCancel();
  RemoveHold();
  lock.lock();
  changed_.wait(lock, [&] { return status_.has_value(); });
  tally_.add_error(
      was_broken ? "the stream ended: " + status_->error_message() : "no answer came in time",
      unanswered_.size());
  return std::move(tally_);
}

}  // namespace salvo
