// BeginGlances, which first tries whatever decided a pair last time. The level decides nearly every
// pair here. Only a segment that passes an entity or a pane is left to the rounds that follow.
#pragma once

#include "host/backends/cpu/simd/level_search.h"
#include "host/backends/cpu/simd/one_ray.h"
#include "host/backends/cpu/simd/point_lanes.h"

namespace salvo::SALVO_SIMD {

class SightCuller {
 public:
  /// A piece has one slice, and its pairs fit one block.
  __attribute__((noinline)) void run(const BeginGlances& stage, uint32_t count, LevelSearch& search,
                                     RayBlock& block) {
    SALVO_ASSERT(stage.work.slices.size == 1 && count <= RayBlock::kCapacity);
    stage_ = &stage;
    slice_ = stage.work.slices[0];
    scene_ = slice_.scene;
    loaded_target_ = nullptr;
    witness_count_ = 0;
    const uint32_t width = slice_.query.viewers.count;
    for (uint32_t index = 0; index < count;) {
      const uint32_t column = (stage.first_pair + index) % width;
      const uint32_t size = fewer(width - column, count - index);
      begin_row(index, (stage.first_pair + index) / width, column, size);
      index += size;
    }
    try_witnesses(search, block);
  }

 private:
  /// A pair for which no patch was found looks again after this many queries, and up to 7 more.
  static constexpr uint32_t kLeastSearchDelay = 12;

  struct Pair {
    const Viewer* viewer;
    const SightTarget* target;
    uint32_t index;  ///< Among those of the stage.
    uint32_t place;  ///< Among the slice's answers and hints.
  };

  /// What the level has on a segment.
  struct Probe {
    uint32_t occluder = kNone;  ///< The triangle with the largest shadow.
    uint32_t patch = kNone;     ///< One that hides the whole target.
    bool has_panes = false;
  };

  __attribute__((noinline, flatten)) void begin_row(uint32_t first_index, uint32_t row,
                                                    uint32_t first_column, uint32_t count) {
    const SightTarget& target = stage_->work.targets[row];
    load_target(target);
    const auto pair_at = [&](uint32_t n) {
      return Pair{&stage_->work.viewers[first_column + n], &target, first_index + n,
                  row * slice_.row_length + first_column + n};
    };
    __builtin_memset(slice_.seen + pair_at(0).place, 0, count);
    if (slice_.hints.pairs == nullptr) {
      for (uint32_t n = 0; n < count; ++n) {
        SightHint hint;
        HintedTriangles triangles;
        if (is_tested(slice_.query, *pair_at(n).viewer, target))
          decide(pair_at(n), hint, triangles);
      }
      return;
    }

    // A tick finds the caches cold, so each pass asks for all that the next one will read.
    const SightHints hints = slice_.hints.from(pair_at(0).place);
    const PatchesView& patches = scene_->level_patches;
    uint32_t patched = 0;
    uint32_t open = 0;
    for (uint32_t n = 0; n < count; ++n) {
      const Pair pair = pair_at(n);
      const SightHint hint = hints.pairs[n];
      if (!is_tested(slice_.query, *pair.viewer, target)) continue;
      if (hint.patch != kNone) {
        __builtin_prefetch(&patches.patches[hint.patch]);
        patched_[patched++] = n;
      } else if (hint.point < target.point_count && has_bit(pair.viewer->eyes, hint.eye)) {
        add_witness(pair, hint);
      } else {
        __builtin_prefetch(&hints.triangles[n]);
        open_[open++] = n;
      }
    }
    for (const uint32_t n : Span<uint32_t>{patched_, patched}) {
      const IndexRange edges = patches.patches[hints.pairs[n].patch].edges;
      prefetch(&patches.edges[edges.first]);
      prefetch(&patches.edges[edges.first + edges.count / 2]);
    }
    const auto for_each_hinted = [&, hinted = open](auto visit) {
      for (const uint32_t n : Span<uint32_t>{open_, hinted}) {
        for (uint32_t k = 0; k < hints.triangles[n].count; ++k)
          visit(scene_->level->indices + 3 * size_t{hints.triangles[n].triangles[k]});
      }
    };
    for_each_hinted([](const uint32_t* corners) { __builtin_prefetch(corners); });
    for (const uint32_t n : Span<uint32_t>{patched_, patched}) {
      open_[open] = n;
      open += hides(hints.pairs[n].patch, pair_at(n)) ? 0 : 1;
    }
    for_each_hinted([&](const uint32_t* corners) {
      for (uint32_t n = 0; n < 3; ++n) __builtin_prefetch(&scene_->level->positions[corners[n]]);
    });
    for (const uint32_t n : Span<uint32_t>{open_, open})
      decide(pair_at(n), hints.pairs[n], hints.triangles[n]);
  }

