// One request's raw rays or sight query.
#pragma once

#include "host/pipeline/cost.h"
#include "host/schedule/sight_memory.h"

namespace salvo {

struct CastSpec {
  std::optional<double> view_time;
  std::vector<uint32_t> ignore;
  float min_distance = 0;
  float range = kMaxDistance;
  bool any_hit = false;
  Roles roles = kHitboxes | kObstacles;
  float radius = 0;
};

/// Any number of queries, each with its own rays.
class CastWork {
 public:
  /// The caller keeps the columns alive.
  void add(Scene& scene, const CastSpec& spec, const CastColumns& columns, uint32_t ray_count);

  [[nodiscard]] size_t ray_count() const { return ray_count_; }
  /// In the order in which they were added.
  [[nodiscard]] const CastQuery& query(size_t index) const { return casts_[index].query; }

  [[nodiscard]] size_t cost_left() const { return cost_left_; }
  size_t take_slice(const Scene& scene, size_t budget, Batch& batch);

 private:
  struct Cast {
    CastQuery query;
    CastColumns rest;
    uint32_t rays_left;

    size_t take_slice(const Scene& scene, size_t budget, Batch& batch);
  };

  std::vector<Cast> casts_;
  size_t next_cast_ = 0;
  size_t ray_count_ = 0;
  size_t cost_left_ = 0;
};

/// The name of the material at a ray's hit; empty if it has none. Entity 0 is the level.
[[nodiscard]] std::string_view material_name(const Scene& scene, const CastQuery& query,
                                             uint32_t entity, uint32_t part, uint32_t triangle);

struct SightSpec {
  std::optional<double> view_time;
  std::vector<uint32_t> viewers;  ///< If empty, every entity that has hitboxes.
  std::vector<uint32_t> targets;  ///< Likewise.
  float margin = 0;
  float eye_margin = 0;
  float range = kMaxDistance;
  bool enemies_only = false;
};

class SightWork {
 public:
  SightWork() = default;
  SightWork(Scene& scene, const SightSpec& spec);

  /// It comes before the first slice. The memory must outlive the last.
  void use_hints(const Scene& scene, SightMemory& memory) {
    hints_ = memory.hints_for(scene, query_);
  }

  [[nodiscard]] const SightQuery& query() const { return query_; }
  [[nodiscard]] const Instant& instant() const { return instant_; }
  /// The listed ids that do not exist at the view time, in order.
  [[nodiscard]] const std::vector<uint32_t>& absent() const { return absent_; }
  [[nodiscard]] size_t pair_count() const {
    return size_t{query_.viewers.count} * query_.targets.count;
  }
  // 1 or 0, once all slices have been run.
  /// For each viewer of each target in turn.
  [[nodiscard]] const std::vector<uint8_t>& seen() const { return seen_; }
  /// By their places in the query's lists.
  [[nodiscard]] const uint8_t& sees(size_t viewer, size_t target) const {
    return seen_[target * query_.viewers.count + viewer];
  }

  [[nodiscard]] size_t cost_left() const;
  size_t take_slice(const Scene& scene, size_t budget, Batch& batch);

 private:
  [[nodiscard]] IndexRange list_entities(Scene& scene, const std::vector<uint32_t>& wanted);

  SightQuery query_{};
  Instant instant_{};
  std::vector<uint32_t> absent_;
  std::vector<uint8_t> seen_;
  SightHints hints_;
  uint32_t targets_taken_ = 0;
};

}  // namespace salvo
