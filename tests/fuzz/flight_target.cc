// A flight's `state`, without its checksum. The target adds a right one, as a forger would.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "host/backends/reference/reference_backend.h"
#include "service/engine/engine.h"
#include "tests/fuzz/calls.h"
#include "tests/fuzz/mutate_message.h"
#include "tools/text/json_reader.h"

namespace salvo::fuzz {
namespace {

/// A floor, a hedge and a moving player, with weapons that bounce, stick and penetrate.
v1::FireRequest flight_world() {
  v1::FireRequest request;
  read_json(R"({"detail": "DETAIL_HITS", "setup": {
    "materials": {"hedge": {"depth_cost": 1}},
    "bodies": {
      "yard": {"parts": [
        {"role": "ROLE_OBSTACLE", "box": {"center": {"y": -2}, "half_extents": {"x": 50, "y": 1, "z": 50}}},
        {"role": "ROLE_OBSTACLE", "material": "hedge", "box": {"center": {"z": -3}, "half_extents": {"x": 5, "y": 5, "z": 2}}}]},
      "ball": {"parts": [{"sphere": {"radius": 1}}]}},
    "weapons": {
      "grenade": {"range": 99, "blast": {"radius": 9, "damage": 1}, "projectile":
        {"speed": 9, "gravity": 9, "lifetime_seconds": 2, "step_seconds": 0.05, "bounce": {"restitution": 0.5}}},
      "dart": {"range": 99, "damage": 1, "penetration": 9, "projectile":
        {"speed": 20, "drag": 0.01, "lifetime_seconds": 2, "step_seconds": 0.05, "sticks": true}}}},
    "snapshots": [
      {"time": 0, "entities": [{"id": 1, "body": "yard"}, {"id": 2, "body": "ball", "pose": {"position": {"z": -9}}}]},
      {"time": 1, "entities": [{"id": 1, "body": "yard"}, {"id": 2, "body": "ball", "pose": {"position": {"z": -8}}}]}]})",
            "flight_world", request);
  return request;
}

Seeds flight_seeds() {
  Engine engine(std::make_unique<ReferenceBackend>());
  v1::FireRequest request = flight_world();
  for (const char* weapon : {"grenade", "dart"}) {
    v1::Shot& shot = *request.add_shots();
    shot.set_weapon(weapon);
    shot.set_view_time(0);
    shot.mutable_aim()->set_z(-1);
  }
  Seeds seeds;
  for (const double until : {0.0, 0.15, 0.7, 1.9}) {
    request.set_until(until);
    const v1::FireResponse response = engine.fire(request);
    for (const v1::Flight& flight : response.flights()) {
      const std::string& state = flight.state();
      if (!state.empty()) seeds.push_back(state.substr(0, state.size() - sizeof(XXH64_hash_t)));
    }
  }
  return seeds;
}

void run_flight(const std::string& input) {
  const XXH64_hash_t checksum = XXH3_64bits(input.data(), input.size());
  static const v1::FireRequest world = flight_world();
  v1::FireRequest request = world;
  request.add_flights(input);
  request.mutable_flights(0)->append(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
  kCallsTarget.run(pack({{Rpc::kFire, ordered_bytes(request)}}));
}

void mutate_flight(std::string& input, Random& /*random*/) { mutate_bytes(input); }

}  // namespace

const Target kFlightTarget{"flight", run_flight, mutate_flight, flight_seeds};

}  // namespace salvo::fuzz