  SALVO_INLINE void load_target(const SightTarget& target) {
    if (loaded_target_ != &target) points_.load_from(target);
    loaded_target_ = &target;
  }

  /// From all of the viewer's eyes. The target must be loaded.
  [[nodiscard]] SALVO_INLINE bool hides(uint32_t patch, const Pair& pair) const {
    const Vec3 eye = pair.viewer->position;
    return separates(scene_->level_patches, patch, aabb_around(eye, splat(slice_.query.eye_margin)),
                     points_.bounds());
  }

  [[nodiscard]] SALVO_INLINE AimFrame view_from(Vec3 eye, const Pair& pair) const {
    return view_frame(scene_->rules.space, eye, pair.target->position);
  }

  SALVO_INLINE void add_witness(const Pair& pair, const SightHint& hint) {
    const Vec3 eye = nth_eye(slice_.query, pair.viewer->position, hint.eye);
    const SightPoint& point = pair.target->point(hint.point);
    const bool is_fixed = point.right == 0 && point.above == 0;
    witnesses_[witness_count_] = pair;
    witness_rays_[witness_count_++] =
        segment_between(eye, seen_in(is_fixed ? AimFrame{} : view_from(eye, pair), point));
  }

  /// Traces the segments that were clear last time.
  __attribute__((noinline)) void try_witnesses(LevelSearch& search, RayBlock& block) {
    block.rays = witness_rays_;
    block.count = witness_count_;
    search.find_each(scene_->level, block, RayStream::Goal::kAnyHit);
    for (uint32_t n = 0; n < witness_count_; ++n) {
      const Pair& pair = witnesses_[n];
      if (block.triangles[n] == kNone && !passes_entities(pair, witness_rays_[n])) {
        slice_.seen[pair.place] = 1;
      } else {
        load_target(*pair.target);
        decide(pair, slice_.hints.pairs[pair.place], slice_.hints.triangles[pair.place]);
      }
    }
  }

  [[nodiscard]] SALVO_INLINE bool passes_entities(const Pair& pair, const Ray& segment) const {
    const IntervalView& interval = scene_->intervals[slice_.query.moment.interval];
    const auto has_occluders = [](const EntityNode* root) {
      return root != nullptr && root->slots_with(kOccluderRoles) != 0;
    };
    return (has_occluders(interval.listed.bvh) || has_occluders(interval.still.bvh)) &&
           is_near_entities(pair, segment);
  }

  [[nodiscard]] __attribute__((noinline, flatten)) bool is_near_entities(const Pair& pair,
                                                                         const Ray& segment) const {
    const RayAabbTest<float> test(segment.origin, finite_inverse(segment.direction));
    bool is_near = false;
    for_each_unposed(
        filter_of(*scene_, slice_.query, pair.viewer->id, pair.target->id),
        [&](const Aabb& box) { return test.reaches(box, 0, segment.end); },
        [&](Track /*track*/, float /*fraction*/, const Aabb& /*bounds*/) { is_near = true; });
    return is_near;
  }

  /// With `seeks_patch` it looks at every hit until it has a patch, and otherwise until it has a
  /// large shadow.
  [[nodiscard]] __attribute__((noinline, flatten)) Probe probe(const Pair& pair, const Ray& segment,
                                                               bool seeks_patch) const {
    Probe found;
    if (LevelSearch::is_absent(scene_->level)) return found;
    float largest = -1;
    const float enough_area = BeginGlances::occluder_area_for(*pair.target);
    const auto try_hit = [&](uint32_t triangle, float area) {
      if (!occludes(*scene_, level_crossing({0, triangle}))) {
        found.has_panes = true;
        return false;
      }
      if (!(area <= largest)) {
        largest = area;
        found.occluder = triangle;
      }
      if (!seeks_patch) return area >= enough_area;
      const uint32_t patch = scene_->level_patches.patch_of(triangle);
      const auto is_opaque = [&](MaterialKey key) {
        return !find_material(*scene_, key).see_through;
      };
      if (patch != kNone && hides(patch, pair) &&
          (!scene_->level_has_panes || scene_->level_patches.all_materials(patch, is_opaque)))
        found.patch = patch;
      return found.patch != kNone;
    };
    for_each_hit_leaf<true>(*scene_->level, segment,
                            [&](const WideLeaf& leaf, const auto& hits, float&) {
                              float areas[kLanes];
                              store(shadow_area(hits.flat_area, hits.distance, segment.end), areas);
                              uint32_t last = kNone;
                              for (uint32_t left = bits_of(hits.met); left != 0; left &= left - 1) {
                                const uint32_t triangle = leaf.triangles[lowest_bit(left)];
                                if (triangle != last && try_hit(triangle, areas[lowest_bit(left)]))
                                  return true;
                                last = triangle;
                              }
                              return false;
                            });
    return found;
  }

