#include "host/scene/body.h"

#include "host/span.h"

namespace salvo {

Shape sphere_shape(Vec3 center, float radius) {
  return {ShapeKind::kSphere, {center, no_rotation()}, {}, radius};
}

Shape capsule_shape(Vec3 a, Vec3 b, float radius) {
  return {ShapeKind::kCapsule, {(a + b) * 0.5F, no_rotation()}, (b - a) * 0.5F, radius};
}

Shape box_shape(Vec3 center, Vec3 half_extents, Quat rotation) {
  return {ShapeKind::kBox, {center, rotation}, half_extents, 0};
}

Body::Body(std::vector<PartSpec> specs, std::optional<Aabb> given_bounds, Vec3 eye,
           std::string source)
    : BodyView{}, specs_(std::move(specs)), source_(std::move(source)), eye_(eye) {
  Aabb hitboxes = empty_aabb();
  for (const PartSpec& spec : specs_) {
    Shape shape = spec.shape;
    if (spec.mesh) {
      has_meshes_ = true;
      const Aabb& box = spec.mesh->bounds();
      shape = {ShapeKind::kMesh, {center(box), no_rotation()}, reach_from(box, center(box)), 0};
    }
    parts_.push_back({shape, bounding_radius(shape), spec.damage_multiplier,
                      spec.mesh ? &spec.mesh->view() : nullptr, material_key_of(spec.material),
                      spec.role, spec.critical, spec.major, spec.yields,
                      material_key_of(spec.zone)});
    roles |= role_bit(spec.role);
    extent_ = merged(extent_, bounds_of(shape));
    if (spec.role == Role::kHitbox) hitboxes = merged(hitboxes, bounds_of(shape));
  }
  parts = span_of(parts_);
  has_hitboxes_ = !is_empty(hitboxes);
  bounds_given = given_bounds.has_value();
  if (bounds_given) roles |= kHitboxes;
  // A door has no hitboxes, and can still be a target.
  const Aabb all_parts = is_empty(extent_) ? Aabb{} : extent_;
  bounds = given_bounds.value_or(has_hitboxes_ ? hitboxes : all_parts);
  extent_ = merged(extent_, bounds);
}

std::string_view material_name(const PartSpec& part, uint32_t triangle) {
  if (!part.mesh || !part.material.empty()) return part.material;
  return material_name(part.mesh->data(), triangle);
}

}  // namespace salvo
