// The range's targets: what they are made of, where they stand, and how they strafe.
#pragma once

#include "host/scene/mesh.h"
#include "salvo/v1/service.pb.h"

namespace salvo {

enum class DummyKind : uint8_t { kStanding, kStrafing, kArmoured };

inline constexpr double kStrafeSeconds = 2;  ///< There and back.
inline constexpr double kDummySnapshotSeconds = 1.0 / 16;

struct Dummy {
  DummyKind kind;
  Vec3 position;       ///< Of its feet, in the middle of a strafe.
  float turn_degrees;  ///< About the vertical, from facing -Z.
};

struct RangeLayout {
  Vec3 eye;
  float heading_degrees;  ///< As `turn_degrees`.
  std::vector<Dummy> dummies;
};

/// Adds the bodies "dummy" and "armoured". `metre` is in the weapons' unit, as are all lengths
/// here.
void add_dummy_bodies(float metre, v1::Setup& setup);

/// Finds the place with the best view of dummies from 5 to 50 m, and leaves out those that fit
/// nowhere. The level has Y up.
[[nodiscard]] RangeLayout lay_out_range(const Mesh& level, float metre);

/// Enough to span the two times. Dummy n is entity n + 1.
void add_dummy_snapshots(std::span<const Dummy> dummies, float metre, double from_time,
                         double to_time, google::protobuf::RepeatedPtrField<v1::Snapshot>& list);

}  // namespace salvo
