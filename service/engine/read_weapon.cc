#include "service/engine/read_weapon.h"

#include <fmt/format.h>

#include "kernels/ballistics/flight_state.h"
#include "service/engine/attachments.h"

namespace salvo {
namespace {

constexpr Range kTurn{-180, 180};
constexpr Range kHalfAngle{0, 180};
constexpr Range kCircle{0, 89};
constexpr Range kBloom{0, kMaxBloom};
constexpr Range kLeadSeconds{-10, 10};
constexpr size_t kMaxListLength = kMaxPellets;

class WeaponReader {
 public:
  WeaponReader(const v1::Weapon& weapon, const Field& at) : attachments_(weapon, at) {
    WeaponView& view = spec_.view;
    view.range = number(weapon.range(), kLength, at.field("range"));
    view.damage = number(weapon.damage(), kAmount, at.field("damage"));
    view.penetration = number(weapon.penetration(), kAmount, at.field("penetration"));
    view.pellets = attachments_.count(weapon.has_pellets() ? weapon.pellets() : view.pellets,
                                      {1, kMaxPellets}, at.field("pellets"));
    view.reticle = offset(weapon.reticle(), at.field("reticle"));
    spec_.falloff = falloff(weapon.falloff(), at);
    read_spread(weapon.spread(), at.field("spread"));
    if (weapon.has_recoil()) read_recoil(weapon.recoil(), at.field("recoil"));
    if (weapon.has_inertia()) read_inertia(weapon.inertia(), at.field("inertia"));
    if (weapon.has_assist()) read_assist(weapon.assist(), at.field("assist"));
    if (weapon.has_tilt()) read_tilt(weapon.tilt(), at.field("tilt"));
    if (weapon.has_tactical()) read_tactical(weapon.tactical(), at.field("tactical"));
    read_zones(weapon, at);
    read_pierce(weapon.pierce(), at.field("pierce"));
    read_thickness(weapon, at);
    if (weapon.has_projectile()) read_projectile(weapon.projectile(), at.field("projectile"));
    if (weapon.has_projectile() && weapon.has_tactical())
      at.field("tactical").refuse("and projectile must not both be set");
    if (weapon.has_blast()) read_blast(weapon.blast(), at.field("blast"));
    read_cadence(weapon, at);
    attachments_.check_all_used();
  }

  [[nodiscard]] WeaponSpec take() { return std::move(spec_); }

 private:
  [[nodiscard]] float number(float value, const Range& range, const Field& at) {
    return attachments_.number(value, range, at);
  }

  [[nodiscard]] Offset offset(const v1::Offset& message, const Field& at) {
    return {number(message.right_degrees(), kTurn, at.field("right_degrees")),
            number(message.up_degrees(), kTurn, at.field("up_degrees"))};
  }

  [[nodiscard]] std::vector<Offset> offsets(
      const google::protobuf::RepeatedPtrField<v1::Offset>& list, const char* name,
      const Field& at) {
    check_count(list.size(), kMaxListLength, at.field(name));
    std::vector<Offset> all;
    all.reserve(list.size());
    attachments_.allow_wildcards(name, {"right_degrees", "up_degrees"}, at);
    for (int i = 0; i < list.size(); ++i) all.push_back(offset(list[i], at.item(name, i)));
    return all;
  }

  [[nodiscard]] std::vector<FalloffPoint> falloff(
      const google::protobuf::RepeatedPtrField<v1::FalloffPoint>& list, const Field& at) {
    check_count(list.size(), kMaxListLength, at.field("falloff"));
    std::vector<FalloffPoint> points;
    attachments_.allow_wildcards("falloff", {"distance", "scale"}, at);
    Range farther = kAmount;
    for (int i = 0; i < list.size(); ++i) {
      const Field point = at.item("falloff", i);
      points.push_back({number(list[i].distance(), farther, point.field("distance")),
                        number(list[i].scale(), kFactor, point.field("scale"))});
      farther = {points.back().distance, kAmount.high, true};
    }
    return points;
  }

