#include "service/engine/read_weapon.h"

#include <fmt/core.h>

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
    read_falloff(weapon, at);
    read_spread(weapon.spread(), at.field("spread"));
    if (weapon.has_recoil()) read_recoil(weapon.recoil(), at.field("recoil"));
    if (weapon.has_inertia()) read_inertia(weapon.inertia(), at.field("inertia"));
    if (weapon.has_assist()) read_assist(weapon.assist(), at.field("assist"));
    if (weapon.has_tilt()) read_tilt(weapon.tilt(), at.field("tilt"));
    if (weapon.has_tactical()) read_tactical(weapon.tactical(), at.field("tactical"));
    read_zones(weapon, at);
    read_pierce(weapon.pierce(), at.field("pierce"));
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
    for (int i = 0; i < list.size(); ++i) all.push_back(offset(list[i], at.item(name, i)));
    return all;
  }

  void read_falloff(const v1::Weapon& weapon, const Field& at) {
    check_count(weapon.falloff_size(), kMaxListLength, at.field("falloff"));
    Range farther = kAmount;
    for (int i = 0; i < weapon.falloff_size(); ++i) {
      const Field point = at.item("falloff", i);
      spec_.falloff.push_back(
          {number(weapon.falloff(i).distance(), farther, point.field("distance")),
           number(weapon.falloff(i).scale(), kFactor, point.field("scale"))});
      farther = {spec_.falloff.back().distance, kAmount.high, true};
    }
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

  Attachments attachments_;
  WeaponSpec spec_;
};

}  // namespace

WeaponSpec read_weapon(const v1::Weapon& message, const Field& at) {
  return WeaponReader(message, at).take();
}

}  // namespace salvo
