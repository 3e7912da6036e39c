// One straight ray's flight: what it passes, what it pays, whom it harms and where it stops.
#pragma once

#include "kernels/aim/assist.h"
#include "kernels/ballistics/contact.h"

namespace salvo {

struct Bullet {
  float penetration;
  uint32_t most_pierced;
  /// Where the weapon's range ends. A segment's ray ends sooner.
  float range;
  uint32_t pierced = 0;
  /// A segment that begins inside something starts its ray this far back. Up to here the flight
  /// only finds out again what the bullet is in: it pays nothing and harms no one.
  float replay_to = 0;
  float reported_to = 0;  ///< The same, with what the last segment may have met beyond its end.
  /// The critical part that aim assist chose, if any. That entity's other hitboxes yield to it.
  uint32_t favoured_entity = 0;
  uint32_t favoured_part = 0;
  bool is_blunt = false;  ///< It penetrates nothing.
};

/// Its results are void if the crossings ran out.
class RayFlight {
 public:
  SALVO_HD RayFlight(CrossingList& crossings, const Bullet& bullet, ContactRoom& room)
      : crossings_(crossings), scene_(crossings.scene()), bullet_(bullet), contacts_(room) {}

  SALVO_HD RayOutcome fly() {
    return fly([](const Crossing& /*at*/) { return false; });
  }

  /// The ray also stops where `deflects(crossing)`, unless it is inside a solid there.
  template <class Deflects>
  SALVO_HD RayOutcome fly(Deflects deflects) {
    for (CrossingKey after = before_everything();;) {
      const Crossing at = crossings_.next(after);
      if (!at.exists()) return flown_to_the_end();
      if (!gets_past(at, deflects) || contacts_.is_full() || !budget_.take()) return stopped_at(at);
      after = at;
    }
  }

  /// Ends the flight at a tactical target's bounds, whatever is in the way.
  SALVO_HD RayOutcome strike(const Crossing& bounds) {
    add_contact(bounds).is_true_hit = true;
    return stopped_at(bounds);
  }

  [[nodiscard]] SALVO_HD const Contacts& contacts() const { return contacts_; }
  // Of a ray that was stopped.
  [[nodiscard]] SALVO_HD const Crossing& last_crossing() const { return last_crossing_; }
  [[nodiscard]] SALVO_HD bool was_deflected() const { return was_deflected_; }

  [[nodiscard]] SALVO_HD Victims victims() const {
    Victims victims{};
    for (const Contact& contact : contacts_) {
      if (contact.harm == Harm::kHarmless || contact.at.role() != Role::kHitbox ||
          is_teammate(crossings_.filter(), contact.at.owner().state())) {
        continue;
      }
      victims = {true, victims.critical || contact.harm == Harm::kCriticalDamage};
    }
    return victims;
  }

 private:
  [[nodiscard]] SALVO_HD RayOutcome stopped_at(const Crossing& at) {
    last_crossing_ = at;
    return {crossings_.ray().direction, at.distance, bullet_.penetration, 1, 0, bullet_.pierced};
  }

  [[nodiscard]] SALVO_HD RayOutcome flown_to_the_end() const {
    const Ray& ray = crossings_.ray();
    const float inside = bullet_.range > ray.end
                             ? ray.end - contacts_.last_in_the_open(ray, bullet_.replay_to > 0)
                             : 0;
    return {ray.direction, max(ray.end, 0), bullet_.penetration, 0, inside, bullet_.pierced};
  }

  [[nodiscard]] SALVO_HD bool is_replayed(const Crossing& at) const {
    return bullet_.reported_to > 0 && at.distance <= bullet_.reported_to;
  }

  template <class Deflects>
  [[nodiscard]] SALVO_HD bool gets_past(const Crossing& at, Deflects deflects) {
    const Role role = at.role();
    if (role == Role::kVolume || role == Role::kCosmetic) {
      pass_through(at);
      return true;
    }
    // An arm that a projectile bounces off cannot also yield, or it would trap it.
    if (role == Role::kHitbox && !crossings_.filter().thickness.bounces_off_hitboxes &&
        (contacts_.has_pierced(at.entity) || gives_way(at)))
      return true;
    // A sphere's touches say nothing about the way through a wall.
    const bool is_swept_wall =
        crossings_.filter().thickness.radius > 0 && (role != Role::kHitbox || at.is_face());
    if (deflects(at) &&
        (is_swept_wall || !(is_replayed(at) || contacts_.is_passing_at(at.distance)))) {
      was_deflected_ = !stop(at);
      return !was_deflected_;
    }
    if (at.only_blocks()) return stop(at);
    if (role == Role::kHitbox && pierce(at)) return true;

    const Material material = material_at(scene_, at);
    if (material.passage == Passage::kStops || is_swept_wall || bullet_.is_blunt) return stop(at);
    if (!contacts_.is_paid_for(at, material.key)) return penetrate(at, material);
    // Armour and the body inside it may be one solid, and the body is still hurt.
    if (role == Role::kHitbox && contacts_.harm_at(at) != Harm::kHarmless) add_contact(at);
    return true;
  }

  /// Returns false, unless the crossing lies wholly behind the bullet.
  [[nodiscard]] SALVO_HD bool stop(const Crossing& at) {
    if ((at.is_face() ? at.distance : at.source->interval.exit) < bullet_.replay_to) return true;
    contacts_.add({at, bullet_.penetration, bullet_.pierced, contacts_.harm_at(at)});
    return false;
  }

