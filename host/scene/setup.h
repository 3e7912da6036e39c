#pragma once

#include <map>

#include "host/scene/body.h"
#include "kernels/aim/cadence.h"
#include "kernels/scene/scene.h"

namespace salvo {

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

/// A weapon with the lists that its view refers to. The view's own spans are set by `Setup`.
struct WeaponSpec {
  WeaponView view;
  std::vector<FalloffPoint> falloff;
  std::vector<Offset> spread_offsets;
  std::vector<Offset> recoil_pattern;
  std::vector<float> inertia_weights;
  ByName<float> zone_multipliers;
  std::vector<FalloffPoint> blast_falloff;
  Cadence cadence;
};

struct SetupSpec {
  Rules rules;
  double max_rewind_seconds = 1;
  SharedMesh level;            ///< May be null.
  ByName<Material> materials;  ///< Their keys are set by `Setup`.
  ByName<WeaponSpec> weapons;
  std::vector<Voxel> voxels;  ///< In any order. Those at one place add up.
};

/// What stays the same from tick to tick, bodies aside: entities hold those. It never changes.
class Setup {
 public:
  explicit Setup(SetupSpec spec);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  [[nodiscard]] const SetupSpec& spec() const { return spec_; }
  /// A scene with no entities or lists yet.
  [[nodiscard]] const SceneView& view() const { return view_; }

  /// Whether bullets or sight get through any of its materials.
  [[nodiscard]] bool has_open_materials() const { return has_open_materials_; }

  /// Weapons are numbered in order of name.
  [[nodiscard]] std::optional<uint32_t> find_weapon(std::string_view name) const;
  [[nodiscard]] const std::string& weapon_name(uint32_t index) const {
    return weapon_names_[index];
  }
  [[nodiscard]] const Cadence& cadence(uint32_t weapon) const {
    return spec_.weapons.at(weapon_names_[weapon]).cadence;
  }

  [[nodiscard]] const DeviceCopies& device_copies() const { return device_copies_; }

 private:
  DeviceCopies device_copies_;
  SetupSpec spec_;
  std::vector<Material> materials_;
  std::vector<WeaponView> weapons_;
  std::vector<std::vector<ZoneMultiplier>> zone_multipliers_;  ///< For each weapon.
  std::vector<std::string> weapon_names_;
  std::vector<Voxel> voxels_;
  SceneView view_;
  bool has_open_materials_ = false;
};

using SharedSetup = std::shared_ptr<const Setup>;

}  // namespace salvo
