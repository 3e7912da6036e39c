#include "service/engine/cast_columns.h"

#include <fmt/format.h>

#include <unordered_map>

namespace salvo {
namespace {

template <class Query>
void check_rays(const Query& request, const Field& at) {
  const float* numbers = request.rays().data();
  for (int first = 0; first < request.rays_size(); first += kNumbersPerRay) {
    // Fast path: one sum detects NaN and large values. Only then is each number checked.
    const float* ray = numbers + first;
    const float direction = abs(ray[3]) + abs(ray[4]) + abs(ray[5]);
    const float all = abs(ray[0]) + abs(ray[1]) + abs(ray[2]) + direction;
    if (all < kMaxCoordinate && direction > 0) continue;
    for (int n = 0; n < kNumbersPerRay; ++n)
      (void)checked(ray[n], n < 3 ? kCoordinate : kFinite, at.item("rays", first + n));
    if (direction == 0) {
      at.item("rays", first + 3)
          .refuse(fmt::format("starts a direction of zero, for ray {}", first / kNumbersPerRay));
    }
  }
  for (int i = 0; i < request.ranges_size(); ++i)
    (void)checked(request.ranges(i), kAmount, at.item("ranges", i));
}

/// The backend writes every entry, so none is cleared first.
template <class T>
T* unwritten_column(google::protobuf::RepeatedField<T>& column, int size) {
  if (size == 0) return nullptr;
  column.Reserve(size);
  return column.AddNAlreadyReserved(size);
}

template <class Query>
CastSpec read_cast_spec(const Query& query, const Limits& limits, const Field& at) {
  check_count(query.ignore_size(), limits.entities, at.field("ignore"));
  CastSpec spec{{},
                {query.ignore().begin(), query.ignore().end()},
                checked(query.min_distance(), kAmount, at.field("min_distance")),
                query.ranges_size() == 1 ? query.ranges(0) : kMaxDistance,
                query.any_hit()};
  if (query.has_view_time())
    spec.view_time = checked(query.view_time(), kTime, at.field("view_time"));
  if (query.has_role_mask())
    spec.roles = checked(query.role_mask(), {0, kAllRoles}, at.field("role_mask"));
  spec.radius = checked(query.radius(), kSweepRadius, at.field("radius"));
  if (query.with_materials() && query.any_hit())
    at.field("with_materials").refuse("and any_hit must not both be set");
  return spec;
}

template <class Query>
ReadCast read_any_cast(const Query& query, const Limits& limits, const Field& at,
                       v1::CastResponse& response) {
  if (query.rays_size() % kNumbersPerRay != 0)
    at.field("rays").refuse("must hold six numbers for each ray");
  const int count = query.rays_size() / kNumbersPerRay;
  if (query.ranges_size() > 1 && query.ranges_size() != count) {
    at.field("ranges").refuse(
        fmt::format("has {} entries, but must have none, one, or {}", query.ranges_size(), count));
  }
  check_rays(query, at);
  const int detailed = query.any_hit() ? 0 : count;
  return {read_cast_spec(query, limits, at),
          {query.rays().data(), query.ranges_size() > 1 ? query.ranges().data() : nullptr,
           unwritten_column(*response.mutable_distances(), count),
           unwritten_column(*response.mutable_entities(), detailed),
           unwritten_column(*response.mutable_parts(), detailed),
           unwritten_column(*response.mutable_triangles(), detailed),
           unwritten_column(*response.mutable_normals(), 3 * detailed)},
          static_cast<uint32_t>(count)};
}

}  // namespace

ReadCast read_cast(const v1::CastRequest& query, const Limits& limits, const Field& at,
                   v1::CastResponse& response) {
  return read_any_cast(query, limits, at, response);
}

ReadCast read_cast(const v1::CastQuery& query, const Limits& limits, const Field& at,
                   v1::CastResponse& response) {
  return read_any_cast(query, limits, at, response);
}

size_t write_cast_materials(const Scene& scene, const CastQuery& query,
                            v1::CastResponse& response) {
  std::unordered_map<std::string_view, uint32_t> indices{{{}, 0}};
  size_t bytes = 0;
  response.add_materials("");
  response.mutable_material_indices()->Reserve(response.distances_size());
  for (int ray = 0; ray < response.distances_size(); ++ray) {
    const std::string_view name = response.distances(ray) == kMissDistance
                                      ? std::string_view()
                                      : material_name(scene, query, response.entities(ray),
                                                      response.parts(ray), response.triangles(ray));
    const auto [entry, is_new] = indices.try_emplace(name, response.materials_size());
    if (is_new) {
      response.add_materials(name.data(), name.size());
      bytes += name.size();
    }
    response.add_material_indices(entry->second);
  }
  return bytes;
}

}  // namespace salvo
