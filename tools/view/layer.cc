#include "tools/view/layer.h"

#include "service/engine/write_result.h"

namespace salvo::view {
namespace {

Pose pose_of(const PosedPart& part) { return part.mesh.empty() ? part.shape.pose : part.mesh_pose; }

/// Whatever its role, it becomes a hitbox, since Cast passes through volumes and cosmetics.
void add_part(const PosedPart& part, Vec3 anchor, v1::Body& body, v1::Entity& entity) {
  const Shape& shape = part.shape;
  v1::Part& message = *body.add_parts();
  if (!part.mesh.empty()) {
    message.set_mesh(part.mesh);
  } else if (shape.kind == ShapeKind::kBox) {
    write(shape.half, *message.mutable_box()->mutable_half_extents());
  } else if (shape.kind == ShapeKind::kCapsule) {
    write(-shape.half, *message.mutable_capsule()->mutable_a());
    write(shape.half, *message.mutable_capsule()->mutable_b());
    message.mutable_capsule()->set_radius(shape.radius);
  } else {
    message.mutable_sphere()->set_radius(shape.radius);
  }
  const auto [position, turn] = pose_of(part);
  const Vec3 at = position - anchor;
  for (const float number : {at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w})
    entity.add_part_poses(number);
}

}  // namespace

Layer::Layer(Endpoint& endpoint, const RenderScene& scene, bool with_level,
             std::initializer_list<PartKind> kinds)
    : endpoint_(endpoint) {
  if (with_level) request_.mutable_setup()->set_level(scene.level);
  v1::Snapshot& snapshot = *request_.add_snapshots();
  v1::Entity* entity = nullptr;
  for (const PosedPart& part : scene.parts) {
    if (std::ranges::find(kinds, part.kind) == kinds.end()) continue;
    if (entity == nullptr || parts_.back().back()->entity != part.entity) {
      parts_.emplace_back();
      entity = snapshot.add_entities();
      entity->set_id(snapshot.entities_size());
      entity->set_body(std::to_string(entity->id()));
      // An entity's AABB includes its unposed parts, so its origin must be near the posed ones for
      // culling to work.
      write(pose_of(part).position, *entity->mutable_pose()->mutable_position());
    }
    parts_.back().push_back(&part);
    add_part(part, pose_of(*parts_.back().front()).position,
             (*request_.mutable_setup()->mutable_bodies())[entity->body()], *entity);
  }
}

std::vector<Sample> Layer::cast(std::span<const Ray> rays, bool any_hit) {
  std::vector<Sample> samples(rays.size());
  if (parts_.empty() && request_.setup().level().empty()) return samples;
  request_.set_any_hit(any_hit);
  request_.clear_rays();
  request_.clear_ranges();
  std::vector<size_t> sent;
  for (size_t n = 0; n < rays.size(); ++n) {
    const Ray& ray = rays[n];
    const Vec3 origin = point_at(ray, ray.start);
    if (!(ray.start < ray.end && max_abs(origin) < kMaxCoordinate)) continue;
    sent.push_back(n);
    const float numbers[] = {origin.x,        origin.y,        origin.z,
                             ray.direction.x, ray.direction.y, ray.direction.z};
    request_.mutable_rays()->Add(std::begin(numbers), std::end(numbers));
    request_.add_ranges(min(ray.end - ray.start, kMaxDistance));
  }
  if (sent.empty()) return samples;

  const v1::CastResponse hits = endpoint_.cast(request_);
  for (int i = 0; i < hits.distances_size(); ++i) {
    if (hits.distances(i) < 0) continue;
    Sample& sample = samples[sent[i]];
    sample.distance = rays[sent[i]].start + hits.distances(i);
    if (any_hit) continue;
    sample.normal = {hits.normals(3 * i), hits.normals(3 * i + 1), hits.normals(3 * i + 2)};
    sample.triangle = hits.triangles(i);
    if (hits.entities(i) != 0) sample.part = parts_[hits.entities(i) - 1][hits.parts(i)];
  }
  return samples;
}

}  // namespace salvo::view