  void read_spread(const v1::Spread& message, const Field& at) {
    Spread& spread = spec_.view.spread;
    if (message.has_ball()) {
      const v1::BallSpread& ball = message.ball();
      const Field here = at.field("ball");
      spread.kind = SpreadKind::kBall;
      spread.amount = number(ball.amount(), kFactor, here.field("amount"));
      spread.vertical_scale =
          number(ball.has_vertical_scale() ? ball.vertical_scale() : spread.vertical_scale,
                 {0, 100}, here.field("vertical_scale"));
    } else if (message.has_cone()) {
      spread.kind = SpreadKind::kCone;
      spread.half_angle_degrees = number(message.cone().half_angle_degrees(), kHalfAngle,
                                         at.field("cone").field("half_angle_degrees"));
    } else if (message.has_pattern()) {
      const Field here = at.field("pattern");
      spread.kind = SpreadKind::kPattern;
      spec_.spread_offsets = offsets(message.pattern().offsets(), "offsets", here);
      if (spec_.spread_offsets.size() < spec_.view.pellets) {
        here.field("offsets").refuse(fmt::format("has {} entries for {} pellets",
                                                 spec_.spread_offsets.size(), spec_.view.pellets));
      }
    }
  }

  void read_recoil(const v1::Recoil& message, const Field& at) {
    Recoil& recoil = spec_.view.recoil;
    recoil.enabled = true;
    recoil.top_degrees = number(message.top_degrees(), kTurn, at.field("top_degrees"));
    recoil.bottom_degrees = number(message.bottom_degrees(), kTurn, at.field("bottom_degrees"));
    if (recoil.bottom_degrees > recoil.top_degrees)
      at.field("bottom_degrees").refuse("must not be above top_degrees");
    recoil.left_degrees = number(message.left_degrees(), {-180, 0}, at.field("left_degrees"));
    recoil.right_degrees = number(message.right_degrees(), kHalfAngle, at.field("right_degrees"));
    recoil.side_degrees = number(message.side_degrees(), kTurn, at.field("side_degrees"));
    spec_.recoil_pattern = offsets(message.pattern(), "pattern", at);
    if (message.has_max_degrees()) {
      recoil.max_degrees =
          number(message.max_degrees(), {0, kMaxRecoilDegrees}, at.field("max_degrees"));
    }
    recoil.kick_seconds = number(message.kick_seconds(), kDuration, at.field("kick_seconds"));
    recoil.recovery_delay_seconds =
        number(message.recovery_delay_seconds(), kDuration, at.field("recovery_delay_seconds"));
    recoil.recovery_seconds =
        number(message.recovery_seconds(), {0, kDuration.high, true}, at.field("recovery_seconds"));
    recoil.bloom_per_round = number(message.bloom_per_round(), kBloom, at.field("bloom_per_round"));
    if (message.has_max_bloom())
      recoil.max_bloom = number(message.max_bloom(), kBloom, at.field("max_bloom"));
  }

  void read_inertia(const v1::Inertia& message, const Field& at) {
    Inertia& inertia = spec_.view.inertia;
    inertia.enabled = true;
    const auto weights = static_cast<uint32_t>(message.weights_size());
    check_count(weights, kMaxInertiaWindow, at.field("weights"));
    attachments_.allow_wildcards("weights", {nullptr}, at);
    for (int i = 0; i < message.weights_size(); ++i) {
      // The newest step counts in every window, so no sum of weights is zero.
      const Range range{0, kFactor.high, i + 1 == message.weights_size()};
      spec_.inertia_weights.push_back(number(message.weights(i), range, at.item("weights", i)));
    }
    if (weights > 0) inertia.window = std::min(inertia.window, weights);
    inertia.window = attachments_.count(message.has_window() ? message.window() : inertia.window,
                                        {1, kMaxInertiaWindow}, at.field("window"));
    if (weights > 0 && weights < inertia.window) {
      at.field("weights").refuse(
          fmt::format("has {} entries for a window of {}", weights, inertia.window));
    }
    inertia.follow_rate = number(message.follow_rate(), kFactor, at.field("follow_rate"));
    inertia.aim_share = number(message.aim_share(), kFraction, at.field("aim_share"));
    inertia.has_lead = message.has_lead_seconds();
    if (inertia.has_lead)
      inertia.lead_seconds = number(message.lead_seconds(), kLeadSeconds, at.field("lead_seconds"));
  }

