#include "service/recording/followed_shot.h"

#include <numeric>

#include "host/threads/float_mode.h"

namespace salvo {
namespace {

bool is_near(const v1::Vec3& a, const v1::Vec3& b, float slack) {
  const Vec3 point{a.x(), a.y(), a.z()};
  return max_abs(point - Vec3{b.x(), b.y(), b.z()}) <= slack * (1 + max_abs(point));
}

/// The parts of a flight's report that do not depend on how it was cut into ticks.
std::string end_bytes(v1::Flight flight) {
  flight.clear_state();
  flight.clear_status();
  flight.clear_damage();
  flight.clear_hits();
  return flight.SerializeAsString();
}

}  // namespace

FollowedShot::FollowedShot(RecordedShot shot, IndexRange flights, const SentWorld& world,
                           const History& history)
    : shot_(std::move(shot)),
      world_(world.kept_whole()),
      history_at_launch_(history),
      listed_(flights.count),
      ends_(flights.count) {
  std::iota(listed_.begin(), listed_.end(), static_cast<int>(flights.first));
}

void FollowedShot::add_world(const v1::PlayRequest& request, const v1::PlayResponse& response,
                             const Match& match) {
  world_.add(request, response, match);
}

void FollowedShot::add_flights(const RecordedTick& tick, const v1::PlayResponse& replayed) {
  const v1::Shot& sent = shot_.request.shots(0);
  const bool is_detonated =
      std::ranges::any_of(tick.request.detonate(), [&](const v1::FlightsOfShot& named) {
        return named.shooter() == sent.shooter() && named.shot() == sent.id();
      });
  // Shots may share an id, so a flight is known by its place among those that go on.
  std::vector<int> next;
  int going_on = 0;
  for (int index = 0; index < replayed.flights_size(); ++index) {
    const v1::Flight& flight = replayed.flights(index);
    const bool goes_on = !flight.state().empty();
    if (std::ranges::binary_search(listed_, index)) {
      shot_.replayed_flights.push_back(flight);
      shot_.recorded_flights.push_back(tick.response.flights(index));
      ends_.at(flight.ray()) = flight;
      if (goes_on) next.push_back(going_on);
      const FlightCut cut = goes_on ? FlightCut::kRecordingEnded
                            : flight.status() == v1::FLIGHT_STATUS_CANCELLED ? FlightCut::kCancelled
                            : flight.status() == v1::FLIGHT_STATUS_EXPIRED && is_detonated
                                ? FlightCut::kDetonated
                                : FlightCut::kUncut;
      if (index == listed_.front() ||
          (cut != FlightCut::kUncut &&
           (shot_.cut == FlightCut::kUncut || flight.time() > cut_time_))) {
        shot_.cut = cut;
        cut_time_ = flight.time();
      }
    }
    going_on += goes_on ? 1 : 0;
  }
  shot_.last_tick = tick.request.tick();
  listed_ = std::move(next);
}

void FollowedShot::extend_request(MeshStore& meshes) {
  v1::FireRequest request = world_.as_request(history_at_launch_, meshes);
  if (request.snapshots_size() == shot_.request.snapshots_size()) return;
  request.set_detail(shot_.request.detail());
  // What the shot took from the newest snapshot must now be said.
  v1::Shot& shot = *request.add_shots() = shot_.request.shots(0);
  shot.set_view_time(shot_.replayed.view_time());
  if (!shot.has_team()) shot.set_team(history_at_launch_.team_of(shot.shooter()));
  const double span = request.snapshots().rbegin()->time() - request.snapshots(0).time();
  request.mutable_setup()->set_max_rewind_seconds(
      static_cast<float>(std::min(span + 1, kDuration.high)));
  shot_.at_launch = std::exchange(shot_.request, std::move(request));
}

void FollowedShot::end_as_the_stream_did() {
  constexpr double kLessThanAStep = 2e-6;
  v1::Shot& shot = *shot_.request.mutable_shots(0);
  const double view_time = shot_.replayed.view_time();
  if (shot_.cut == FlightCut::kDetonated) {
    shot.set_fuse_seconds(static_cast<float>(cut_time_ - view_time));
  } else if (shot_.cut != FlightCut::kUncut) {
    const double ahead = shot.present().empty() ? 0 : std::max(shot.time() - view_time, 0.0);
    shot_.request.set_until(cut_time_ + ahead + kLessThanAStep);
  }
}

bool FollowedShot::gives_its_flights(const Context& context, Backend& backend) const {
  // A fuse is a float, which holds a whole number of steps exactly only if the step is dyadic.
  constexpr float kFuseRounding = 1e-4F;
  const StandardFloatMode mode;
  v1::FireResponse response;
  try {
    FireCall call(context, shot_.request, response);
    call.job().run(backend);
    call.respond();
  } catch (const RequestError&) {
    return false;
  }
  return std::ranges::equal(response.flights(), ends_, [&](const auto& alone, const auto& played) {
    return end_bytes(alone) == end_bytes(played) ||
           (shot_.cut == FlightCut::kDetonated && alone.time() != played.time() &&
            is_near(alone.position(), played.position(), kFuseRounding));
  });
}

RecordedShot FollowedShot::finish(const Context& context, Backend& backend) {
  if (!ends_.empty()) {
    extend_request(context.meshes);
    end_as_the_stream_did();
    shot_.stands_alone = gives_its_flights(context, backend);
  }
  return std::move(shot_);
}

}  // namespace salvo
