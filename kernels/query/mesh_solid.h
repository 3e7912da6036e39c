// The solids that a mesh's faces bound along a ray, in meshes as level editors really export them:
// brushes that touch and overlap, walls with a different material on each side, and doubled faces.
#pragma once

#include "kernels/geometry/flat_triangle.h"
#include "kernels/query/material_counts.h"
#include "kernels/query/surface.h"

namespace salvo {

/// Where the faces that decide about a solid begin, and how they are counted.
struct SolidCluster {
  float after;  ///< The ray is in the open here.
  /// Coincident faces that point the same way count once, because the mesh repeats some.
  bool merges_faces;
};

/// For a face at `distance` that a ray comes to in the open, where it has been since `open_since`.
[[nodiscard]] SALVO_HD inline SolidCluster new_cluster(float distance, float open_since) {
  const float before = distance - distance * kCoincidentFraction;
  return {max(before < distance ? before : -1, open_since), false};
}

/// What one face means for a ray.
struct MeshSolid {
  bool is_entry;  ///< Or else the face opens nothing: it is a way out, or repeats another.
  bool is_double_sided;
  bool merges_faces;
  float exit;  ///< Where no solid of the face's material is open any more; or infinity.
};

/// Counts a ray's way in and out of one mesh's solids. For a volume, all faces are of one solid.
class MeshSolidWalk {
 public:
  SALVO_HD MeshSolidWalk(CrossingList& crossings, const Crossing& face, LookupBudget& budget)
      : crossings_(crossings),
        face_(face),
        budget_(budget),
        mesh_(face.is_level() ? *crossings.scene().level : *face.body_part()->mesh),
        is_volume_(face.role() == Role::kVolume) {
    const Ray ray = face.is_level() ? crossings.ray() : to_mesh(*face.source, crossings.ray());
    ray_ = sheared(ray.origin, ray.direction);
  }

  /// There is no way out if none is found by `limit`, or within the budget.
  [[nodiscard]] SALVO_HD MeshSolid find(SolidCluster cluster, float limit) {
    // Each face counts. Only if that count never comes back to zero are repeated faces merged.
    MeshSolid merged = no_way_out();
    for (Pass pass = cluster.merges_faces ? kMerged : kExact;; pass = static_cast<Pass>(pass + 1)) {
      const MeshSolid found = walk(pass, cluster.after, pass == kToTheEnd ? kMaxDistance : limit);
      const bool is_settled = !found.is_entry || found.exit < kInfinity;
      if (pass == kToTheEnd) return is_settled || budget_.is_spent() ? no_way_out() : merged;
      if (pass == kExact ? is_settled || !has_repeats_ : cluster.merges_faces || !is_settled) {
        return found;
      }
      merged = found;
    }
  }

 private:
  enum Pass : uint32_t { kExact, kMerged, kToTheEnd };

  [[nodiscard]] SALVO_HD static MeshSolid no_way_out() { return {true, false, false, kInfinity}; }

  /// Coincident faces, by the way that they point.
  struct FaceGroup {
    float distance = kInfinity;
    MaterialCounts<8> sides[2];  ///< Back faces, then front faces.
    bool is_flat = true;         ///< Or else the ray clips a corner. Not known inside a solid.
  };

  using OpenSolids = MaterialCounts<16>;

  [[nodiscard]] SALVO_HD MeshSolid walk(Pass pass, float after, float limit) {
    const MaterialKey wanted = key_of(face_);
    OpenSolids open;
    bool is_double_sided = false;
    uint32_t inward = 1;  // The side that leads in.
    bool is_entered = false;
    for (CrossingKey last = key_past(after);;) {
      const bool is_in_the_open = open.total() == 0 && !is_double_sided;
      FaceGroup group;
      if (!read_group(last, is_entered ? limit : face_.distance, pass, open.total() > 0, group)) {
        return no_way_out();
      }
      const uint32_t backs = group.sides[0].total();
      const uint32_t fronts = group.sides[1].total();
      const bool was_double_sided = is_double_sided;
      if (is_in_the_open) inward = fronts >= backs ? 1 : 0;
      if (is_in_the_open || is_double_sided) {
        is_double_sided = is_double_sided != (fronts == backs && fronts > 0 && group.is_flat);
      }
      if (!is_double_sided && !was_double_sided &&
          !cross(group.sides[1 - inward], group.sides[inward], open)) {
        return no_way_out();
      }

      const bool is_inside =
          is_double_sided || (pass == kToTheEnd ? open.total() > 0 : open.has(wanted));
      if (is_entered && !is_inside)
        return {true, was_double_sided, pass == kMerged, group.distance};
      if (!is_entered && face_.distance <= end_of_face(group.distance)) {
        // A double-sided face is paid for by the side that the ray sees.
        const bool opens = is_double_sided
                               ? !was_double_sided && group.sides[1].runs()[0].material == wanted
                               : is_inside;
        if (!opens) return {false, false, pass == kMerged, group.distance};
        is_entered = true;
      }
    }
  }

