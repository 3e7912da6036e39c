// One ray's flight: what it passes, what it pays, whom it harms and where it stops.
#pragma once

#include "kernels/ballistics/damage.h"
#include "kernels/query/solid.h"

namespace salvo {

/// A ray stops at this many crossings, so it reports no more hits than this.
inline constexpr uint32_t kMaxCrossings = 64;

struct Bullet {
  const WeaponView* weapon;
  uint32_t ray_index;
  float travelled;
  float penetration;
  /// The critical part that aim assist chose, if any. That entity's other hitboxes yield to it.
  uint32_t favoured_entity;
  uint32_t favoured_part;
};

/// Collects hits. It counts those that it has no room for, so that a caller can come back with
/// more.
struct HitLog {
  Span<Hit> room;
  bool everything;  ///< Or only what sums of damage need.
  uint32_t count;
};

struct RayOutcome {
  Vec3 direction;
  float distance;
  float penetration_left;
  uint32_t stopped;
};

class Flight {
 public:
  SALVO_HD Flight(const QueryFilter& filter, const Ray& ray, const Bullet& bullet, HitLog& log)
      : filter_(filter), ray_(ray), bullet_(bullet), log_(log), penetration_(bullet.penetration) {}

  [[nodiscard]] SALVO_HD_CALLED RayOutcome fly(const FirstCrossings& first) {
    const uint32_t first_hit = log_.count;
    RayOutcome outcome{ray_.direction, max(ray_.end, 0), 0, 0};
    CrossingCursor cursor(filter_, ray_, first);
    for (; cursor.current().exists(); cursor.advance()) {
      if (!gets_past(cursor) || passed_count_ == kMaxCrossings || !allowance_.take()) {
        outcome.distance = cursor.current().distance;
        outcome.stopped = 1;
        break;
      }
    }
    outcome.penetration_left = penetration_;
    for (uint32_t at = first_hit; at < log_.count && at < log_.room.size; ++at) {
      Hit& hit = log_.room[at];
      if (hit.kind == HitKind::kVolume)
        hit.exit_distance = min(hit.exit_distance, outcome.distance);
    }
    return outcome;
  }

  /// Ends the flight at a tactical target's bounds, whatever is in the way.
  [[nodiscard]] SALVO_HD RayOutcome strike(const Crossing& bounds) {
    report(bounds, HitKind::kTrueHit, harm_at(bounds), kNoExit);
    return {ray_.direction, bounds.distance, penetration_, 1};
  }

  [[nodiscard]] SALVO_HD bool hit_hostile() const { return hit_hostile_; }
  [[nodiscard]] SALVO_HD bool hit_critical() const { return hit_critical_; }

 private:
  /// Something that the ray has reported and got past.
  struct Passed {
    MaterialKey material;
    uint32_t entity;
    uint32_t part;
    float until;  ///< What else belongs to it is free up to here.
    Role role;
    bool is_solid;
    bool is_face;
    bool front_face;  ///< Of a sheet.
  };

  [[nodiscard]] SALVO_HD bool gets_past(const CrossingCursor& cursor) {
    const Crossing& at = cursor.current();
    const Role role = at.role();
    if (role == Role::kVolume || role == Role::kCosmetic) {
      pass_through(at);
      return true;
    }
    if (role == Role::kHitbox && gives_way(cursor)) return true;

    const Material material = material_at(filter_, at);
    const Harm harm = harm_at(at);
    const bool blocked = role == Role::kHitbox && only_blocks(filter_, at.owner.state());
    if (!blocked && is_paid_for(at, material.key)) {
      // Armour and the body inside it may be one solid, and the body is still hurt.
      if (role == Role::kHitbox && harm != Harm::kHarmless) {
        report(at, kind_of(at), harm, kNoExit);
        remember(at, material, at.distance);
      }
      return true;
    }
    if (blocked || material.passage == Passage::kStops || material.surface_cost > penetration_) {
      report(at, kind_of(at), harm, kNoExit);
      return false;
    }
    return penetrate(at, material, harm);
  }

  [[nodiscard]] SALVO_HD bool penetrate(const Crossing& at, const Material& material, Harm harm) {
    const bool is_sheet = at.is_face() && material.passage == Passage::kSheet;
    float exit = at.distance;
    if (!is_sheet) {
      const float affordable = material.depth_cost > 0
                                   ? (penetration_ - material.surface_cost) / material.depth_cost
                                   : kMaxDistance;
      const float limit = min(end_of_face(at.distance + affordable), kMaxDistance);
      exit = SolidWalk(filter_, at, ray_, material, limit, allowance_).exit();
    }
    const float cost = exit < kInfinity
                           ? material.surface_cost + material.depth_cost * (exit - at.distance)
                           : kInfinity;
    const bool through = cost <= penetration_;
    report(at, kind_of(at), harm, through && !is_sheet ? exit : kNoExit);
    if (through) {
      penetration_ -= cost;
      remember(at, material, exit);
    }
    return through;
  }

  SALVO_HD void pass_through(const Crossing& at) {
    for (uint32_t i = 0; i < passed_count_; ++i) {
      const Passed& passed = passed_[i];
      if (passed.entity == at.entity && passed.part == at.part && at.distance <= passed.until)
        return;
    }
    const bool is_volume = at.role() == Role::kVolume;
    float exit = kInfinity;  // A cape is reported once, however it is folded.
    if (is_volume) {
      exit = at.is_face() ? mesh_exit(filter_, at, ray_, ray_.end, allowance_)
                          : without_negative_zero(at.interval.exit);
    }
    report(at, is_volume ? HitKind::kVolume : HitKind::kCosmetic, Harm::kHarmless,
           is_volume ? exit : kNoExit);
    remember(at, Material{}, exit);
  }

