#pragma once

#include <span>

#include "salvo/v1/service.pb.h"

namespace salvo {

/// A file of examples/weapons, built into the program.
struct ExampleWeapon {
  const char* name;
  const char* json;
};

[[nodiscard]] std::span<const ExampleWeapon> example_weapons();

/// Those weapons, a "player" body, and costs for the arena's materials.
[[nodiscard]] v1::Setup example_setup(const std::string& level_id, uint64_t seed);

}  // namespace salvo