  void read_assist(const v1::Assist& message, const Field& at) {
    Assist& assist = spec_.view.assist;
    assist.enabled = true;
    assist.per_ray = message.per_ray();
    assist.critical_degrees =
        number(message.critical_degrees(), kCircle, at.field("critical_degrees"));
    assist.hit_degrees = number(message.hit_degrees(), kCircle, at.field("hit_degrees"));
    assist.pull_degrees = number(message.pull_degrees(), kCircle, at.field("pull_degrees"));
    assist.sticky_inner_degrees =
        number(message.sticky_inner_degrees(), kCircle, at.field("sticky_inner_degrees"));
    assist.sticky_outer_degrees =
        number(message.sticky_outer_degrees(), kCircle, at.field("sticky_outer_degrees"));
    if (assist.sticky_inner_degrees > assist.sticky_outer_degrees) {
      at.field("sticky_inner_degrees").refuse("must not be above sticky_outer_degrees");
    }
    assist.sticky_scale =
        number(message.has_sticky_scale() ? message.sticky_scale() : assist.sticky_scale, kFraction,
               at.field("sticky_scale"));
    assist.effective_range =
        number(message.effective_range(), kLength, at.field("effective_range"));
    const float usual_falloff = min(1.25F * assist.effective_range, kMaxDistance);
    assist.falloff_range =
        number(message.has_falloff_range() ? message.falloff_range() : usual_falloff,
               {assist.effective_range, kMaxDistance}, at.field("falloff_range"));
  }

  void read_tilt(const v1::Tilt& message, const Field& at) {
    spec_.view.tilt = {
        number(message.max_degrees(), kHalfAngle, at.field("max_degrees")),
        number(message.base_defense(), kAmount, at.field("base_defense")),
        number(message.defense_per_distance(), kAmount, at.field("defense_per_distance")),
        number(message.defense_per_speed(), kAmount, at.field("defense_per_speed"))};
  }

  void read_tactical(const v1::Tactical& message, const Field& at) {
    Tactical& tactical = spec_.view.tactical;
    tactical.enabled = true;
    tactical.inner_fraction =
        number(message.has_inner_fraction() ? message.inner_fraction() : tactical.inner_fraction,
               {0, 1, true}, at.field("inner_fraction"));
    tactical.graze_scale =
        number(message.has_graze_scale() ? message.graze_scale() : tactical.graze_scale, kFraction,
               at.field("graze_scale"));
  }

  void read_zones(const v1::Weapon& weapon, const Field& at) {
    constexpr const char* kName = "zone_multipliers";
    check_count(weapon.zone_multipliers().size(), kMaxListLength, at.field(kName));
    for (const auto* entry : sorted_entries(weapon.zone_multipliers())) {
      const std::string& zone = entry->first;
      if (zone.empty()) at.entry(kName, zone).refuse("needs a name");
      check_name(zone, at.entry(kName, zone));
      spec_.zone_multipliers[zone] = attachments_.entry(entry->second, kFactor, kName, zone, at);
    }
  }

  void read_pierce(const v1::Pierce& message, const Field& at) {
    Pierce& pierce = spec_.view.pierce;
    pierce.count = attachments_.count(message.count(), kPiercedBodies, at.field("count"));
    pierce.damage_scale =
        number(message.has_damage_scale() ? message.damage_scale() : pierce.damage_scale, kFraction,
               at.field("damage_scale"));
  }

  void read_thickness(const v1::Weapon& weapon, const Field& at) {
    Thickness& thickness = spec_.view.thickness;
    thickness.radius = number(weapon.radius(), kSweepRadius, at.field("radius"));
    thickness.hitbox_radius =
        number(weapon.has_hitbox_radius() ? weapon.hitbox_radius() : thickness.radius, kSweepRadius,
               at.field("hitbox_radius"));
    if (thickness.radius > 0 && spec_.view.penetration > 0)
      at.field("radius").refuse("and penetration must not both be above 0");
    spec_.view.damage_once = weapon.damage_once();
  }