  /// Whether the hitbox at the cursor yields to one of the same entity behind it.
  [[nodiscard]] SALVO_HD bool gives_way(const CrossingCursor& cursor) {
    const Crossing& at = cursor.current();
    if (at.is_bounds()) return false;
    if (at.entity == bullet_.favoured_entity) {
      if (at.part == bullet_.favoured_part) return false;
      if (leads_to_hitbox(cursor, bullet_.favoured_part)) return true;
    }
    return at.body_part()->yields && leads_to_hitbox(cursor, kNone);
  }

  /// Whether the next hindrance, the entity's other hitboxes aside, is its part `wanted`. For
  /// kNone, any of its hitboxes that does not yield will do.
  [[nodiscard]] SALVO_HD_CALLED bool leads_to_hitbox(CrossingCursor ahead, uint32_t wanted) {
    const uint32_t entity = ahead.current().entity;
    while (allowance_.take()) {
      ahead.advance();
      const Crossing& next = ahead.current();
      if (!next.exists()) return false;
      if (next.entity == entity && next.role() == Role::kHitbox) {
        if (wanted == kNone ? !next.body_part()->yields : next.part == wanted) return true;
      } else if (hinders(filter_, next) && !is_paid_for(next, material_key(filter_, next))) {
        return false;
      }
    }
    return false;
  }

  /// Whether a crossing belongs to a solid that the ray is in, or doubles a face just passed.
  [[nodiscard]] SALVO_HD bool is_paid_for(const Crossing& at, MaterialKey material) const {
    for (uint32_t i = 0; i < passed_count_; ++i) {
      const Passed& passed = passed_[i];
      if (passed.entity != at.entity || passed.material != material || material == kNoMaterial ||
          at.distance > passed.until) {
        continue;
      }
      if (passed.is_solid || (passed.is_face == at.is_face() &&
                              (!at.is_face() || passed.front_face == hits_front_face(at)))) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] SALVO_HD_CALLED bool hits_front_face(const Crossing& at) const {
    return is_front_face(mesh_frame(filter_, at, ray_), at.triangle);
  }

  SALVO_HD void remember(const Crossing& at, const Material& material, float exit) {
    const bool is_sheet = at.is_face() && material.passage == Passage::kSheet;
    passed_[passed_count_++] = {material.key, at.entity,
                                at.part,      end_of_face(exit),
                                at.role(),    material.passage == Passage::kSolid,
                                at.is_face(), is_sheet && hits_front_face(at)};
  }

  /// A ray damages an entity by one hitbox at most, and by each obstacle part once.
  [[nodiscard]] SALVO_HD Harm harm_at(const Crossing& at) const {
    if (at.is_level()) return Harm::kHarmless;
    const bool is_hitbox = at.role() == Role::kHitbox;
    if (is_hitbox && only_blocks(filter_, at.owner.state())) return Harm::kHarmless;
    for (uint32_t i = 0; i < passed_count_; ++i) {
      const Passed& passed = passed_[i];
      const bool again = is_hitbox ? passed.role == Role::kHitbox : passed.part == at.part;
      if (passed.entity == at.entity && again) return Harm::kHarmless;
    }
    return !at.is_bounds() && at.body_part()->critical ? Harm::kCriticalDamage : Harm::kDamage;
  }

  [[nodiscard]] SALVO_HD HitKind kind_of(const Crossing& at) const {
    if (at.is_level()) return HitKind::kLevel;
    if (!at.is_bounds()) return at.role() == Role::kHitbox ? HitKind::kHitbox : HitKind::kObstacle;
    const Shape inner = bounds_shape(at.owner.body(), bullet_.weapon->tactical.inner_fraction);
    const RayInterval interval = intersect_shape(inner, to_local(at.owner.pose, ray_));
    return interval.entry <= interval.exit ? HitKind::kHitbox : HitKind::kGraze;
  }

  SALVO_HD_CALLED void report(const Crossing& at, HitKind kind, Harm harm, float exit_distance) {
    if (harm != Harm::kHarmless && at.role() == Role::kHitbox &&
        !is_teammate(filter_, at.owner.state())) {
      hit_hostile_ = true;
      hit_critical_ = hit_critical_ || harm == Harm::kCriticalDamage;
    }
    if (harm == Harm::kHarmless && !log_.everything) return;
    const uint32_t slot = log_.count++;
    if (slot >= log_.room.size) return;

    Hit hit{bullet_.ray_index,
            kind,
            at.entity,
            at.is_bounds() ? 0 : at.part,
            at.is_face() ? at.triangle : 0,
            at.distance,
            exit_distance,
            {},
            {},
            0,
            harm};
    if (harm != Harm::kHarmless) {
      const WeaponView& weapon = *bullet_.weapon;
      float scale = kind == HitKind::kGraze ? weapon.tactical.graze_scale : 1;
      if (!at.is_bounds()) scale = at.body_part()->damage_multiplier;
      hit.damage = damage_of(weapon, bullet_.travelled + at.distance, scale, penetration_);
    }
    if (log_.everything) {
      hit.position = without_negative_zero(point_at(ray_, at.distance));
      hit.normal = normal_at(filter_, at, ray_);
    }
    log_.room[slot] = hit;
  }

  const QueryFilter& filter_;
  const Ray& ray_;
  const Bullet& bullet_;
  HitLog& log_;
  float penetration_;
  SearchAllowance allowance_;
  bool hit_hostile_ = false;
  bool hit_critical_ = false;
  uint32_t passed_count_ = 0;
  Passed passed_[kMaxCrossings];
};

}  // namespace salvo
