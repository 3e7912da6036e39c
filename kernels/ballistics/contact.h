// What a ray has met so far, and what that means for the next thing that it meets.
#pragma once

#include "kernels/ballistics/damage.h"
#include "kernels/query/solid.h"

namespace salvo {

/// A ray stops at this many contacts, so it reports no more hits than this.
inline constexpr uint32_t kMaxCrossings = 64;

/// The farthest that a face at `distance` may seem to be from another segment of the same bullet,
/// whose origin is rounded differently.
[[nodiscard]] SALVO_HD inline float with_rounding(const Ray& ray, float distance) {
  return end_of_face(distance) + 0x1p-22F * max_abs(ray.origin);
}

/// A crossing that counts: the ray was stopped there, got through, or went into a volume.
struct Contact {
  Crossing at;
  // The bullet on arrival.
  float penetration;
  uint32_t pierced;
  Harm harm;

  float exit_distance = kNoExit;
  float free_until = -1;  ///< Other crossings of the same thing are free up to here.
  MaterialKey paid_material = kNoMaterial;
  SolidCluster cluster{};  ///< Of a mesh solid.
  bool is_solid = false;
  bool is_double_sided = false;
  bool is_pierced = false;
  bool is_true_hit = false;
  bool is_replayed = false;  ///< An earlier segment has reported it.

  [[nodiscard]] SALVO_HD bool is_substantial() const {
    return at.role() == Role::kHitbox || at.role() == Role::kObstacle;
  }

  /// Of its solid, or of all of its entity's hitboxes.
  [[nodiscard]] SALVO_HD float last_exit() const {
    return max(free_until, at.role() == Role::kHitbox ? body_exit(at) : -1);
  }
};

/// Room for a ray's contacts. It is apart from what holds it, so that the rest can stay in
/// registers.
struct ContactRoom {
  SALVO_HD ContactRoom() {}  // NOLINT(modernize-use-equals-default): that would fill all of it.
  union {
    Contact contacts[kMaxCrossings];
  };
};

class Contacts {
 public:
  SALVO_HD explicit Contacts(ContactRoom& room) : contacts_(room.contacts) {}

  [[nodiscard]] SALVO_HD const Contact* begin() const { return contacts_; }
  [[nodiscard]] SALVO_HD const Contact* end() const { return contacts_ + count_; }
  [[nodiscard]] SALVO_HD bool is_full() const { return count_ == kMaxCrossings; }

  SALVO_HD Contact& add(const Contact& contact) {
    SALVO_ASSERT(!is_full());
    return contacts_[count_++] = contact;
  }

  /// A ray damages an entity by one hitbox at most, and by each obstacle part once.
  [[nodiscard]] SALVO_HD Harm harm_at(const Crossing& at) const {
    if (at.is_level() || at.only_blocks()) return Harm::kHarmless;
    const bool is_hitbox = at.role() == Role::kHitbox;
    for (const Contact& earlier : *this) {
      if (earlier.at.entity != at.entity) continue;
      const bool again =
          is_hitbox ? earlier.at.role() == Role::kHitbox : earlier.at.part == at.part;
      if (again) return Harm::kHarmless;
    }
    return !at.is_bounds() && at.body_part()->critical ? Harm::kCriticalDamage : Harm::kDamage;
  }

  /// Whether a crossing belongs to a solid that the ray is in, or coincides with a sheet just
  /// passed.
  [[nodiscard]] SALVO_HD bool is_paid_for(const Crossing& at, MaterialKey material) const {
    for (const Contact& earlier : *this) {
      if (earlier.at.entity == at.entity && earlier.paid_material == material &&
          material != kNoMaterial && at.distance <= earlier.free_until &&
          (earlier.is_solid || earlier.at.is_face() == at.is_face())) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] SALVO_HD bool has_pierced(uint32_t entity) const {
    for (const Contact& earlier : *this) {
      if (earlier.is_pierced && earlier.at.entity == entity) return true;
    }
    return false;
  }

  /// The solids of the same mesh that a face lies in or touches; or a new cluster.
  [[nodiscard]] SALVO_HD SolidCluster cluster_at(const Crossing& face, bool& is_in_the_open) const {
    float open_since = -1;
    is_in_the_open = false;
    for (const Contact& earlier : *this) {
      if (earlier.at.entity != face.entity || earlier.at.part != face.part || !earlier.is_solid) {
        continue;
      }
      // What lies between the two faces of a double-sided solid has a winding of its own.
      const bool is_between = earlier.is_double_sided && face.distance < earlier.exit_distance &&
                              face.distance > end_of_face(earlier.at.distance);
      if (face.distance > earlier.free_until) {
        open_since = max(open_since, earlier.free_until);
      } else if (!is_between) {
        return earlier.cluster;
      }
    }
    is_in_the_open = true;
    return new_cluster(face.distance, open_since);
  }

  /// Whether the ray is not yet out of all that it has passed.
  [[nodiscard]] SALVO_HD bool is_passing_at(float distance) const {
    for (const Contact& contact : *this) {
      if (contact.is_substantial() && max(contact.last_exit(), contact.at.distance) >= distance)
        return true;
    }
    return false;
  }

  /// For a ray that ends while it is passing something: a distance at which it was last in the
  /// open. Otherwise the ray's end. If `is_replay`, the ray's start is known to be in the open.
  [[nodiscard]] SALVO_HD float last_in_the_open(const Ray& ray, bool is_replay) const {
    float entry = kInfinity;
    float previous_exit = -1;
    for (uint32_t n = count_; n-- > 0;) {
      const Contact& contact = contacts_[n];
      if (!contact.is_substantial()) continue;
      const float exit = contact.last_exit();
      if (exit >= entry || with_rounding(ray, exit) >= ray.end) {
        entry = contact.at.distance;
        previous_exit = -1;
      } else {
        previous_exit = max(previous_exit, exit);
      }
    }
    if (entry == kInfinity) return ray.end;
    if (is_replay && previous_exit < 0) return ray.start;
    // The next segment's line differs a little, so stay clear of the entry, and of what is before
    // it.
    const float clearance = 0.05F * (ray.end - entry) + 0.001F * ray.end;
    return max(entry - clearance, 0.5F * (max(previous_exit, ray.start) + entry));
  }

 private:
  Contact* contacts_;
  uint32_t count_ = 0;
};

}  // namespace salvo
