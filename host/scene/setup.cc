#include "host/scene/setup.h"

#include <algorithm>

#include "host/span.h"

namespace salvo {
namespace {

std::vector<Voxel> sorted_and_merged(std::vector<Voxel> voxels) {
  std::sort(voxels.begin(), voxels.end(),
            [](const Voxel& a, const Voxel& b) { return a.index < b.index; });
  std::vector<Voxel> unique;
  for (const Voxel& voxel : voxels) {
    if (unique.empty() || unique.back().index < voxel.index) unique.push_back(voxel);
    unique.back().sides |= voxel.sides;
    unique.back().edges |= voxel.edges;
    unique.back().core = unique.back().core || voxel.core;
  }
  return unique;
}

}  // namespace

Setup::Setup(SetupSpec spec) : spec_(std::move(spec)), voxels_(sorted_and_merged(spec_.voxels)) {
  for (const auto& [name, material] : spec_.materials) {
    materials_.push_back(material);
    materials_.back().key = material_key_of(name);
    if (material.passage != Passage::kStops || material.see_through) has_open_materials_ = true;
  }
  std::sort(materials_.begin(), materials_.end(),
            [](const Material& a, const Material& b) { return a.key < b.key; });

  for (const auto& [name, weapon] : spec_.weapons) {
    WeaponView& view = weapons_.emplace_back(weapon.view);
    view.falloff = span_of(weapon.falloff);
    view.blast.falloff = span_of(weapon.blast_falloff);
    view.spread.offsets = span_of(weapon.spread_offsets);
    view.recoil.pattern = span_of(weapon.recoil_pattern);
    view.inertia.weights = span_of(weapon.inertia_weights);
    std::vector<ZoneMultiplier>& zones = zone_multipliers_.emplace_back();
    for (const auto& [zone, multiplier] : weapon.zone_multipliers) {
      zones.push_back({material_key_of(zone), multiplier});
    }
    std::ranges::sort(zones, {}, &ZoneMultiplier::zone);
    view.zone_multipliers = span_of(zones);
    weapon_names_.push_back(name);
  }

  view_.rules = spec_.rules;
  view_.level = spec_.level ? &spec_.level->view() : nullptr;
  if (spec_.level) {
    view_.level_patches = spec_.level->patches();
    view_.level_has_panes = std::ranges::any_of(materials_, [&](const Material& material) {
      return material.see_through && spec_.level->has_material(material.key);
    });
  }
  view_.materials = span_of(materials_);
  view_.weapons = span_of(weapons_);
  view_.voxels = span_of(voxels_);
}

std::optional<uint32_t> Setup::find_weapon(std::string_view name) const {
  const auto found = std::lower_bound(weapon_names_.begin(), weapon_names_.end(), name);
  if (found == weapon_names_.end() || *found != name) return std::nullopt;
  return static_cast<uint32_t>(found - weapon_names_.begin());
}

}  // namespace salvo
