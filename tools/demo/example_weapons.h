#pragma once

#include <array>
#include <span>

#include "salvo/v1/service.pb.h"

namespace salvo {

/// A file of examples/weapons, built into the program.
struct ExampleWeapon {
  const char* name;
  const char* json;
};

[[nodiscard]] std::span<const ExampleWeapon> example_weapons();

/// Each is the name of an example file, and of the one weapon in it.
inline constexpr std::array kDemoWeapons{
    "shotgun",        "assault-rifle", "hand-cannon", "tactical-carbine",
    "marksman-rifle", "hand-grenade",  "rocket"};

/// The demo's weapons, a "player" body, and costs for the arena's materials.
[[nodiscard]] v1::Setup example_setup(const std::string& level_id, uint64_t seed);

}  // namespace salvo