  /// Passes all of an entity's hitboxes, if the bullet can pierce one more body.
  [[nodiscard]] SALVO_HD bool pierce(const Crossing& at) {
    const bool is_old = is_replayed(at);
    if (is_old ? bullet_.pierced == 0 : bullet_.pierced >= bullet_.most_pierced) return false;
    Contact& contact = add_contact(at);
    contact.is_pierced = true;
    if (!at.is_face()) contact.exit_distance = body_exit(at);
    if (!is_old) ++bullet_.pierced;
    return true;
  }

  [[nodiscard]] SALVO_HD bool penetrate(const Crossing& at, const Material& material) {
    const bool is_old = is_replayed(at);
    const float budget = is_old ? kInfinity : bullet_.penetration;
    const bool is_solid = material.passage == Passage::kSolid;
    const bool is_sheet = at.is_face() && !is_solid;
    bool is_in_the_open = true;
    SolidCluster cluster{};
    if (at.is_face() && is_solid) cluster = contacts_.cluster_at(at, is_in_the_open);
    if (is_in_the_open && material.surface_cost > budget) return stop(at);

    // The way out is sought no deeper than the bullet could pay for.
    const float depth = material.depth_cost > 0
                            ? max(budget - material.surface_cost, 0) / material.depth_cost
                            : kMaxDistance;
    const float limit = min(end_of_face(at.distance + depth), kMaxDistance);
    MeshSolid solid{true, false, false, at.is_face() ? at.distance : at.source->interval.exit};
    if (at.is_face() && is_solid)
      solid = MeshSolidWalk(crossings_, at, budget_).find(cluster, limit);
    if (!solid.is_entry) return true;
    float exit = solid.exit;
    if (!at.is_level() && !is_sheet) {
      exit = SolidWalk(crossings_, at, material, limit, budget_).exit(exit);
    }

    if (!(exit < kInfinity)) return stop(at);
    const float cost = material.surface_cost + material.depth_cost * (exit - at.distance);
    if (!(cost <= budget)) return stop(at);
    Contact& contact = add_contact(at);
    if (!is_old) bullet_.penetration -= cost;
    if (!is_sheet) contact.exit_distance = exit;
    contact.free_until = end_of_face(exit);
    contact.paid_material = material.key;
    contact.cluster = {cluster.after, solid.merges_faces};
    contact.is_solid = is_solid;
    contact.is_double_sided = solid.is_double_sided;
    return true;
  }

  SALVO_HD void pass_through(const Crossing& at) {
    float open_since = -1;
    for (const Contact& earlier : contacts_) {
      if (earlier.at.entity != at.entity || earlier.at.part != at.part) continue;
      if (at.distance <= earlier.free_until) return;
      open_since = earlier.free_until;
    }
    float exit = kInfinity;  // A cape is reported once, however it is folded.
    const bool is_volume = at.role() == Role::kVolume;
    if (is_volume && at.is_face()) {
      const MeshSolid solid = MeshSolidWalk(crossings_, at, budget_)
                                  .find(new_cluster(at.distance, open_since), crossings_.ray().end);
      if (!solid.is_entry) return;
      exit = solid.exit;
    } else if (is_volume) {
      exit = without_negative_zero(at.source->interval.exit);
    }
    Contact& contact = contacts_.add({at, bullet_.penetration, bullet_.pierced, Harm::kHarmless});
    contact.free_until = end_of_face(exit);
    if (is_volume) contact.exit_distance = exit;
    // Each segment reports the volumes that it is in.
    contact.is_replayed = is_replayed(at) && contact.exit_distance <= bullet_.replay_to;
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

  /// Whether the next hindrance within range, the entity's other hitboxes aside, is its part
  /// `wanted`. For kNone, any of its hitboxes that does not yield will do.
  [[nodiscard]] SALVO_HD bool leads_to_hitbox(const Crossing& from, uint32_t wanted) {
    for (Crossing next = from; budget_.take();) {
      next = crossings_.next(next, bullet_.range);
      if (!next.exists()) return false;
      if (next.entity == from.entity && next.role() == Role::kHitbox) {
        if (wanted == kNone ? !next.body_part()->yields : next.part == wanted) return true;
      } else if (hinders(scene_, next) &&
                 !contacts_.is_paid_for(next, material_key(scene_, next))) {
        return false;
      }
    }
    return false;
  }

  /// For one that the ray gets through.
  SALVO_HD Contact& add_contact(const Crossing& at) {
    const bool is_old = is_replayed(at);
    Contact& contact = contacts_.add({at, bullet_.penetration, bullet_.pierced,
                                      is_old ? Harm::kHarmless : contacts_.harm_at(at)});
    contact.is_replayed = is_old;
    return contact;
  }

  CrossingList& crossings_;
  const SceneView& scene_;
  Bullet bullet_;
  Contacts contacts_;
  LookupBudget budget_;
  Crossing last_crossing_;
  bool was_deflected_ = false;
};

/// What a ray would do, for the steps that try one before they fire.
struct DryRun {
  bool stopped;
  Victims victims;
};

[[nodiscard]] SALVO_HD inline DryRun dry_run(CrossingList& crossings, const WeaponView& weapon) {
  ContactRoom room;
  RayFlight flight(crossings, {weapon.penetration, weapon.pierce.count, crossings.ray().end}, room);
  const bool stopped = flight.fly().stopped != 0;
  return {stopped, flight.victims()};
}

}  // namespace salvo