  /// Faces that leave come first. Returns false if too many solids are open.
  [[nodiscard]] SALVO_HD static bool cross(const MaterialCounts<8>& leaving,
                                           const MaterialCounts<8>& entering, OpenSolids& open) {
    // One that has nothing to close is the other side of one that enters.
    uint32_t unmatched = 0;
    for (const auto& run : leaving.runs()) {
      const uint32_t closed = fewer(run.count, open.total());
      for (uint32_t n = 0; n < closed; ++n) open.remove(run.material);
      unmatched += run.count - closed;
    }
    for (const auto& run : entering.runs()) {
      const uint32_t cancelled = fewer(run.count, unmatched);
      unmatched -= cancelled;
      if (run.count > cancelled && !open.add(run.material, run.count - cancelled)) return false;
    }
    return true;
  }

  /// Reads the next coincident faces of solids, which begin by `limit`. Returns false if there are
  /// none, or too many.
  [[nodiscard]] SALVO_HD bool read_group(CrossingKey& last, float limit, Pass pass,
                                         bool is_in_a_solid, FaceGroup& group) {
    uint32_t counted = kNone;  // The last triangle that counted.
    while (true) {
      const bool is_first = group.distance == kInfinity;
      const Crossing face =
          crossings_.next_face(face_, last, is_first ? limit : end_of_face(group.distance));
      if (!face.exists()) return !is_first;
      last = face;
      // The flight has paid for the faces up to this one.
      if (face_ < face && !budget_.take()) return false;
      const MaterialKey key = key_of(face);
      if (!is_volume_ && find_material(crossings_.scene(), key).passage != Passage::kSolid)
        continue;

      const FlatTriangle flat(ray_, triangle_of(mesh_, face.triangle));
      if (is_first) group.distance = face.distance;
      MaterialCounts<8>& side = group.sides[flat.is_front() ? 1 : 0];
      const bool is_crossed = !flat.is_hit_on_edge() || flat.is_hit_when_nudged(nudge());
      const bool is_repeat = side.total() > 0;
      has_repeats_ = has_repeats_ || is_crossed == is_repeat;
      if (pass == kMerged ? is_repeat : !is_crossed) continue;
      if (!side.add(key, 1)) return false;
      if (!is_in_a_solid && counted != kNone && !are_parallel(counted, face.triangle)) {
        group.is_flat = false;
      }
      counted = face.triangle;
    }
  }

  /// The side on which the ray passes every edge of this mesh that it hits: that of its first face.
  /// With two sides, it could leave a brush that it never entered.
  [[nodiscard]] SALVO_HD FlatTriangle::Point nudge() const {
    const Crossing first = crossings_.next_face(face_, before_everything(), face_.distance);
    return FlatTriangle(ray_, triangle_of(mesh_, (first.exists() ? first : face_).triangle))
        .inward();
  }

  /// To within 2.5 degrees.
  [[nodiscard]] SALVO_HD bool are_parallel(uint32_t one, uint32_t other) const {
    const auto normal_of = [&](uint32_t triangle) {
      return unit(winding_normal(triangle_of(mesh_, triangle)));
    };
    return abs(dot(normal_of(one), normal_of(other))) > 0.999F;
  }

  [[nodiscard]] SALVO_HD MaterialKey key_of(const Crossing& face) const {
    return is_volume_ ? kNoMaterial : material_key(crossings_.scene(), face);
  }

  CrossingList& crossings_;
  const Crossing& face_;
  LookupBudget& budget_;
  const MeshView& mesh_;
  bool is_volume_;
  ShearedRay ray_;
  bool has_repeats_ = false;  ///< Whether merging faces may change a count.
};

}  // namespace salvo
