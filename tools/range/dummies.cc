#include "tools/range/dummies.h"

#include "host/conformance/arena.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

constexpr Vec3 kVertical{0, 1, 0};
constexpr float kStrafeMetres = 1.25F;  ///< To each side, so at 2.5 m/s on average.
constexpr int kStandingPlaces = 48;

struct Station {
  DummyKind kind;
  float metres;
  float bearing_degrees;  ///< To the left. Strafing apart, none hides another.
};

constexpr Station kStations[] = {
    {DummyKind::kStanding, 5, 26},     {DummyKind::kStanding, 10, 15},
    {DummyKind::kStanding, 25, 6},     {DummyKind::kStanding, 50, 1.5F},
    {DummyKind::kStrafing, 30, -2.5F}, {DummyKind::kStrafing, 15, -12},
    {DummyKind::kArmoured, 10, -22}};

const char* zone_of(const std::string& part) {
  if (part == "head" || part == "neck") return part == "head" ? "head" : "neck";
  if (part == "chest") return "chest";
  if (part == "stomach" || part == "pelvis") return "stomach";
  return part.ends_with("arm") || part.ends_with("hand") ? "arm" : "leg";
}

void add_scaled_body(const std::string& name, std::vector<PartSpec> parts,
                     const std::vector<std::string>& part_names, float metre, v1::Setup& setup) {
  for (PartSpec& part : parts) {
    part.shape.pose.position = part.shape.pose.position * metre;
    part.shape.half = part.shape.half * metre;
    part.shape.radius *= metre;
  }
  const Aabb bounds = make_player_body()->bounds;
  add_body(name, Body(std::move(parts), Aabb{bounds.low * metre, bounds.high * metre}), setup);
  auto part = setup.mutable_bodies()->at(name).mutable_parts()->begin();
  for (const std::string& part_name : part_names) (part++)->set_name(part_name);
}

Vec3 facing(float turn_degrees) {
  return rotate(rotation_about(kVertical, turn_degrees), Vec3{0, 0, -1});
}

/// The floor below a point at the eye's height, if a dummy there is in plain sight.
std::optional<Vec3> footing(const Mesh& level, Vec3 eye, Vec3 above, float metre) {
  const float drop = clear_distance(level, above, -kVertical, 3 * metre);
  if (drop == 3 * metre || drop < 0.5F * metre) return std::nullopt;
  const Vec3 feet = above - kVertical * drop;
  for (const float height : {0.3F, 1.0F, 1.7F}) {
    const Vec3 way = feet + kVertical * (height * metre) - eye;
    const float reach = length(way) + 0.4F * metre;
    if (clear_distance(level, eye, unit(way), reach) < reach) return std::nullopt;
  }
  return feet;
}

RangeLayout layout_from(const Mesh& level, Vec3 eye, float heading_degrees, float metre) {
  RangeLayout layout{eye, heading_degrees};
  for (const Station& station : kStations) {
    const float bearing = heading_degrees + station.bearing_degrees;
    const Vec3 above = eye + facing(bearing) * (station.metres * metre);
    const float side = station.kind == DummyKind::kStrafing ? kStrafeMetres : 0.3F;
    const Vec3 aside = facing(bearing + 90) * (side * metre);
    const std::optional<Vec3> feet = footing(level, eye, above, metre);
    if (feet && footing(level, eye, above + aside, metre) &&
        footing(level, eye, above - aside, metre))
      layout.dummies.push_back({station.kind, *feet, bearing + 180});
  }
  return layout;
}

/// It keeps one speed, and turns round within a quarter of a second.
float strafe_offset(double time) {
  const auto phase = static_cast<float>(time / kStrafeSeconds - std::floor(time / kStrafeSeconds));
  const float zigzag = 4 * abs(phase - 0.5F) - 1;
  const float into_turn = max(abs(zigzag) - 0.75F, 0);
  return std::copysign(abs(zigzag) - 2 * into_turn * into_turn, zigzag) * (kStrafeMetres / 0.875F);
}

}  // namespace

void add_dummy_bodies(float metre, v1::Setup& setup) {
  std::vector<PartSpec> parts = make_player_body()->specs();
  std::vector<std::string> names = player_part_names();
  for (size_t n = 0; n < parts.size(); ++n) parts[n].zone = zone_of(names[n]);
  add_scaled_body("dummy", parts, names, metre, setup);

  parts.push_back({.shape = sphere_shape({0, 1.72F, 0.035F}, 0.14F), .damage_multiplier = 1.5F});
  parts.push_back({.shape = box_shape({0, 1.24F, 0}, {0.21F, 0.22F, 0.15F}),
                   .damage_multiplier = 0.5F,
                   .major = true});
  parts.end()[-2].zone = parts.back().zone = "armour";
  names.insert(names.end(), {"helmet", "vest"});
  add_scaled_body("armoured", parts, names, metre, setup);
}

RangeLayout lay_out_range(const Mesh& level, float metre) {
  // The built-in arena has a clear lane from here.
  RangeLayout best = layout_from(level, Vec3{0, kPlayerEyeHeight, 26} * metre, 0, metre);
  if (best.dummies.size() == std::size(kStations)) return best;

  MeshData in_metres = level.data();
  for (Vec3& position : in_metres.positions) position = position / metre;
  const Mesh walkable(std::move(in_metres));
  SeededRandom random(1);
  best.dummies.clear();
  for (int place = 0; place < kStandingPlaces; ++place) {
    const Vec3 eye = (find_standing_place(walkable, random) + kVertical * kPlayerEyeHeight) * metre;
    for (int heading = 0; heading < 360; heading += 5) {
      RangeLayout layout = layout_from(level, eye, static_cast<float>(heading), metre);
      if (layout.dummies.size() > best.dummies.size()) best = std::move(layout);
    }
  }
  return best;
}

void add_dummy_snapshots(std::span<const Dummy> dummies, float metre, double from_time,
                         double to_time, google::protobuf::RepeatedPtrField<v1::Snapshot>& list) {
  const double first = std::floor(from_time / kDummySnapshotSeconds);
  const auto count = static_cast<int>(std::ceil(to_time / kDummySnapshotSeconds) - first) + 1;
  for (int n = 0; n < count; ++n) {
    v1::Snapshot& snapshot = *list.Add();
    const double time = (first + n) * kDummySnapshotSeconds;
    snapshot.set_time(time);
    for (uint32_t index = 0; index < dummies.size(); ++index) {
      const Dummy& dummy = dummies[index];
      EntitySpec entity{.id = index + 1,
                        .pose = {dummy.position, rotation_about(kVertical, dummy.turn_degrees)},
                        .persistent = dummy.kind != DummyKind::kStrafing};
      if (entity.persistent && n > 0) continue;
      if (dummy.kind == DummyKind::kStrafing) {
        entity.pose.position = to_world(entity.pose, Vec3{strafe_offset(time) * metre, 0, 0});
        entity.speed = static_cast<float>(4 * kStrafeMetres / kStrafeSeconds) * metre;
        entity.part_moves = stride_moves(static_cast<float>(360 * (time - std::floor(time))));
        for (Pose& move : entity.part_moves) move.position = move.position * metre;
      }
      describe(entity, dummy.kind == DummyKind::kArmoured ? "armoured" : "dummy",
               *snapshot.add_entities());
    }
  }
}

}  // namespace salvo
