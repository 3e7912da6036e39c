#include "tools/view/layer.h"

#include "service/engine/write_result.h"

namespace salvo::view {
namespace {

Pose pose_of(const Piece& piece) { return piece.mesh.empty() ? piece.shape.pose : piece.mesh_pose; }

/// Whatever its role, it becomes a hitbox, since Cast passes through volumes and cosmetics.
void add_piece(const Piece& piece, Vec3 anchor, v1::Body& body, v1::Entity& entity) {
  const Shape& shape = piece.shape;
  v1::Part& part = *body.add_parts();
  if (!piece.mesh.empty()) {
    part.set_mesh(piece.mesh);
  } else if (shape.kind == ShapeKind::kBox) {
    write(shape.half, *part.mutable_box()->mutable_half_extents());
  } else if (shape.kind == ShapeKind::kCapsule) {
    write(-shape.half, *part.mutable_capsule()->mutable_a());
    write(shape.half, *part.mutable_capsule()->mutable_b());
    part.mutable_capsule()->set_radius(shape.radius);
  } else {
    part.mutable_sphere()->set_radius(shape.radius);
  }
  const auto [position, turn] = pose_of(piece);
  const Vec3 at = position - anchor;
  for (const float number : {at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w})
    entity.add_part_poses(number);
}

}  // namespace

Layer::Layer(Endpoint& endpoint, const Scenery& scenery, bool with_level,
             std::initializer_list<Look> looks)
    : endpoint_(endpoint) {
  if (with_level) request_.mutable_setup()->set_level(scenery.level);
  v1::Snapshot& snapshot = *request_.add_snapshots();
  v1::Entity* entity = nullptr;
  for (const Piece& piece : scenery.pieces) {
    if (std::ranges::find(looks, piece.look) == looks.end()) continue;
    if (entity == nullptr || pieces_.back().back()->entity != piece.entity) {
      pieces_.emplace_back();
      entity = snapshot.add_entities();
      entity->set_id(snapshot.entities_size());
      entity->set_body(std::to_string(entity->id()));
      // An entity's bounds hold its unposed parts too, so it must stand among them to be culled
      // well.
      write(pose_of(piece).position, *entity->mutable_pose()->mutable_position());
    }
    pieces_.back().push_back(&piece);
    add_piece(piece, pose_of(*pieces_.back().front()).position,
              (*request_.mutable_setup()->mutable_bodies())[entity->body()], *entity);
  }
}

std::vector<Sample> Layer::cast(std::span<const Ray> rays, bool any_hit) {
  std::vector<Sample> samples(rays.size());
  if (pieces_.empty() && request_.setup().level().empty()) return samples;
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

  const v1::CastResponse met = endpoint_.cast(request_);
  for (int i = 0; i < met.distances_size(); ++i) {
    if (met.distances(i) < 0) continue;
    Sample& sample = samples[sent[i]];
    sample.distance = rays[sent[i]].start + met.distances(i);
    if (any_hit) continue;
    sample.normal = {met.normals(3 * i), met.normals(3 * i + 1), met.normals(3 * i + 2)};
    sample.triangle = met.triangles(i);
    if (met.entities(i) != 0) sample.piece = pieces_[met.entities(i) - 1][met.parts(i)];
  }
  return samples;
}

}  // namespace salvo::view
