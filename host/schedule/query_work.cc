#include "host/schedule/query_work.h"

#include <algorithm>

namespace salvo {

void CastWork::add(Scene& scene, const CastSpec& spec, const CastColumns& columns,
                   uint32_t ray_count) {
  const CastQuery query{scene.moment_at(scene.locate(spec.view_time)),
                        scene.add_ids(spec.ignore),
                        spec.min_distance,
                        spec.range,
                        spec.any_hit,
                        spec.roles,
                        spec.radius};
  casts_.push_back({query, columns, ray_count});
  ray_count_ += ray_count;
  cost_left_ += ray_count;
}

size_t CastWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  size_t cost = 0;
  while (next_cast_ < casts_.size() && cost < budget) {
    cost += casts_[next_cast_].take_slice(scene, budget - cost, batch);
    if (casts_[next_cast_].rays_left == 0) ++next_cast_;
  }
  cost_left_ -= cost;
  return cost;
}

size_t CastWork::Cast::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  const size_t count = std::min<size_t>(rays_left, budget);
  if (count == 0) return 0;
  batch.casts.push_back({&scene, query, rest, static_cast<uint32_t>(count)});
  const auto skip = [count](auto*& column, size_t per_ray) {
    if (column != nullptr) column += count * per_ray;
  };
  skip(rest.rays, 6);
  skip(rest.ranges, 1);
  skip(rest.distances, 1);
  skip(rest.entities, 1);
  skip(rest.parts, 1);
  skip(rest.triangles, 1);
  skip(rest.normals, 3);
  rays_left -= static_cast<uint32_t>(count);
  return count;
}

std::string_view material_name(const Scene& scene, const CastQuery& query, uint32_t entity,
                               uint32_t part, uint32_t triangle) {
  if (entity == 0) return material_name(scene.setup().spec().level->data(), triangle);
  const Track* track = find_track(scene.intervals()[query.moment.interval]->view(), entity);
  return material_name(Body::of(*track->from->body).specs()[part], triangle);
}

SightWork::SightWork(Scene& scene, const SightSpec& spec) : instant_(scene.locate(spec.view_time)) {
  query_.moment = scene.moment_at(instant_);
  query_.viewers = list_entities(scene, spec.viewers);
  query_.targets = list_entities(scene, spec.targets);
  query_.margin = spec.margin;
  query_.eye_margin = spec.eye_margin;
  query_.range = spec.range;
  query_.enemies_only = spec.enemies_only;
  std::sort(absent_.begin(), absent_.end());
  absent_.erase(std::unique(absent_.begin(), absent_.end()), absent_.end());
}

IndexRange SightWork::list_entities(Scene& scene, const std::vector<uint32_t>& wanted) {
  const IntervalView interval = scene.view().intervals[query_.moment.interval];
  std::vector<uint32_t> ids;
  for (const uint32_t id : wanted)
    (find_track(interval, id) != nullptr ? ids : absent_).push_back(id);
  if (wanted.empty()) {
    for_each_track(
        interval, kHitboxes, [](const Aabb&) { return true; },
        [&](Track track, const Aabb& /*bounds*/) {
          if (Body::of(*track.from->body).has_hitboxes()) ids.push_back(track.from->id);
        });
  }
  return scene.add_ids(ids);
}

size_t SightWork::cost_left() const {
  return pair_count() > 0 ? (query_.targets.count - targets_taken_) * cost_per_target(query_) : 0;
}

size_t SightWork::take_slice(const Scene& scene, size_t budget, Batch& batch) {
  if (cost_left() == 0) return 0;
  const auto count = static_cast<uint32_t>(std::min<size_t>(
      query_.targets.count - targets_taken_, (budget - 1) / cost_per_target(query_) + 1));
  seen_.resize(pair_count());
  SightQuery slice = query_;
  slice.targets = {query_.targets.first + targets_taken_, count};
  const size_t first = size_t{targets_taken_} * query_.viewers.count;
  batch.sights.push_back({&scene, slice, seen_.data() + first, hints_.from(first)});
  targets_taken_ += count;
  return count * cost_per_target(query_);
}

}  // namespace salvo