  void read_projectile(const v1::Projectile& message, const Field& at) {
    Projectile& projectile = spec_.view.projectile;
    projectile.enabled = true;
    projectile.sticks = message.sticks();
    projectile.speed = number(message.speed(), {0, kVelocity.high, true}, at.field("speed"));
    projectile.gravity = number(message.gravity(), kFactor, at.field("gravity"));
    projectile.drag = number(message.drag(), kFactor, at.field("drag"));
    projectile.linear_drag = number(message.linear_drag(), kFactor, at.field("linear_drag"));
    projectile.lifetime_seconds =
        number(message.lifetime_seconds(), {0, kDuration.high, true}, at.field("lifetime_seconds"));
    projectile.step_seconds =
        number(message.has_step_seconds() ? message.step_seconds() : projectile.step_seconds,
               {1e-5F, kDuration.high}, at.field("step_seconds"));
    check_step_count(projectile.lifetime_seconds, projectile, at.field("lifetime_seconds"));
    if (message.has_bounce()) read_bounce(message.bounce(), at.field("bounce"));
  }

  void read_bounce(const v1::Bounce& message, const Field& at) {
    Bounce& bounce = spec_.view.projectile.bounce;
    bounce.enabled = true;
    bounce.off_hitboxes = message.off_hitboxes();
    bounce.restitution = number(message.restitution(), kFraction, at.field("restitution"));
    bounce.friction = number(message.friction(), {0, 100}, at.field("friction"));
    bounce.damping = number(message.damping(), kFraction, at.field("damping"));
    if (message.has_max_count())
      bounce.max_count = attachments_.count(message.max_count(), {0, kNone}, at.field("max_count"));
    bounce.max_degrees =
        number(message.has_max_degrees() ? message.max_degrees() : bounce.max_degrees, {0, 90},
               at.field("max_degrees"));
    bounce.damage_scale =
        number(message.has_damage_scale() ? message.damage_scale() : bounce.damage_scale, kFraction,
               at.field("damage_scale"));
    bounce.rest_speed =
        number(message.has_rest_speed() ? message.rest_speed() : spec_.view.projectile.gravity / 20,
               kFactor, at.field("rest_speed"));
  }

  void read_blast(const v1::Blast& message, const Field& at) {
    Blast& blast = spec_.view.blast;
    blast.enabled = true;
    blast.spares_direct_hit = message.spares_direct_hit();
    check_enum(v1::Cover_IsValid(message.cover()), message.cover(), at.field("cover"));
    blast.cover = static_cast<Cover>(message.cover());
    blast.radius = number(message.radius(), {0, kSize.high, true}, at.field("radius"));
    blast.damage = number(message.damage(), kAmount, at.field("damage"));
    blast.lift = number(message.lift(), kSize, at.field("lift"));
    blast.self_scale = number(message.has_self_scale() ? message.self_scale() : blast.self_scale,
                              kFactor, at.field("self_scale"));
    spec_.blast_falloff = falloff(message.falloff(), at);
  }

  void read_cadence(const v1::Weapon& weapon, const Field& at) {
    Cadence& cadence = spec_.cadence;
    if (weapon.has_rounds_per_minute()) {
      cadence.round_seconds =
          60 / number(weapon.rounds_per_minute(), {0.02F, 1e6}, at.field("rounds_per_minute"));
    }
    if (weapon.has_magazine())
      cadence.magazine = attachments_.count(weapon.magazine(), {1, 1e6}, at.field("magazine"));
    cadence.reload_seconds = number(weapon.reload_seconds(), kDuration, at.field("reload_seconds"));
  }

  Attachments attachments_;
  WeaponSpec spec_;
};

}  // namespace

void check_step_count(float seconds, const Projectile& projectile, const Field& at) {
  if (const double steps = std::ceil(double{seconds} / projectile.step_seconds);
      steps > kMaxFlightSteps) {
    at.refuse(fmt::format("is {} steps, and the limit is {}: raise projectile.step_seconds", steps,
                          kMaxFlightSteps));
  }
}

WeaponSpec read_weapon(const v1::Weapon& message, const Field& at) {
  return WeaponReader(message, at).take();
}

}  // namespace salvo
