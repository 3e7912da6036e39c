#include "tools/view/shot_story.h"

#include <fmt/format.h>

#include "kernels/aim/frame.h"
#include "service/engine/field.h"
#include "tools/view/overlay.h"

namespace salvo::view {
namespace {

/// Nobody was aiming at an entity that every ray missed by more.
constexpr float kWidestMissDegrees = 25;
/// An entity that the ray never got to must be this much nearer to its line to be the target.
constexpr float kUnreachedDegrees = 1;

bool is_body_hit(const v1::Hit& hit) {
  return hit.kind() == v1::HIT_KIND_HITBOX || hit.kind() == v1::HIT_KIND_TRUE_HIT ||
         hit.kind() == v1::HIT_KIND_GRAZE;
}

bool ends_before(const Ray& ray, const Shape& shape) {
  const Approach approach = approach_to(shape, ray);
  return ray.end <
         (approach.gap > 0 ? approach.along : intersect_shape(shape, ray).entry) * 0.9999F;
}

std::optional<NearestPass> nearest_pass(std::span<const Ray> rays, const Scenery& scenery,
                                        uint32_t shooter, uint32_t target) {
  std::optional<NearestPass> best;
  std::pair<float, float> best_rank{target != 0 ? kInfinity : kWidestMissDegrees, 0};
  for (const Piece& piece : scenery.pieces) {
    const bool counts = target != 0 ? piece.entity == target : piece.entity != shooter;
    if (!counts || piece.role != Role::kHitbox) continue;
    for (size_t n = 0; n < rays.size(); ++n) {
      const Approach approach = approach_to(piece.shape, rays[n]);
      const bool unreached = target == 0 && ends_before(rays[n], piece.shape);
      const std::pair rank{
          atan2_degrees(approach.gap, approach.along) + (unreached ? kUnreachedDegrees : 0),
          approach.along};
      if (!(rank < best_rank)) continue;
      best_rank = rank;
      best = {piece, static_cast<int>(n), approach};
    }
  }
  return best;
}

std::string stopper_of(const v1::ShotResult& result, int ray) {
  std::string words = "its limit of crossings";
  for (const v1::Hit& hit : result.hits()) {
    const bool passes = hit.kind() == v1::HIT_KIND_VOLUME || hit.kind() == v1::HIT_KIND_COSMETIC;
    if (static_cast<int>(hit.ray()) != ray || passes) continue;
    words = hit.entity() == 0 ? "the level" : fmt::format("entity {}", hit.entity());
    if (!hit.material().empty()) words += " (" + in_quotes(hit.material()) + ")";
  }
  return words;
}

/// The side of the hitbox on which the ray passed, as the shooter sees it.
std::string side_of(Space space, const Ray& ray, const Approach& approach) {
  const AimFrame frame = frame_of(space, ray.direction);
  const Vec3 away = point_at(ray, approach.along) - approach.nearest;
  const float right = dot(away, frame.right);
  const float above = dot(away, frame.above);
  if (abs(above) > abs(right)) return above > 0 ? "above" : "below";
  return right > 0 ? "right of" : "left of";
}

std::string why_it_missed(const v1::Shot& shot, const v1::ShotResult& result, Space space,
                          const Ray& ray, const NearestPass& pass) {
  const auto& [piece, index, approach] = pass;
  const std::string what = fmt::format("entity {}'s {}", piece.entity, piece.name);
  if (approach.along <= 0) return what + " is behind the muzzle";
  std::string line =
      fmt::format("{} {}, {} away",
                  approach.gap > 0 ? rounded(approach.gap) + " " + side_of(space, ray, approach)
                                   : "on line with",
                  what, rounded(approach.along));
  if (result.ray_distances().empty()) return line;
  if (ends_before(ray, piece.shape)) {
    const bool is_in_flight =
        ray.end == (shot.has_segment() ? shot.segment().length() : shot.first_length());
    const std::string ending = result.ray_stopped(index)
                                   ? "stopped by " + stopper_of(result, index) + " at"
                               : is_in_flight ? "flies on from"
                                              : "out of range at";
    return fmt::format("{}, {} {} {}", line, approach.gap > 0 ? "and" : "but", ending,
                       rounded(ray.end));
  }
  if (approach.gap > 0) return line;
  if (piece.look == Look::kIgnored) return line + ", but that is ignored or disabled";
  if (piece.look == Look::kTeammate) return line + ", but that is a teammate";
  if (approach.along < ray.start) return line + ", but that is within min_distance";
  return line + (piece.mesh.empty() ? "" : ", by the box round its mesh");
}

std::string verdict_of(const v1::Shot& shot, const v1::ShotResult& result, Space space,
                       std::span<const Ray> rays, const std::optional<NearestPass>& pass) {
  std::vector<std::string> sentences;
  if (result.status() == v1::STATUS_NO_PATH) sentences.emplace_back("Not fired: no path.");
  if (shot.dry()) sentences.emplace_back("Not fired: dry.");
  bool target_was_hit = false;
  for (const v1::Damage& damage : result.damage()) {
    sentences.push_back(fmt::format("Hit entity {} for {}{}.", damage.entity(),
                                    rounded(damage.amount()),
                                    damage.critical() ? ", critical" : ""));
    target_was_hit = target_was_hit || (pass && pass->piece.entity == damage.entity());
  }
  if (pass && !target_was_hit) {
    const char* subject = result.ray_distances().empty() ? "Aimed"
                          : rays.size() > 1              ? "Missed: the nearest ray was"
                                                         : "Missed:";
    sentences.insert(
        sentences.begin(),
        fmt::format("{} {}.", subject, why_it_missed(shot, result, space, rays[pass->ray], *pass)));
  }
  if (sentences.empty()) {
    sentences.emplace_back("Missed: no hitbox is near its line.");
    if (result.ray_stopped_size() == 1 && result.ray_stopped(0))
      sentences.push_back(
          fmt::format("Stopped by {} at {}.", stopper_of(result, 0), rounded(rays[0].end)));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

/// What recoil, spread and the rest did to a single ray, together.
std::string stray_of(const v1::Shot& shot, Space space, std::span<const FatedRay> rays) {
  const Vec3 aim = unit(vector_of(shot.aim()));
  if (rays.size() != 1 || is_zero(aim)) return "";
  const float degrees = size_degrees(offset_between(space, aim, rays[0].ray.direction));
  return degrees < 0.001F ? "" : fmt::format(", {} degrees off its aim,", rounded(degrees));
}

std::string summary_of_shot(const v1::Shot& shot, const v1::ShotResult& result,
                            const std::string& stray) {
  const int rays = result.ray_distances_size();
  return fmt::format(
      "Shot {}{} with {}: {} ray{}{} at view time {:.3f}{}.", shot.id(),
      shot.shooter() != 0 ? fmt::format(" by entity {}", shot.shooter()) : "",
      in_quotes(shot.weapon()), rays, rays == 1 ? "" : "s", stray, result.view_time(),
      result.clamped() ? fmt::format(", clamped from {:.3f}", shot.view_time()) : "");
}

}  // namespace

ShotStory story_of(const v1::Shot& shot, const v1::ShotResult& result, const Scenery& scenery,
                   uint32_t target) {
  ShotStory story{vector_of(shot.origin()),
                  unit_or(vector_of(result.direction()), direction_along(vector_of(shot.aim())))};
  std::vector<Ray> rays;
  for (int n = 0; n < result.ray_distances_size(); ++n) {
    const float* numbers = result.ray_directions().data() + 3 * n;
    rays.push_back({story.origin,
                    shot.min_distance(),
                    {numbers[0], numbers[1], numbers[2]},
                    result.ray_distances(n)});
    story.rays.push_back({rays.back(), Fate::kWide});
  }
  if (rays.empty()) rays.push_back({story.origin, 0, story.direction, kMaxDistance});

  if (target == 0) target = shot.target();
  for (const v1::Hit& hit : result.hits()) {
    story.hits.push_back(vector_of(hit.position()));
    const bool harmed = std::ranges::count(result.damage(), hit.entity(), &v1::Damage::entity) > 0;
    if (!is_body_hit(hit) || !harmed) continue;
    story.rays[hit.ray()].fate = Fate::kHit;
    if (target == 0) target = hit.entity();
  }
  story.nearest = nearest_pass(rays, scenery, shot.shooter(), target);
  for (FatedRay& fated : story.rays) {
    if (fated.fate == Fate::kWide && story.nearest &&
        ends_before(fated.ray, story.nearest->piece.shape))
      fated.fate = Fate::kShort;
  }
  story.summary = summary_of_shot(shot, result, stray_of(shot, scenery.space, story.rays));
  story.verdict = verdict_of(shot, result, scenery.space, rays, story.nearest);
  return story;
}

}  // namespace salvo::view