  /// For a pair whose hint has failed. The target must be loaded.
  __attribute__((noinline)) void decide(const Pair& pair, SightHint& hint,
                                        HintedTriangles& hinted) {
    const bool seeks_patch = hint.search_delay == 0;
    hint.search_delay = static_cast<uint8_t>(seeks_patch ? kLeastSearchDelay + pair.place % 8
                                                         : hint.search_delay - 1);
    hint.point = SightHint::kUnseen;
    hint.patch = kNone;
    Probe central;
    if (seeks_patch) {
      const Ray segment = segment_between(pair.viewer->position, pair.target->point(0).position);
      central = probe(pair, segment, true);
      if (central.patch != kNone) {
        hint = {central.patch};
        hinted.count = 0;
        return;
      }
      if (central.occluder == kNone && !central.has_panes && !passes_entities(pair, segment)) {
        hint = {.point = 0};
        slice_.seen[pair.place] = 1;
        return;
      }
    }
    if (pair.target->point_count > Glance::kMaxPoints || LevelSearch::is_absent(scene_->level))
      return (*stage_)(pair.index);

    triangles_.load_from(*scene_->level, hinted);
    if (central.occluder != kNone) triangles_.add(*scene_->level, central.occluder);
    for (uint32_t eyes = pair.viewer->eyes; eyes != 0 && slice_.seen[pair.place] == 0;
         eyes &= eyes - 1) {
      look(pair, lowest_bit(eyes), hint);
    }
    triangles_.store_useful(hinted);
  }

  /// Rules out every point from one eye, or stops at the first that the level does not hide.
  __attribute__((noinline, flatten)) void look(const Pair& pair, uint32_t eye_index,
                                               SightHint& hint) {
    const Vec3 eye = nth_eye(slice_.query, pair.viewer->position, eye_index);
    Glance glance{};
    const bool is_open = triangles_.shade(eye, points_, glance, [&] {
      const AimFrame view = view_from(eye, pair);
      glance = Glance::at_all(view, 0, pair.index, slice_.seen + pair.place, *pair.target);
      points_.look_from(eye, view);
    });
    while (is_open && !glance.is_over()) {
      count_steps(kStepsPerItem);
      const Glance before = glance;
      const uint32_t point = glance.take_point();
      const Ray segment = segment_between(eye, glance.position_of(&pair.target->point(point)));
      if (triangles_.occlude(segment)) continue;

      const Probe found = probe(pair, segment, false);
      if (found.occluder != kNone) {
        triangles_.add(*scene_->level, found.occluder);
        triangles_.note_newest_as_useful();
        const auto [a, b, c] = triangle_of(*scene_->level, found.occluder);
        const float reach = max_abs(reach_from(points_.bounds(), eye));
        points_.shade({TriangleOf<Floats>{widen(a), widen(b), widen(c)}, widen(eye), 0, reach},
                      glance);
      } else if (found.has_panes || passes_entities(pair, segment)) {
        stage_->write_filter(slice_, *pair.viewer, *pair.target, pair.index);
        return stage_->queue.add(eye, before);
      } else {
        hint.point = static_cast<uint16_t>(point);
        hint.eye = static_cast<uint8_t>(eye_index);
        slice_.seen[pair.place] = 1;
        return;
      }
    }
  }

  const BeginGlances* stage_;
  SightSlice slice_;
  const SceneView* scene_;

  const SightTarget* loaded_target_;
  PointLanes points_;
  TriangleLanes triangles_;

  // Pairs of one row.
  uint32_t patched_[RayBlock::kCapacity];
  uint32_t open_[RayBlock::kCapacity];

  Pair witnesses_[RayBlock::kCapacity];
  Ray witness_rays_[RayBlock::kRoom];
  uint32_t witness_count_;
};

}  // namespace salvo::SALVO_SIMD
