#pragma once

#include "host/scene/setup.h"
#include "salvo/v1/service.pb.h"

namespace salvo {

inline constexpr const char* kTrialWeapon = "weapon";
/// For a weapon that states none.
inline constexpr float kAssumedRoundsPerMinute = 600;

/// The weapon that the page has at the moment, in a setup with the dummies' bodies.
struct TrialWeapon {
  v1::Setup setup;
  WeaponSpec spec;  ///< With its attachments applied.
  float metre;
};

}  // namespace salvo
