// One request's shots, from the caller's terms to the kernels' and back.
#pragma once

#include <deque>
#include <unordered_map>
#include <utility>

#include "host/pipeline/backend.h"
#include "host/scene/scene.h"

namespace salvo {

/// A tactical shot is refused if its touch check would take more than this.
inline constexpr double kMaxTargetVoxels = 4096;
inline constexpr double kMaxVoxelSteps = 262144;

struct SegmentSpec {
  float length = 0;
  float travelled = 0;
  std::optional<float> penetration_left;
  float inside = 0;
  uint32_t pierced = 0;
};

/// The API's Shot, with every number in range.
struct ShotSpec {
  uint64_t id = 0;
  uint32_t shooter = 0;
  uint32_t weapon = 0;  ///< As `Setup::find_weapon` numbers them.
  Vec3 origin{};
  std::optional<Vec3> aim;  ///< Not zero. Only one that detonates, or a tactical shot with a
                            ///< target, may leave it out.
  double time = 0;
  std::optional<double> view_time;
  std::optional<RecoilState> state;
  bool continues = false;
  std::vector<Quat> look;
  float look_interval_seconds = 0;
  float spread_scale = 1;
  float skill = 0;
  float stance = 1;
  float focus = 1;
  uint32_t target = 0;
  std::vector<uint32_t> ignore;
  bool controller = false;
  bool dry = false;
  std::optional<uint32_t> team;
  std::vector<uint32_t> present;
  float min_distance = 0;
  std::optional<float> first_length;
  std::optional<SegmentSpec> segment;
  std::optional<Vec3> eye;  ///< Not with a segment.
  std::optional<ViewBlend> view_blend;
  Vec3 velocity{};
  float speed_scale = 1;
  std::optional<float> fuse_seconds;
  bool detonate = false;  ///< Its weapon has a blast.
};

/// A shot that makes no sense in its scene. The message starts with the field's name.
class InvalidShot : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Throws InvalidShot.
[[nodiscard]] Shot make_shot(Scene& scene, const ShotSpec& spec, const Instant& instant,
                             uint32_t team);

/// Throws InvalidShot unless the shot could be fired at its target all through one entry's time.
void check_moving_target(const SceneView& scene, const Shot& shot, const TimelineEntry& entry);

/// All that came back for one shot.
struct ShotReport {
  const Shot& shot;
  const Instant& instant;
  const ShotOutcome& outcome;
  std::span<const RayOutcome> rays;  ///< There may be some even with less detail.
  std::span<const Hit> hits;
  std::span<const Damage> damage;
};

class FireWork {
 public:
  FireWork() = default;
  /// Once its hits pass `max_hits` it gives up, and leaves the other shots unanswered.
  explicit FireWork(Detail detail, size_t max_hits = SIZE_MAX)
      : detail_(detail), task_detail_(detail), max_hits_(max_hits) {}

  void reserve(size_t shots);

  [[nodiscard]] Detail detail() const { return detail_; }
  [[nodiscard]] Detail task_detail() const { return task_detail_; }

  /// `inherited` is the recoil that earlier batches left for this shooter and weapon. Throws
  /// InvalidShot, and the shot is then left out.
  void add(Scene& scene, const ShotSpec& spec, const RecoilState& inherited = {});

  /// The last that was added.
  [[nodiscard]] const Shot& last_shot() const { return shots_.back(); }
  [[nodiscard]] const Instant& last_instant() const { return instants_.back(); }

  [[nodiscard]] size_t shot_count() const { return shots_.size(); }
  [[nodiscard]] size_t ray_count() const { return ray_count_; }
  [[nodiscard]] size_t cost_left() const { return cost_left_; }
  /// Hits, or with less detail entries of damage, in the slices that have been run.
  [[nodiscard]] size_t hit_count() const;
  /// Two a ray, if the response lists them.
  [[nodiscard]] size_t likely_hit_count() const {
    return detail_ == Detail::kHits ? std::min(2 * ray_count_, max_hits_) : 0;
  }

  /// Adds the next shots to a batch, and returns their cost. The last slice must have been run.
  size_t take_slice(const Scene& scene, size_t budget, Batch& batch);

  /// Calls `visit(report)` for each shot in turn, once all have been run.
  template <class Visit>
  void for_each_report(Visit visit) const {
    size_t index = 0;
    for (const Slice& slice : slices_) {
      std::span<const RayOutcome> rays = slice.output.rays;
      std::span<const Hit> hits = slice.output.hits;
      std::span<const Damage> damage = slice.output.damage;
      const auto take = [](auto& rest, size_t count) {
        return std::exchange(rest, rest.subspan(count)).first(count);
      };
      for (const ShotOutcome& outcome : slice.output.shots) {
        visit(ShotReport{shots_[index], instants_[index], outcome,
                         take(rays, task_detail_ == Detail::kDamage ? 0 : outcome.ray_count),
                         take(hits, outcome.hit_count), take(damage, outcome.damage_count)});
        ++index;
      }
    }
  }

 private:
  struct Slice {
    uint32_t first_shot;
    size_t hits_before;
    FireOutput output;
  };

  [[nodiscard]] uint32_t team_of(const History& history, const ShotSpec& spec);
  void join_chain(const SceneView& scene, Shot& shot, const RecoilState& inherited);
  [[nodiscard]] const ShotOutcome& outcome_of(uint32_t shot) const;

  Detail detail_ = Detail::kDamage;
  Detail task_detail_ = Detail::kDamage;  ///< Flights and blasts start from the rays.
  size_t max_hits_ = SIZE_MAX;
  std::vector<Shot> shots_;
  std::vector<Instant> instants_;
  std::unordered_map<uint32_t, uint32_t> team_by_shooter_;
  std::unordered_map<uint64_t, uint32_t> chain_ends_;  ///< By shooter and weapon.
  size_t ray_count_ = 0;
  size_t cost_left_ = 0;
  uint32_t next_shot_ = 0;
  std::deque<Slice> slices_;
};

/// The name of the material at one of a shot's hits; empty if it has none.
[[nodiscard]] std::string_view material_name(const Scene& scene, const Shot& shot, const Hit& hit);
/// The same for a hit on an entity as it was in an interval.
[[nodiscard]] std::string_view material_name(const Scene& scene, uint32_t interval, const Hit& hit);

}  // namespace salvo
