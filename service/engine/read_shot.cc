#include "service/engine/read_shot.h"

#include "service/engine/read_weapon.h"

namespace salvo {
namespace {

constexpr size_t kMaxLookFrames = 256;

Offset read_state_offset(const v1::Offset& message, const Field& at) {
  constexpr Range kCapAndRounding{-kMaxRecoilDegrees - 1, kMaxRecoilDegrees + 1};
  return {checked(message.right_degrees(), kCapAndRounding, at.field("right_degrees")),
          checked(message.up_degrees(), kCapAndRounding, at.field("up_degrees"))};
}

ViewBlend read_view_blend(const v1::ViewBlend& message, const Field& at) {
  const ViewBlend blend{checked(message.from_time(), kTime, at.field("from_time")),
                        checked(message.to_time(), kTime, at.field("to_time"))};
  if (blend.to_time < blend.from_time) at.field("to_time").refuse("must not be before from_time");
  return blend;
}

std::vector<uint32_t> read_ids(const google::protobuf::RepeatedField<uint32_t>& ids,
                               const Field& at) {
  check_count(ids.size(), kMaxListedIds, at);
  return {ids.begin(), ids.end()};
}

void read_aim(const v1::Shot& message, const WeaponView& weapon, const Field& at, ShotSpec& shot) {
  shot.origin = checked(message.origin(), kCoordinate, at.field("origin"));
  if (message.has_eye()) shot.eye = checked(message.eye(), kCoordinate, at.field("eye"));
  const bool may_aim_itself =
      weapon.tactical.enabled && message.target() != 0 && !message.has_segment();
  if (message.has_aim() || !(may_aim_itself || message.detonate())) {
    shot.aim = checked(message.aim(), kFinite, at.field("aim"));
    if (is_zero(*shot.aim)) at.field("aim").refuse("must not be zero");
  }
  check_count(message.look_size(), kMaxLookFrames, at.field("look"));
  for (int i = 0; i < message.look_size(); ++i)
    shot.look.push_back(checked(message.look(i), at.item("look", i)));
  const Range interval{0, kDuration.high, weapon.inertia.enabled && message.look_size() > 1};
  shot.look_interval_seconds =
      checked(message.look_interval_seconds(), interval, at.field("look_interval_seconds"));
  if (message.has_spread_scale()) {
    shot.spread_scale =
        checked(message.spread_scale(), {0, kMaxSpreadScale}, at.field("spread_scale"));
  }
  shot.skill = checked(message.skill(), kFactor, at.field("skill"));
  if (message.has_stance()) shot.stance = checked(message.stance(), kFactor, at.field("stance"));
  if (message.has_focus()) shot.focus = checked(message.focus(), kFactor, at.field("focus"));
}

void read_flight(const v1::Shot& message, const WeaponView& weapon, const Field& at,
                 ShotSpec& shot) {
  shot.min_distance = checked(message.min_distance(), kAmount, at.field("min_distance"));
  if (message.has_first_length())
    shot.first_length = checked(message.first_length(), kLength, at.field("first_length"));
  if (!message.has_segment()) return;
  const Field here = at.field("segment");
  if (message.has_first_length()) here.refuse("and first_length must not both be set");
  if (message.has_eye()) here.refuse("and eye must not both be set");
  const v1::Segment& segment = message.segment();
  shot.segment = {checked(segment.length(), kLength, here.field("length")),
                  checked(segment.travelled(), kAmount, here.field("travelled"))};
  if (segment.has_penetration_left()) {
    shot.segment->penetration_left = checked(segment.penetration_left(), {0, weapon.penetration},
                                             here.field("penetration_left"));
  }
  shot.segment->inside = checked(segment.inside(), kSize, here.field("inside"));
  shot.segment->pierced = checked(segment.pierced(), kPiercedBodies, here.field("pierced"));
}

void read_launch(const v1::Shot& message, const WeaponView& weapon, const Field& at,
                 ShotSpec& shot) {
  shot.detonate = message.detonate();
  if (shot.detonate && !weapon.blast.enabled)
    at.field("detonate").refuse("needs a weapon with a blast");
  if (shot.detonate && message.has_segment())
    at.field("segment").refuse("and detonate must not both be set");
  shot.velocity = checked(message.velocity(), kVelocity, at.field("velocity"));
  if (message.has_speed_scale())
    shot.speed_scale = checked(message.speed_scale(), {0, 100}, at.field("speed_scale"));
  if (message.has_fuse_seconds())
    shot.fuse_seconds = checked(message.fuse_seconds(), kDuration, at.field("fuse_seconds"));
  if (!weapon.projectile.enabled) return;
  if (message.has_segment()) at.field("segment").refuse("does not go with a projectile");
  if (message.has_first_length()) at.field("first_length").refuse("does not go with a projectile");
  if (shot.fuse_seconds)
    check_step_count(*shot.fuse_seconds, weapon.projectile, at.field("fuse_seconds"));
}

}  // namespace

RecoilState read_recoil_state(const v1::RecoilState& message, const Field& at) {
  Vec3 start_aim = checked(message.start_aim(), kFinite, at.field("start_aim"));
  // A direction that Salvo returned must round-trip exactly, and normalising it again could change
  // its last bit.
  if (!(abs(dot(start_aim, start_aim) - 1) < 1e-5F)) start_aim = unit(start_aim);
  return {checked(message.time(), kTime, at.field("time")),
          read_state_offset(message.from_offset(), at.field("from_offset")),
          read_state_offset(message.to_offset(), at.field("to_offset")),
          start_aim,
          checked(message.bloom(), {0, kMaxBloom}, at.field("bloom")),
          message.round(),
          1};
}

ShotSpec read_shot(const v1::Shot& message, const Setup& setup) {
  const Field at;
  if (message.id() == 0) at.field("id").refuse("must not be 0");
  return read_unnumbered_shot(message, setup, at);
}

ShotSpec read_unnumbered_shot(const v1::Shot& message, const Setup& setup, const Field& at) {
  const std::optional<uint32_t> weapon = setup.find_weapon(message.weapon());
  if (!weapon)
    at.field("weapon").refuse("is " + in_quotes(message.weapon()) +
                              ", which is not in setup.weapons");

  ShotSpec shot{message.id(), message.shooter(), *weapon};
  read_aim(message, setup.view().weapons[*weapon], at, shot);
  read_launch(message, setup.view().weapons[*weapon], at, shot);
  read_flight(message, setup.view().weapons[*weapon], at, shot);
  shot.time = checked(message.time(), kTime, at.field("time"));
  if (message.has_view_time())
    shot.view_time = checked(message.view_time(), kTime, at.field("view_time"));
  if (message.has_view_blend())
    shot.view_blend = read_view_blend(message.view_blend(), at.field("view_blend"));
  if (message.has_state()) shot.state = read_recoil_state(message.state(), at.field("state"));
  shot.continues = message.continues();
  shot.target = message.target();
  shot.ignore = read_ids(message.ignore(), at.field("ignore"));
  shot.present = read_ids(message.present(), at.field("present"));
  shot.controller = message.controller();
  shot.dry = message.dry();
  if (message.has_team()) shot.team = message.team();
  return shot;
}

}  // namespace salvo
