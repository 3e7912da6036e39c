#include "tools/view/shot_caption.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/scene/frame.h"
#include "service/engine/field.h"
#include "tools/view/overlay.h"

namespace salvo::view {
namespace {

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

std::string name_of(const PosedPart& part) {
  return fmt::format("entity {}'s {}", part.entity, part.name);
}

std::string why_it_missed(const v1::Shot& shot, const v1::ShotResult& result, Space space,
                          const Ray& ray, const NearestPass& pass) {
  const auto& [part, index, approach] = pass;
  const std::string what = name_of(part);
  if (approach.along <= 0) return what + " is behind the muzzle";
  std::string line =
      fmt::format("{} {}, {} away",
                  approach.gap > 0 ? rounded(approach.gap) + " " + side_of(space, ray, approach)
                                   : "on line with",
                  what, rounded(approach.along));
  if (result.ray_distances().empty()) return line;
  if (ends_before(ray, part.shape)) {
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
  if (part.kind == PartKind::kIgnored) return line + ", but that is ignored or disabled";
  if (part.kind == PartKind::kTeammate) return line + ", but that is a teammate";
  if (approach.along < ray.start) return line + ", but that is within min_distance";
  return line + (part.mesh.empty() ? "" : ", by its mesh's AABB");
}

std::string verdict_of(const v1::Shot& shot, const v1::ShotResult& result, Space space,
                       const ShotAccount& account) {
  const std::optional<NearestPass>& pass = account.nearest;
  std::vector<std::string> sentences;
  if (result.status() == v1::STATUS_NO_PATH) sentences.emplace_back("Not fired: no path.");
  if (shot.dry()) sentences.emplace_back("Not fired: dry.");
  bool target_was_hit = false;
  for (const v1::Damage& damage : result.damage()) {
    sentences.push_back(fmt::format("Hit entity {} for {}{}.", damage.entity(),
                                    rounded(damage.amount()),
                                    damage.critical() ? ", critical" : ""));
    target_was_hit = target_was_hit || (pass && pass->part.entity == damage.entity());
  }
  if (account.has_target && !target_was_hit) {
    const char* subject = result.ray_distances().empty() ? "Aimed"
                          : account.rays.size() > 1      ? "Missed: the nearest ray was"
                                                         : "Missed:";
    sentences.insert(sentences.begin(),
                     fmt::format("{} {}.", subject,
                                 why_it_missed(shot, result, space, account.nearest_ray(), *pass)));
  }
  if (sentences.empty()) {
    sentences.emplace_back("Missed: no hitbox is near its line.");
    if (result.ray_stopped_size() == 1 && result.ray_stopped(0))
      sentences.push_back(fmt::format("Stopped by {} at {}.", stopper_of(result, 0),
                                      rounded(account.rays[0].ray.end)));
    if (pass) {
      sentences.push_back(fmt::format("The nearest is {}, {} degrees off.", name_of(pass->part),
                                      rounded(pass->degrees())));
    }
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

/// What recoil, spread and the rest did to a single ray, together.
std::string deviation_of(const v1::Shot& shot, Space space, std::span<const RayAccount> rays) {
  const Vec3 aim = unit(vector_of(shot.aim()));
  if (rays.size() != 1 || is_zero(aim)) return "";
  const float degrees = size_degrees(offset_between(space, aim, rays[0].ray.direction));
  return degrees < 0.001F ? "" : fmt::format(", {} degrees off its aim,", rounded(degrees));
}

std::string summary_of_shot(const v1::Shot& shot, const v1::ShotResult& result,
                            const std::string& deviation) {
  const int rays = result.ray_distances_size();
  return fmt::format(
      "Shot {}{} with {}: {} ray{}{} at view time {:.3f}{}.", shot.id(),
      shot.shooter() != 0 ? fmt::format(" by entity {}", shot.shooter()) : "",
      in_quotes(shot.weapon()), rays, rays == 1 ? "" : "s", deviation, result.view_time(),
      result.clamped() ? fmt::format(", clamped from {:.3f}", shot.view_time()) : "");
}

}  // namespace

ShotCaption caption_of(const v1::Shot& shot, const v1::ShotResult& result,
                       const ShotAccount& account, Space space) {
  return {summary_of_shot(shot, result, deviation_of(shot, space, account.rays)),
          verdict_of(shot, result, space, account)};
}

}  // namespace salvo::view
