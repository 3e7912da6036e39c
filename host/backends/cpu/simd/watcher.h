// Who sees whom. Each round tries the next nine points of each target, from one eye of each viewer
// that has not seen it yet.
#pragma once

#include "host/backends/cpu/simd/level_search.h"
#include "host/backends/cpu/simd/one_ray.h"
#include "host/backends/cpu/worker.h"

namespace salvo::SALVO_SIMD {

class Watcher {
 public:
  Watcher(RayBlock& block, LevelSearch& search) : block_(block), search_(search) {}

  void sight(const SightPiece& piece) {
    piece_ = piece;
    viewers_ = ids_of(*piece.scene, piece.query.viewers);
    targets_ = ids_of(*piece.scene, piece.query.targets);
    block_.count = glance_count_ = 0;
    uint32_t most_eyes = 0;
    for (uint32_t viewer = 0; viewer < viewers_.size; ++viewer) {
      eyes_[viewer] = eyes_of(*piece.scene, piece.query, search_one_ray, viewers_[viewer]);
      if (eyes_[viewer].count > most_eyes) most_eyes = eyes_[viewer].count;
    }
    for (uint32_t target = 0; target < targets_.size; ++target) pose(target);

    for (uint32_t skipped = 0; find_points(skipped); skipped += kRoundPoints) {
      for (uint32_t eye = 0; eye < most_eyes; ++eye) {
        for (uint32_t target = 0; target < targets_.size; ++target) look_at(target, eye);
        settle_block();
      }
    }
  }

 private:
  /// A leader and its followers.
  static constexpr uint32_t kRoundPoints = 1 + kLanes;

  struct Target {
    PosedEntity entity;
    uint32_t unseen_by;  ///< A bit for each viewer in range that may yet see it.
    uint32_t point_count;
    Vec3 first_point;
    Vec3Rows<kLanes> other_points;
  };

  /// One viewer's segments to one target, which follow each other in the block.
  struct Glance {
    uint32_t viewer, target;
  };

  [[nodiscard]] QueryFilter filter_between(uint32_t viewer_id, uint32_t target_id) const {
    return filter_of(*piece_.scene, piece_.query, search_one_ray, viewer_id, target_id);
  }

  void pose(uint32_t index) {
    Target& target = posed_[index];
    target.entity = find_entity(filter_between(0, 0), targets_[index]);
    target.unseen_by = 0;
    const Vec3 middle = bounds_center(target.entity);
    for (uint32_t viewer = 0; viewer < viewers_.size; ++viewer) {
      piece_.answer(viewer, index) = 0;
      if (viewers_[viewer] != targets_[index] && is_in_range(piece_.query, eyes_[viewer], middle)) {
        target.unseen_by |= 1U << viewer;
      }
    }
  }

  /// Returns whether any target that is still unseen has points after the first `skipped`.
  bool find_points(uint32_t skipped) {
    bool any_left = false;
    for (Target& target : Span<Target>{posed_, targets_.size}) {
      if (target.unseen_by == 0) continue;
      uint32_t passed = 0;
      target.point_count = 0;
      any_sight_point(target.entity, piece_.query.margin, [&](Vec3 point) {
        if (passed++ < skipped) return false;
        if (target.point_count == 0) target.first_point = point;
        for (uint32_t axis = 0; axis < 3 && target.point_count != 0; ++axis) {
          target.other_points.rows[axis][target.point_count - 1] = point[axis];
        }
        return ++target.point_count == kRoundPoints;
      });
      if (target.point_count == 0) target.unseen_by = 0;
      any_left = any_left || target.point_count != 0;
    }
    return any_left;
  }

  __attribute__((flatten)) void add_segments(Vec3 eye, const Target& target) {
    block_.rays[block_.count] = segment_between(eye, target.first_point);
    const Vec3s apart = target.other_points.from(0) - widen(eye);
    store_rays({widen(eye), Floats(0.0F), direction_along(apart), length(apart)},
               block_.rays + block_.count + 1);
    block_.count += target.point_count;
  }

  void look_at(uint32_t index, uint32_t eye) {
    for (uint32_t left = posed_[index].unseen_by; left != 0; left &= left - 1) {
      const uint32_t viewer = lowest_bit(left);
      if (eye >= eyes_[viewer].count) continue;
      if (block_.count + kRoundPoints > RayBlock::kCapacity) settle_block();
      glances_[glance_count_++] = {viewer, index};
      add_segments(eyes_[viewer].points[eye], posed_[index]);
    }
  }

  void settle_block() {
    search_.find_any(piece_.scene->level, block_);
    uint32_t first = 0;
    for (const Glance& glance : Span<Glance>{glances_, glance_count_}) {
      Target& target = posed_[glance.target];
      if (is_any_clear(glance, first, first + target.point_count)) {
        piece_.answer(glance.viewer, glance.target) = 1;
        target.unseen_by &= ~(1U << glance.viewer);
      }
      first += target.point_count;
    }
    block_.count = glance_count_ = 0;
  }

  [[nodiscard]] bool is_any_clear(Glance glance, uint32_t first, uint32_t end) const {
    const QueryFilter filter = filter_between(viewers_[glance.viewer], targets_[glance.target]);
    uint32_t wall = kNone;
    for (uint32_t ray = first; ray < end; ++ray) {
      const uint32_t triangle = block_.triangles[ray];
      if (triangle != kNone && triangle == wall) continue;
      if (triangle != kNone && !material_at(filter, level_crossing({0, triangle})).see_through) {
        wall = triangle;
      } else if (is_clear(filter, block_.rays[ray], {block_.rays[ray].end, triangle})) {
        return true;
      }
    }
    return false;
  }

  Target posed_[kMaxPieceTargets];
  RayBlock& block_;
  LevelSearch& search_;
  SightPiece piece_;
  Span<const uint32_t> viewers_;
  Span<const uint32_t> targets_;
  Eyes eyes_[kMaxPieceViewers];
  Glance glances_[RayBlock::kCapacity];
  uint32_t glance_count_;
};

}  // namespace salvo::SALVO_SIMD
