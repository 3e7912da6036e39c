// One hitscan ray's flight: what it passes, what it pays, whom it harms and where it stops.
#pragma once

#include "kernels/aim/assist.h"
#include "kernels/ballistics/damage.h"
#include "kernels/query/solid.h"

namespace salvo {

/// A ray stops at this many contacts, so it reports no more hits than this.
inline constexpr uint32_t kMaxCrossings = 64;

struct Bullet {
  float penetration;
  /// The critical part that aim assist chose, if any. That entity's other hitboxes yield to it.
  uint32_t favoured_entity = 0;
  uint32_t favoured_part = 0;
};

/// A crossing that counts: the ray was stopped there, paid to pass, or went into a volume.
struct Contact {
  Crossing at;
  MaterialKey paid_material;  ///< kNoMaterial if nothing was paid for.
  float free_until;           ///< Other crossings of the same thing are free up to here.
  float exit_distance;
  float penetration;  ///< On arrival.
  Harm harm;
  bool is_solid;
  bool is_front_face;  ///< Of a sheet.
  bool is_true_hit;
};

/// A Flight's memory. It is apart from the Flight so that the rest can stay in registers.
using ContactRoom = Contact[kMaxCrossings];

/// Its results are void if the crossings ran out.
class Flight {
 public:
  SALVO_HD Flight(CrossingList& crossings, const Bullet& bullet, ContactRoom& room)
      : crossings_(crossings), scene_(crossings.scene()), bullet_(bullet), contacts_(room) {}

  SALVO_HD RayOutcome fly() {
    const Ray& ray = crossings_.ray();
    for (CrossingKey after = before_everything();;) {
      const Crossing at = crossings_.next(after);
      if (!at.exists()) return {ray.direction, max(ray.end, 0), bullet_.penetration, 0};
      if (!gets_past(at) || count_ == kMaxCrossings || !budget_.take()) return stopped_at(at);
      after = at;
    }
  }

  /// Ends the flight at a tactical target's bounds, whatever is in the way.
  SALVO_HD RayOutcome strike(const Crossing& bounds) {
    add_contact(bounds, harm_at(bounds)).is_true_hit = true;
    return stopped_at(bounds);
  }

  [[nodiscard]] SALVO_HD Span<const Contact> contacts() const { return {contacts_, count_}; }

  [[nodiscard]] SALVO_HD Victims victims() const {
    Victims victims{};
    for (const Contact& contact : contacts()) {
      if (contact.harm == Harm::kHarmless || contact.at.role() != Role::kHitbox ||
          is_teammate(crossings_.filter(), contact.at.owner().state())) {
        continue;
      }
      victims = {true, victims.critical || contact.harm == Harm::kCriticalDamage};
    }
    return victims;
  }

 private:
  [[nodiscard]] SALVO_HD RayOutcome stopped_at(const Crossing& at) const {
    return {crossings_.ray().direction, at.distance, bullet_.penetration, 1};
  }

  [[nodiscard]] SALVO_HD bool gets_past(const Crossing& at) {
    const Role role = at.role();
    if (role == Role::kVolume || role == Role::kCosmetic) {
      pass_through(at);
      return true;
    }
    if (role == Role::kHitbox && gives_way(at)) return true;

    const Material material = material_at(scene_, at);
    const Harm harm = harm_at(at);
    const bool is_free = !at.only_blocks() && is_paid_for(at, material.key);
    // Armour and the body inside it may be one solid, and the body is still hurt.
    if (is_free && (role != Role::kHitbox || harm == Harm::kHarmless)) return true;

    Contact& contact = add_contact(at, harm);
    float exit = at.distance;
    const bool is_sheet = at.is_face() && material.passage == Passage::kSheet;
    if (!is_free) {
      if (at.only_blocks() || material.passage == Passage::kStops ||
          material.surface_cost > bullet_.penetration) {
        return false;
      }
      if (!is_sheet) exit = affordable_exit(at, material);
      if (!pay(material, at.distance, exit)) return false;
      if (!is_sheet) contact.exit_distance = exit;
    }
    contact.paid_material = material.key;
    contact.free_until = end_of_face(exit);
    contact.is_solid = material.passage == Passage::kSolid;
    contact.is_front_face = is_sheet && hits_front_face(at);
    return true;
  }

  /// Looks for the way out of a solid no deeper than the bullet could pay for.
  [[nodiscard]] SALVO_HD float affordable_exit(const Crossing& at, const Material& material) {
    const float depth = material.depth_cost > 0
                            ? (bullet_.penetration - material.surface_cost) / material.depth_cost
                            : kMaxDistance;
    const float limit = min(end_of_face(at.distance + depth), kMaxDistance);
    return SolidWalk(crossings_, at, material, limit, budget_).exit();
  }

