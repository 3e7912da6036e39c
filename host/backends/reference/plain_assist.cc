#include "host/backends/reference/plain_assist.h"

#include "kernels/ballistics/flight.h"

namespace salvo {

float PlainAssist::look_scale() const {
  const std::optional<Attraction> found = find_best(kStickySearch);
  return found ? sticky_look_scale(weapon_.assist, found->approach) : 1;
}

Assisted PlainAssist::magnetize(Vec3& direction) const {
  const Searches searches = magnetism_searches(victims_of(line_));
  for (const Search search : {kCriticalSearch, kHitSearch, kPullSearch}) {
    const std::optional<Attraction> found =
        has_bit(searches, search) ? find_best(search) : std::nullopt;
    if (!found) continue;
    if (search != kPullSearch) {
      direction = found->direction;
      return assisted_by(search, *found);
    }
    const Pull pull(weapon_.assist, line_.direction, *found);
    uint32_t attempt = 0;
    while (attempt < Pull::kAttempts && victims_of(pull.pulled(line_, attempt)).hostile) ++attempt;
    if (attempt < Pull::kAttempts) direction = pull.pulled(line_, attempt).direction;
    return assisted_by(search, *found);
  }
  return {};
}

Victims PlainAssist::victims_of(const Ray& ray) const {
  return tracer_.trace(
      filter_, ray, [&](CrossingList& crossings) { return dry_run(crossings, weapon_).victims; });
}

std::optional<Attraction> PlainAssist::find_best(uint32_t search) const {
  const Circle circle = circle_of(weapon_.assist, search);
  std::optional<Attraction> best;
  CrossingKey best_rank = no_crossing(kInfinity);
  const CircleAabbTest is_near(circle, line_.origin, line_.direction);
  for_each_entity(filter_, is_near, [&](const PosedEntity& entity) {
    if (is_teammate(filter_, entity.state())) return;
    const AimedEntity aimed{to_local(entity.pose, line_), entity};
    for (uint32_t part = 0; part < entity.body().parts.size; ++part) {
      if (!has_bit(searches_for(entity, part), search) ||
          !may_touch(circle, PartSpheres(entity)[part], aimed.local_line)) {
        continue;
      }
      const Attractor attractor = attractor_of(aimed, part);
      if (!circle.touches(attractor.approach) || !(attractor.rank < best_rank)) continue;
      if (const std::optional<uint32_t> n = reachable_point(search, aimed, attractor)) {
        best = attraction_at(filter_.scene->rules.space, line_, circle, aimed, attractor, *n);
        best_rank = attractor.rank;
      }
    }
  });
  return best;
}

/// The anchor if a ray reaches it, or else the outline point nearest to the aim that one does.
std::optional<uint32_t> PlainAssist::reachable_point(uint32_t search, const AimedEntity& aimed,
                                                     const Attractor& attractor) const {
  const auto is_reachable = [&](Vec3 point) {
    const Ray probe = probe_toward(line_, aimed, attractor, point);
    return probe.end < kInfinity &&
           tracer_.trace(
               filter_, probe,
               [&](CrossingList& crossings) {
                 return has_bit(
                     searches_reaching(crossings, attractor.rank.entity, attractor.rank.part),
                     search);
               });
  };
  if (is_reachable(attractor.anchor)) return kAnchorPoint;

  const Circle circle = circle_of(weapon_.assist, search);
  const AimFrame frame = frame_of(filter_.scene->rules.space, line_.direction);
  std::optional<uint32_t> nearest;
  float least_gap = kInfinity;
  for (uint32_t n = 0; n < kOutlinePoints; ++n) {
    const Vec3 point = last_within(circle, aimed.local_line, attractor.anchor,
                                   outline_point(frame, aimed, attractor, n));
    const Approach approach = approach_to_point(point, aimed.local_line);
    if (approach.gap < least_gap && circle.touches(approach) && is_reachable(point)) {
      nearest = n;
      least_gap = approach.gap;
    }
  }
  return nearest;
}

}  // namespace salvo
