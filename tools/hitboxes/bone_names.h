// What the usual names of bones mean.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace salvo {

enum class BoneKind : uint8_t {
  kUnknown,
  kHead,
  kNeck,
  kSpine,
  kShoulder,  ///< A clavicle in most rigs, and the upper arm in some.
  kUpperArm,
  kForearm,
  kHand,
  kLeg,
  kFoot,
  kMinor,      ///< Part of the bone above it: a finger, a jaw, a twist bone.
  kAccessory,  ///< Not part of the body: hair, a cape, a weapon.
};

/// In lower case, without a namespace: "rig:LeftUpLeg.001" gives left, up, leg and 001.
[[nodiscard]] std::vector<std::string> words_of_bone(std::string_view name);

[[nodiscard]] BoneKind kind_of_bone(std::string_view name);

}  // namespace salvo
