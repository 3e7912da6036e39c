// A flight between requests: free of any scene, and as the bytes of `Flight.state`.
#pragma once

#include "host/scene/scene.h"
#include "kernels/ballistics/flight_state.h"
#include "service/engine/field.h"

namespace salvo {

/// It refers to no scene: the weapon and the lists of its `state` mean nothing.
struct LooseFlight {
  FlightState state{};
  std::string weapon;
  std::vector<uint32_t> ignore;
  std::vector<uint32_t> present;
};

/// With its weapon as the scene has it. It is cancelled if that is gone, or fires no projectile.
[[nodiscard]] FlightState placed_in(Scene& scene, const LooseFlight& flight);

/// For a flight that goes on.
void encode_flight(const Scene& scene, const FlightState& flight, std::string& bytes);

/// Refuses `at` unless the bytes are whole, and every number is one that a flight can have.
[[nodiscard]] LooseFlight decode_flight(std::string_view bytes, const Field& at);

}  // namespace salvo
