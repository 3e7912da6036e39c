#include "tools/explain/shot_account.h"

#include <algorithm>

namespace salvo {
namespace {

/// Nobody was aiming at an entity that every ray missed by more.
constexpr float kWidestMissDegrees = 25;
/// A hitbox that the ray did not reach, or cannot damage, must be this much nearer to be chosen.
constexpr float kHandicapDegrees = 1;

bool is_body_hit(const v1::Hit& hit) {
  return hit.kind() == v1::HIT_KIND_HITBOX || hit.kind() == v1::HIT_KIND_TRUE_HIT ||
         hit.kind() == v1::HIT_KIND_GRAZE;
}

/// Ranks hitboxes by angle, since that is what a shooter sees, and those on the line by distance.
class NearestPassSearch {
 public:
  /// A `target` of 0 stands for anyone but the shooter.
  NearestPassSearch(std::span<const PosedPart> parts, uint32_t shooter, uint32_t target,
                    float radius)
      : parts_(parts), shooter_(shooter), target_(target), radius_(radius) {}

  void add_ray(int index, const Ray& ray) {
    for (const PosedPart& part : parts_) {
      const bool is_wanted = target_ != 0 ? part.entity == target_ : part.entity != shooter_;
      if (!is_wanted || part.role != Role::kHitbox) continue;
      Approach approach = approach_to(part.shape, ray);
      approach.gap = max(approach.gap - radius_, 0);
      if (target_ == 0 && approach.along <= 0) continue;
      // A teammate or an ignored part explains a miss only if the ray went through it.
      if (target_ == 0 && !part.is_vulnerable && approach.gap > 0) continue;
      const bool is_handicapped =
          !part.is_vulnerable || (target_ == 0 && ends_before(ray, part.shape));
      const Rank rank{
          atan2_degrees(approach.gap, approach.along) + (is_handicapped ? kHandicapDegrees : 0),
          approach.along, part.entity, part.index};
      if (best_ && !(rank < best_rank_)) continue;
      best_rank_ = rank;
      best_ = {part, index, approach};
    }
  }

  [[nodiscard]] const std::optional<NearestPass>& best() const { return best_; }

 private:
  using Rank = std::tuple<float, float, uint32_t, uint32_t>;

  std::span<const PosedPart> parts_;
  uint32_t shooter_;
  uint32_t target_;
  float radius_;
  std::optional<NearestPass> best_;
  Rank best_rank_;
};

}  // namespace

bool ends_before(const Ray& ray, const Shape& shape) {
  const Approach approach = approach_to(shape, ray);
  const float distance = approach.gap > 0 ? approach.along : intersect_shape(shape, ray).entry;
  return ray.end < distance * 0.9999F;  // A ray that stopped on the surface has reached it.
}

ShotAccount account_of(const v1::Shot& shot, const v1::ShotResult& result,
                       std::span<const PosedPart> parts, uint32_t target, float hitbox_radius) {
  if (target == 0) target = shot.target();
  ShotAccount account{
      vector_of(result.has_origin() ? result.origin() : shot.origin()),
      unit_or(vector_of(result.direction()), direction_along(vector_of(shot.aim())))};
  account.hitbox_radius = hitbox_radius;
  for (int n = 0; n < result.ray_distances_size(); ++n) {
    const float* xyz = result.ray_directions().data() + 3 * n;
    const Ray ray{
        account.origin, shot.min_distance(), {xyz[0], xyz[1], xyz[2]}, result.ray_distances(n)};
    NearestPassSearch search(parts, shot.shooter(), target, hitbox_radius);
    search.add_ray(n, ray);
    account.rays.push_back({ray, Fate::kWide, search.best()});
  }
  for (const v1::Hit& hit : result.hits()) {
    account.hits.push_back(vector_of(hit.position()));
    const bool harmed = std::ranges::count(result.damage(), hit.entity(), &v1::Damage::entity) > 0;
    if (!is_body_hit(hit) || !harmed) continue;
    account.rays[hit.ray()].fate = Fate::kHit;
    if (target == 0) target = hit.entity();
  }

  NearestPassSearch search(parts, shot.shooter(), target, hitbox_radius);
  if (account.rays.empty()) search.add_ray(0, account.nearest_ray());
  for (int n = 0; n < std::ssize(account.rays); ++n) search.add_ray(n, account.rays[n].ray);
  account.nearest = search.best();
  account.has_target =
      account.nearest && (target != 0 || account.nearest->degrees() < kWidestMissDegrees);
  if (!account.has_target) return account;
  for (RayAccount& flown : account.rays) {
    if (flown.fate == Fate::kWide && ends_before(flown.ray, account.nearest->part.shape))
      flown.fate = Fate::kShort;
  }
  return account;
}

}  // namespace salvo
