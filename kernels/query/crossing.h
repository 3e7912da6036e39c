// Everything that a ray hits, in one order: by distance, then the level before entities, then by
// entity id, part and triangle.
#pragma once

#include "kernels/query/ray_part.h"

namespace salvo {

struct CrossingKey {
  float distance;
  uint32_t entity;    ///< 0 for the level.
  uint32_t part;      ///< kNone only where nothing was hit.
  uint32_t triangle;  ///< kNone on a sphere, capsule or box.
};

[[nodiscard]] SALVO_HD inline bool operator<(const CrossingKey& a, const CrossingKey& b) {
  if (a.distance != b.distance) return a.distance < b.distance;
  if (a.entity != b.entity) return a.entity < b.entity;
  return a.part != b.part ? a.part < b.part : a.triangle < b.triangle;
}

[[nodiscard]] SALVO_HD inline CrossingKey before_everything() { return {-1, 0, 0, 0}; }

/// Comes after every crossing up to `distance`, and before all others.
[[nodiscard]] SALVO_HD inline CrossingKey key_past(float distance) {
  return {distance, kNone, kNone, kNone};
}

struct Crossing : CrossingKey {
  const RayPart* source;  ///< Null for the level.

  [[nodiscard]] SALVO_HD bool exists() const { return part != kNone; }
  [[nodiscard]] SALVO_HD bool is_level() const { return entity == 0; }
  [[nodiscard]] SALVO_HD bool is_face() const { return triangle != kNone; }
  [[nodiscard]] SALVO_HD bool is_bounds() const { return part == kBoundsPart; }
  [[nodiscard]] SALVO_HD bool only_blocks() const { return !is_level() && source->only_blocks; }
  [[nodiscard]] SALVO_HD const PosedEntity& owner() const { return *source->owner; }

  /// Null for the level and for bounds.
  [[nodiscard]] SALVO_HD const Part* body_part() const {
    return is_level() ? nullptr : source->body_part();
  }

  /// The level is an obstacle.
  [[nodiscard]] SALVO_HD Role role() const { return is_level() ? Role::kObstacle : source->role; }
};

/// Comes after everything up to `end`.
[[nodiscard]] SALVO_HD inline Crossing no_crossing(float end) { return {key_past(end), nullptr}; }

[[nodiscard]] SALVO_HD inline Crossing level_crossing(TriangleHit hit) {
  return {{hit.distance, 0, 0, hit.triangle}, nullptr};
}

[[nodiscard]] SALVO_HD inline Crossing shape_crossing(const RayPart& part) {
  return {{part.distance, part.entity, part.part, kNone}, &part};
}

/// What has been found along one ray so far.
struct KnownCrossings {
  FaceList level;
  const RayPart* parts;
  float entities_to;  ///< `parts` covers every entity whose AABB the ray reaches by here.
};

/// How far along a ray more must be found. Negative where nothing is wanted.
struct Horizon {
  float faces = -1;
  float entities = -1;
};

/// Reads a ray's crossings in order, and never searches a BVH. When it is asked about a part of the
/// ray that has not been searched, it notes how far, and finds nothing from then on. Its reader's
/// result is then void: the pipeline searches on, and runs the reader again from the start.
class CrossingList {
 public:
  SALVO_HD CrossingList(const QueryFilter& filter, const Ray& ray, const KnownCrossings& known)
      : filter_(&filter), ray_(&ray), known_(known), end_(ray.end) {}

  [[nodiscard]] SALVO_HD const QueryFilter& filter() const { return *filter_; }
  [[nodiscard]] SALVO_HD const SceneView& scene() const { return *filter_->scene; }
  [[nodiscard]] SALVO_HD const Ray& ray() const { return *ray_; }

  [[nodiscard]] SALVO_HD bool ran_out() const { return ran_out_; }
  [[nodiscard]] SALVO_HD Horizon wanted() const { return wanted_; }

  /// The next crossing of anything, up to the ray's end.
  [[nodiscard]] SALVO_HD Crossing next(const CrossingKey& after) { return next(after, end_); }

  /// The same up to another distance, which may be past the ray's end.
  [[nodiscard]] SALVO_HD Crossing next(const CrossingKey& after, float end) {
    Crossing best = no_crossing(end);
    float unknown_from = kInfinity;
    offer_face(known_.level, level_crossing({}), after, best, unknown_from);
    for (const RayPart* part = known_.parts; part != nullptr; part = part->next) {
      const Crossing shape = shape_crossing(*part);
      if (part->is_mesh) {
        offer_face(part->faces, shape, after, best, unknown_from);
      } else if (after < shape && shape < best) {
        best = shape;
      }
    }
    return confirmed(best, best.distance >= unknown_from, best.distance > known_.entities_to);
  }

  /// The next crossing of the one mesh that `mesh` lies on. `end` may be past the ray's.
  [[nodiscard]] SALVO_HD Crossing next_face(const Crossing& mesh, const CrossingKey& after,
                                            float end) {
    Crossing best = no_crossing(end);
    float unknown_from = kInfinity;
    FaceList faces = known_.level;
    if (!mesh.is_level()) faces = mesh.source->faces;
    offer_face(faces, mesh, after, best, unknown_from);
    return confirmed(best, best.distance >= unknown_from, false);
  }

 private:
  /// Lowers `best` to a mesh's first face after `after`, or `unknown_from` if none is known.
  SALVO_HD static void offer_face(const FaceList& faces, Crossing face, const CrossingKey& after,
                                  Crossing& best, float& unknown_from) {
    const auto load = [&](uint32_t index) {
      const TriangleHit hit = faces.hits[index];
      face.distance = hit.distance;
      face.triangle = hit.triangle;
    };
    const uint32_t index = partition_point(faces.count, [&](uint32_t other) {
      load(other);
      return !(after < face);
    });
    if (index == faces.count) {
      unknown_from = min(unknown_from, faces.unknown_from);
      return;
    }
    load(index);
    if (face < best) best = face;
  }

  [[nodiscard]] SALVO_HD Crossing confirmed(const Crossing& best, bool lacks_faces,
                                            bool lacks_entities) {
    if (!ran_out_ && (lacks_faces || lacks_entities)) {
      ran_out_ = true;
      wanted_ = {lacks_faces ? best.distance : -1, lacks_entities ? best.distance : -1};
    }
    return ran_out_ ? no_crossing(best.distance) : best;
  }

  const QueryFilter* filter_;
  const Ray* ray_;
  KnownCrossings known_;
  float end_;
  Horizon wanted_;
  bool ran_out_ = false;
};

}  // namespace salvo
