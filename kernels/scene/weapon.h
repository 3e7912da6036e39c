// A weapon as kernels see it: validated, with its defaults and attachments applied. The API's
// messages of the same names document each field.
#pragma once

#include "kernels/math/vec3.h"

namespace salvo {

inline constexpr uint32_t kMaxPellets = 4096;
inline constexpr uint32_t kMaxInertiaWindow = 64;

// Uncapped recoil and bloom level off here, which keeps every angle within `sincos_degrees`.
inline constexpr float kMaxRecoilDegrees = 36000;
inline constexpr float kMaxBloom = 100;
inline constexpr float kMaxSpreadScale = 100;

struct Offset {
  float right_degrees, up_degrees;
};

struct FalloffPoint {
  float distance, scale;
};

enum class SpreadKind : uint8_t { kExact, kBall, kCone, kPattern };

struct Spread {
  SpreadKind kind = SpreadKind::kExact;
  float amount = 0;
  float vertical_scale = 0.5F;
  float half_angle_degrees = 0;
  Span<const Offset> offsets;
};

struct Recoil {
  bool enabled = false;
  float top_degrees = 0, bottom_degrees = 0, left_degrees = 0, right_degrees = 0, side_degrees = 0;
  Span<const Offset> pattern;
  float max_degrees = kMaxRecoilDegrees;
  float kick_seconds = 0, recovery_delay_seconds = 0, recovery_seconds = 0;
  float bloom_per_round = 0;
  float max_bloom = kMaxBloom;
};

struct Inertia {
  bool enabled = false;
  uint32_t window = 5;
  Span<const float> weights;  ///< None, or at least `window`.
  float follow_rate = 0;
  float aim_share = 0;
  bool has_lead = false;
  float lead_seconds = 0;
};

struct Assist {
  bool enabled = false;
  bool per_ray = false;
  float critical_degrees = 0, hit_degrees = 0, pull_degrees = 0;
  float sticky_inner_degrees = 0, sticky_outer_degrees = 0;
  float sticky_scale = 0.5F;
  float effective_range = 0, falloff_range = 0;
};

struct Tilt {
  float max_degrees = 0;
  float base_defense = 0, defense_per_distance = 0, defense_per_speed = 0;
};

struct Tactical {
  bool enabled = false;
  float inner_fraction = 2.0F / 3;
  float graze_scale = 0.5F;
};

/// A hash of a zone's name, as a MaterialKey is of a material's. 0 is no zone.
using ZoneKey = uint64_t;

struct ZoneMultiplier {
  ZoneKey zone;
  float multiplier;
};

struct Pierce {
  uint32_t count = 0;
  float damage_scale = 1;
};

/// The radii of the sphere that a ray sweeps. Both are 0 for a thin ray.
struct Thickness {
  float radius = 0;  ///< Against the level and obstacles.
  float hitbox_radius = 0;
  /// A sphere that starts in a hitbox then hits it only if it moves toward it, as with a wall.
  bool bounces_off_hitboxes = false;

  [[nodiscard]] SALVO_HD float largest() const { return max(radius, hitbox_radius); }
};

[[nodiscard]] SALVO_HD inline bool is_thick(Thickness thickness) { return thickness.largest() > 0; }

struct Bounce {
  bool enabled = false;
  bool off_hitboxes = false;
  float restitution = 0, friction = 0, damping = 0;
  uint32_t max_count = kNone;
  float max_degrees = 90;
  float damage_scale = 1;
  float rest_speed = 0;
};

struct Projectile {
  bool enabled = false;
  bool sticks = false;
  float speed = 0, gravity = 0, drag = 0, linear_drag = 0;
  float lifetime_seconds = 0;
  float step_seconds = 1.0F / 256;
  Bounce bounce;
};

enum class Cover : uint8_t { kAny, kShare, kIgnored };

struct Blast {
  bool enabled = false;
  bool spares_direct_hit = false;
  Cover cover = Cover::kAny;
  float radius = 0, damage = 0, lift = 0;
  float self_scale = 1;
  Span<const FalloffPoint> falloff;
};

struct WeaponView {
  float range = 0;
  float damage = 0;
  float penetration = 0;
  uint32_t pellets = 1;
  Span<const FalloffPoint> falloff;
  Offset reticle{};
  Spread spread;
  Recoil recoil;
  Inertia inertia;
  Assist assist;
  Tilt tilt;
  Tactical tactical;
  Span<const ZoneMultiplier> zone_multipliers;  ///< In order of key.
  Pierce pierce;
  Thickness thickness;
  bool damage_once = false;
  Projectile projectile;
  Blast blast;
};

}  // namespace salvo
