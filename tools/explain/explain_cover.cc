#include "tools/explain/explain_cover.h"

#include <fmt/format.h>

namespace salvo {
namespace {

/// How many of an entity's hitboxes have a clear line from the muzzle to their centre.
struct HitboxesInSight {
  int count = 0;
  int total = 0;
  bool has_part_hit = false;
};

HitboxesInSight hitboxes_in_sight(const TracedShot& traced, std::span<const PosedPart> parts,
                                  double time, const v1::Damage& damage, const Context& context,
                                  Backend& backend) {
  v1::CastRequest request;
  *request.mutable_setup() = traced.request.setup();
  *request.mutable_snapshots() = traced.request.snapshots();
  request.set_view_time(time);
  request.set_any_hit(true);
  request.set_role_mask(kObstacles);
  *request.mutable_ignore() = traced.request.shots(0).ignore();
  request.add_ignore(traced.report.shot.shooter);
  const Vec3 muzzle = traced.account.origin;
  std::vector<uint32_t> indices;
  for (const PosedPart& part : parts) {
    const Vec3 way = part.shape.pose.position - muzzle;
    if (part.entity != damage.entity() || part.role != Role::kHitbox ||
        part.kind == PartKind::kIgnored || is_zero(way))
      continue;
    for (const float number : {muzzle.x, muzzle.y, muzzle.z, way.x, way.y, way.z})
      request.add_rays(number);
    request.add_ranges(length(way));
    indices.push_back(part.index);
  }
  v1::CastResponse response;
  CastCall call(context, request, response);
  call.job().run(backend);
  call.respond();

  HitboxesInSight sight{.total = response.distances_size()};
  for (int n = 0; n < sight.total; ++n) {
    if (response.distances(n) >= 0) continue;
    ++sight.count;
    sight.has_part_hit = sight.has_part_hit || indices[n] == damage.part();
  }
  return sight;
}

}  // namespace

std::string explain_cover(const TracedShot& traced, const PosedParts& parts, const Context& context,
                          Backend& backend) {
  if (parts.newest.empty()) return "";
  const double seen = traced.report.instant.time;
  const double newest = traced.request.snapshots().rbegin()->time();
  std::string lines;
  for (const v1::Damage& damage : traced.result.damage()) {
    const HitboxesInSight now =
        hitboxes_in_sight(traced, parts.newest, newest, damage, context, backend);
    if (damage.stale() || now.total == 0 || now.has_part_hit) continue;
    const HitboxesInSight then =
        hitboxes_in_sight(traced, parts.at_view_time, seen, damage, context, backend);
    // A shot through a wall is another matter: its victim was in cover all along.
    const bool was_hit_through_cover = std::ranges::any_of(traced.result.hits(), [&](auto& hit) {
      return hit.kind() == v1::HIT_KIND_LEVEL || hit.kind() == v1::HIT_KIND_OBSTACLE;
    });
    if (now.count == 0 && (then.count > 0 || !was_hit_through_cover)) {
      lines += fmt::format("  By then {} had reached cover: no hitbox's centre is in sight.\n",
                           entity_words(traced, damage.entity()));
    } else if (then.has_part_hit) {
      lines +=
          fmt::format("  By then {} had reached cover; {} of its {} hitboxes had not.\n",
                      part_words(traced, damage.entity(), damage.part()), now.count, now.total);
    }
  }
  if (lines.empty()) return "";
  return fmt::format("\nThe present, {:.1f} ms after what the shooter saw\n{}",
                     1000 * (newest - seen), lines);
}

}  // namespace salvo