  [[nodiscard]] SALVO_HD bool pay(const Material& material, float entry, float exit) {
    if (!(exit < kInfinity)) return false;
    const float cost = material.surface_cost + material.depth_cost * (exit - entry);
    if (!(cost <= bullet_.penetration)) return false;
    bullet_.penetration -= cost;
    return true;
  }

  SALVO_HD void pass_through(const Crossing& at) {
    for (const Contact& earlier : contacts()) {
      const bool same_part = earlier.at.entity == at.entity && earlier.at.part == at.part;
      if (same_part && at.distance <= earlier.free_until) return;
    }
    Contact& contact = add_contact(at, Harm::kHarmless);
    contact.free_until = kInfinity;  // A cape is reported once, however it is folded.
    if (at.role() != Role::kVolume) return;
    contact.exit_distance = at.is_face() ? mesh_exit(crossings_, at, crossings_.ray().end, budget_)
                                         : without_negative_zero(at.source->interval.exit);
    contact.free_until = end_of_face(contact.exit_distance);
  }

  /// Whether a hitbox yields to one of the same entity behind it.
  [[nodiscard]] SALVO_HD bool gives_way(const Crossing& at) {
    if (at.is_bounds()) return false;
    if (at.entity == bullet_.favoured_entity) {
      if (at.part == bullet_.favoured_part) return false;
      if (leads_to_hitbox(at, bullet_.favoured_part)) return true;
    }
    return at.body_part()->yields && leads_to_hitbox(at, kNone);
  }

  /// Whether the next hindrance, the entity's other hitboxes aside, is its part `wanted`. For
  /// kNone, any of its hitboxes that does not yield will do.
  [[nodiscard]] SALVO_HD bool leads_to_hitbox(const Crossing& from, uint32_t wanted) {
    for (Crossing next = from; budget_.take();) {
      next = crossings_.next(next);
      if (!next.exists()) return false;
      if (next.entity == from.entity && next.role() == Role::kHitbox) {
        if (wanted == kNone ? !next.body_part()->yields : next.part == wanted) return true;
      } else if (hinders(scene_, next) && !is_paid_for(next, material_key(scene_, next))) {
        return false;
      }
    }
    return false;
  }

  /// Whether a crossing belongs to a solid that the ray is in, or doubles a face just passed.
  [[nodiscard]] SALVO_HD bool is_paid_for(const Crossing& at, MaterialKey material) const {
    for (const Contact& earlier : contacts()) {
      if (earlier.at.entity != at.entity || earlier.paid_material != material ||
          material == kNoMaterial || at.distance > earlier.free_until) {
        continue;
      }
      if (earlier.is_solid || (earlier.at.is_face() == at.is_face() &&
                               (!at.is_face() || earlier.is_front_face == hits_front_face(at)))) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] SALVO_HD bool hits_front_face(const Crossing& at) const {
    return is_front_face(mesh_frame(scene_, at, crossings_.ray()), at.triangle);
  }

  /// A ray damages an entity by one hitbox at most, and by each obstacle part once.
  [[nodiscard]] SALVO_HD Harm harm_at(const Crossing& at) const {
    if (at.is_level() || at.only_blocks()) return Harm::kHarmless;
    const bool is_hitbox = at.role() == Role::kHitbox;
    for (const Contact& earlier : contacts()) {
      if (earlier.at.entity != at.entity) continue;
      const bool again =
          is_hitbox ? earlier.at.role() == Role::kHitbox : earlier.at.part == at.part;
      if (again) return Harm::kHarmless;
    }
    return !at.is_bounds() && at.body_part()->critical ? Harm::kCriticalDamage : Harm::kDamage;
  }

  SALVO_HD Contact& add_contact(const Crossing& at, Harm harm) {
    SALVO_ASSERT(count_ < kMaxCrossings);
    return contacts_[count_++] = {at, kNoMaterial, -1, kNoExit, bullet_.penetration, harm};
  }

  CrossingList& crossings_;
  const SceneView& scene_;
  Bullet bullet_;
  Contact* contacts_;
  uint32_t count_ = 0;
  LookupBudget budget_;
};

/// What a ray would do, for the steps that try one before they fire.
struct DryRun {
  bool stopped;
  Victims victims;
};

[[nodiscard]] SALVO_HD inline DryRun dry_run(CrossingList& crossings, const WeaponView& weapon) {
  ContactRoom room;
  Flight flight(crossings, {weapon.penetration}, room);
  const bool stopped = flight.fly().stopped != 0;
  return {stopped, flight.victims()};
}

}  // namespace salvo
