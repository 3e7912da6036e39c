// What a ray reports, and how hard it hits.
#pragma once

#include "kernels/geometry/mesh.h"
#include "kernels/scene/entity.h"
#include "kernels/scene/weapon.h"

namespace salvo {

enum class HitKind : uint32_t { kLevel, kHitbox, kObstacle, kVolume, kCosmetic, kTrueHit, kGraze };

enum class Harm : uint32_t { kHarmless, kDamage, kCriticalDamage };

inline constexpr float kNoExit = -1;

// Results are compared and hashed as bytes, so their structs have no padding.
struct Hit {
  uint32_t ray;
  HitKind kind;
  uint32_t entity;
  uint32_t part;
  uint32_t triangle;
  float distance;
  float exit_distance;
  Vec3 position;
  Vec3 normal;
  float damage;
  Harm harm;
  uint32_t unused;
  MaterialKey material;
};

struct RayOutcome {
  Vec3 direction;
  float distance;
  float penetration_left;
  uint32_t stopped;
  /// How far behind its end the ray went into what it is still passing; 0 in the open.
  float inside;
  uint32_t pierced;  ///< Bodies, with those of earlier segments.
  // Only if it was stopped, and its weapon has a blast.
  Vec3 blast_position{};
  uint32_t stopped_by = 0;  ///< An entity; 0 for the level.
};

/// One shot's damage to one entity. Entries for each of its obstacle parts that were hit follow it,
/// in order of part.
struct Damage {
  uint32_t entity;
  float amount;
  uint32_t critical;
  uint32_t part;  ///< The one that took `largest_hit`.
  float largest_hit;
  uint32_t is_of_part;  ///< Only `part` took this damage, which the entity's entry includes.
};

[[nodiscard]] SALVO_HD inline float falloff_at(Span<const FalloffPoint> points, float distance) {
  if (points.empty()) return 1;
  const uint32_t next =
      partition_point(points.size, [&](uint32_t i) { return points[i].distance <= distance; });
  if (next == 0) return points[0].scale;
  const FalloffPoint from = points[next - 1];
  if (next == points.size) return from.scale;
  const FalloffPoint to = points[next];
  return lerp(from.scale, to.scale, (distance - from.distance) / (to.distance - from.distance));
}

/// The weapon's own for the part's zone, or else the part's.
[[nodiscard]] SALVO_HD inline float multiplier_for(const WeaponView& weapon, const Part& part) {
  const Span<const ZoneMultiplier> zones = weapon.zone_multipliers;
  const uint32_t at =
      partition_point(zones.size, [&](uint32_t i) { return zones[i].zone < part.zone; });
  return at < zones.size && zones[at].zone == part.zone ? zones[at].multiplier
                                                        : part.damage_multiplier;
}

/// `scale` is the part's multiplier, or the graze scale.
[[nodiscard]] SALVO_HD inline float damage_of(const WeaponView& weapon, float distance, float scale,
                                              float penetration_left, uint32_t pierced) {
  const float energy = weapon.penetration > 0 ? penetration_left / weapon.penetration : 1;
  float damage = weapon.damage * falloff_at(weapon.falloff, distance) * scale * energy;
  for (uint32_t n = 0; n < pierced; ++n) damage *= weapon.pierce.damage_scale;
  return damage;
}

/// A hit adds to its entity's entry, and on an obstacle to its part's too.
inline constexpr uint32_t kMostDamagePerHit = 2;

/// Adds a hit to one shot's `count` entries, which have room for kMostDamagePerHit more. Returns
/// how many there are then.
[[nodiscard]] SALVO_HD inline uint32_t add_damage(const Hit& hit, Damage* entries, uint32_t count) {
  if (hit.harm == Harm::kHarmless) return count;
  const auto place_of = [](const Damage& entry) {
    return uint64_t{entry.entity} << 32U | (entry.is_of_part != 0 ? entry.part + 1 : 0);
  };
  for (uint32_t is_of_part = 0; is_of_part <= (hit.kind == HitKind::kObstacle ? 1U : 0U);
       ++is_of_part) {
    const Damage fresh{hit.entity, 0, 0, hit.part, hit.damage, is_of_part};
    const uint32_t at =
        partition_point(count, [&](uint32_t i) { return place_of(entries[i]) < place_of(fresh); });
    if (at == count || place_of(entries[at]) != place_of(fresh)) {
      for (uint32_t i = count++; i > at; --i) entries[i] = entries[i - 1];
      entries[at] = fresh;
    }

    Damage& entry = entries[at];
    entry.amount += hit.damage;
    if (hit.harm == Harm::kCriticalDamage) entry.critical = 1;
    if (hit.damage > entry.largest_hit) {
      entry.largest_hit = hit.damage;
      entry.part = hit.part;
    }
  }
  return count;
}

/// The same for a weapon with `damage_once`: the hit replaces its entity's entries if it is larger.
[[nodiscard]] SALVO_HD inline uint32_t keep_largest_damage(const Hit& hit, Damage* entries,
                                                           uint32_t count) {
  if (hit.harm == Harm::kHarmless) return count;
  const uint32_t first =
      partition_point(count, [&](uint32_t i) { return entries[i].entity < hit.entity; });
  uint32_t end = first;
  while (end < count && entries[end].entity == hit.entity) ++end;
  if (end > first && !(hit.damage > entries[first].largest_hit)) return count;
  for (uint32_t i = end; i < count; ++i) entries[first + (i - end)] = entries[i];
  return add_damage(hit, entries, count - (end - first));
}

[[nodiscard]] SALVO_HD inline uint32_t add_damage(const WeaponView& weapon, const Hit& hit,
                                                  Damage* entries, uint32_t count) {
  return weapon.damage_once ? keep_largest_damage(hit, entries, count)
                            : add_damage(hit, entries, count);
}

}  // namespace salvo
