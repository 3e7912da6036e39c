#include "tools/demo/example_weapons.h"

#include "host/conformance/arena.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"

namespace salvo {

std::span<const ExampleWeapon> example_weapons() {
  static constexpr ExampleWeapon kAll[] = {
#include "example_weapons.inc"
  };
  return kAll;
}

v1::Setup example_setup(const std::string& level_id, uint64_t seed) {
  v1::Setup setup;
  for (const ExampleWeapon& weapon : example_weapons()) {
    if (std::ranges::count(kDemoWeapons, std::string_view(weapon.name)) == 0) continue;
    v1::Setup file;
    read_json(weapon.json, weapon.name, file);
    setup.MergeFrom(file);
  }
  setup.set_level(level_id);
  setup.set_seed(seed);
  add_body("player", *make_player_body(), setup);
  auto part = setup.mutable_bodies()->at("player").mutable_parts()->begin();
  for (const std::string& name : player_part_names()) (part++)->set_name(name);
  auto& materials = *setup.mutable_materials();
  materials["glass"].set_surface_cost(1);
  materials["glass"].set_see_through(true);
  materials["leaves"].set_surface_cost(0);
  materials["wood"].set_depth_cost(10);
  return setup;
}

}  // namespace salvo
