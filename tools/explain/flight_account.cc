#include "tools/explain/flight_account.h"

#include <algorithm>
#include <set>

#include "host/threads/float_mode.h"

namespace salvo {
namespace {

constexpr int kPathSamples = 64;
/// The first few arcs between bounces get this many samples each, however short they are.
constexpr int kSamplesPerArc = 6;
constexpr size_t kMostSampledArcs = 8;

/// Those of the last shot, which come last and begin with its ray 0.
std::vector<v1::Flight> flights_of(const v1::Shot& shot, const v1::FireResponse& response) {
  const auto& all = response.flights();
  if (all.empty() || shot.dry() || shot.detonate()) return {};
  return {all.end() - 1 - static_cast<int>(all.rbegin()->ray()), all.end()};
}

std::set<double> sample_times(double launch, std::span<const FlightAccount> flights) {
  std::set<double> times;
  const auto divide = [&](double from, double to, int count) {
    for (int n = 1; n < count; ++n) times.insert(from + (to - from) * n / count);
  };
  double end = launch;
  size_t arcs = 0;
  for (const FlightAccount& each : flights) {
    end = std::max(end, each.flight.time());
    double from = launch;
    for (const v1::Hit& hit : each.flight.hits()) {
      if (++arcs > kMostSampledArcs) break;
      divide(std::exchange(from, hit.time()), hit.time(), kSamplesPerArc);
    }
  }
  divide(launch, end, kPathSamples);
  return times;
}

/// Flies them again in short calls. However a flight is cut, it has the same bits.
void add_samples(const FireFunction& fire, v1::FireRequest request, double launch,
                 std::vector<FlightAccount>& flights) {
  const v1::Shot shot = *request.shots().rbegin();
  // `until` must also allow for the shot's second clock.
  const double ahead = shot.present().empty() ? 0 : std::max(shot.time() - launch, 0.0);
  request.set_detail(v1::DETAIL_DAMAGE);
  for (const double time : sample_times(launch, flights)) {
    request.set_until(time + ahead);
    const v1::FireResponse response = fire(request);
    const std::vector<v1::Flight> flown =
        request.shots().empty() ? std::vector(response.flights().begin(), response.flights().end())
                                : flights_of(shot, response);
    request.clear_shots();
    request.clear_flights();
    for (const v1::Flight& flight : flown) {
      if (flight.state().empty()) continue;
      request.add_flights(flight.state());
      flights.at(flight.ray())
          .path.push_back({flight.time(), vector_of(flight.position()),
                           flight.status() == v1::FLIGHT_STATUS_RESTING});
    }
  }
}

void add_contacts_and_end(float radius, FlightAccount& account) {
  const v1::Flight& flight = account.flight;
  for (const v1::Hit& hit : flight.hits()) {
    if (hit.bounced())
      account.path.push_back(
          {hit.time(), vector_of(hit.position()) + vector_of(hit.normal()) * radius});
  }
  std::ranges::sort(std::span(account.path).subspan(1), {}, &PathPoint::time);
  account.path.push_back(
      {flight.time(), vector_of(flight.position()), flight.status() == v1::FLIGHT_STATUS_RESTING});
}

std::vector<BlastAccount> blasts_of(const v1::Shot& shot, const v1::FireResponse& response) {
  const v1::ShotResult& result = *response.results().rbegin();
  std::vector<BlastAccount> blasts;
  for (const v1::Explosion& explosion : result.explosions())
    blasts.push_back({explosion, result.view_time()});
  for (const v1::Flight& flight : flights_of(shot, response)) {
    for (const v1::Explosion& explosion : flight.explosions())
      blasts.push_back({explosion, flight.time()});
  }
  return blasts;
}

void add_covered(const FireFunction& fire, v1::FireRequest request,
                 std::vector<BlastAccount>& blasts) {
  const v1::Shot& shot = *request.shots().rbegin();
  v1::Weapon& weapon = request.mutable_setup()->mutable_weapons()->at(shot.weapon());
  weapon.mutable_blast()->set_cover(v1::COVER_NONE);
  const std::vector<BlastAccount> uncovered = blasts_of(shot, fire(request));
  for (size_t n = 0; n < blasts.size(); ++n) {
    for (const v1::Victim& victim : uncovered.at(n).explosion.victims()) {
      if (!std::ranges::binary_search(blasts[n].explosion.victims(), victim.entity(), {},
                                      &v1::Victim::entity))
        blasts[n].covered.push_back(victim);
    }
  }
}

}  // namespace

FireFunction fire_function(const Context& context, Backend& backend) {
  return [&context, &backend](const v1::FireRequest& request) {
    const StandardFloatMode mode;
    v1::FireResponse response;
    FireCall call(context, request, response);
    call.job().run(backend);
    call.respond();
    return response;
  };
}

std::map<uint32_t, double> Aftermath::damage(const v1::ShotResult& result) const {
  std::map<uint32_t, double> sums;
  for (const v1::Damage& each : result.damage()) sums[each.entity()] += each.amount();
  for (const FlightAccount& account : flights) {
    for (const v1::Damage& each : account.flight.damage()) sums[each.entity()] += each.amount();
  }
  return sums;
}

Aftermath aftermath_of(const FireFunction& fire, const v1::FireRequest& request,
                       const v1::FireResponse& response) {
  const v1::Shot& shot = *request.shots().rbegin();
  const v1::ShotResult& result = *response.results().rbegin();
  const PathPoint launch{result.view_time(),
                         vector_of(result.has_origin() ? result.origin() : shot.origin())};
  Aftermath aftermath{{}, blasts_of(shot, response)};
  for (v1::Flight& flight : flights_of(shot, response))
    aftermath.flights.push_back({std::move(flight), {launch}});
  if (!aftermath.flights.empty()) add_samples(fire, request, launch.time, aftermath.flights);
  for (FlightAccount& flight : aftermath.flights)
    add_contacts_and_end(request.setup().weapons().at(shot.weapon()).radius(), flight);
  if (!aftermath.blasts.empty()) add_covered(fire, request, aftermath.blasts);
  return aftermath;
}

}  // namespace salvo
