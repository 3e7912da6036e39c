#pragma once

#include <optional>

#include "host/scene/mesh.h"
#include "kernels/scene/entity.h"

namespace salvo {

[[nodiscard]] Shape sphere_shape(Vec3 center, float radius);
[[nodiscard]] Shape capsule_shape(Vec3 a, Vec3 b, float radius);
[[nodiscard]] Shape box_shape(Vec3 center, Vec3 half_extents, Quat rotation = no_rotation());

struct PartSpec {
  Shape shape{};    ///< Ignored if there is a mesh.
  SharedMesh mesh;  ///< In the entity's frame.
  Role role = Role::kHitbox;
  float damage_multiplier = 1;
  bool critical = false;
  bool major = false;
  bool yields = false;
  std::string material;
  std::string zone;
};

/// What entities are made of. It never changes. Every BodyView on the host is a Body.
class Body : public BodyView {
 public:
  explicit Body(std::vector<PartSpec> specs, std::optional<Aabb> given_bounds = {}, Vec3 eye = {},
                std::string source = {});
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  [[nodiscard]] static const Body& of(const BodyView& view) {
    return static_cast<const Body&>(view);
  }

  [[nodiscard]] const std::vector<PartSpec>& specs() const { return specs_; }
  [[nodiscard]] Vec3 eye() const { return eye_; }
  [[nodiscard]] bool has_hitboxes() const { return has_hitboxes_; }
  [[nodiscard]] bool has_meshes() const { return has_meshes_; }
  /// Holds the bounds and every part, unanimated.
  [[nodiscard]] const Aabb& extent() const { return extent_; }

  /// The bytes that it was read from, for a checkpoint.
  [[nodiscard]] const std::string& source() const { return source_; }

  [[nodiscard]] const DeviceCopies& device_copies() const { return device_copies_; }

 private:
  DeviceCopies device_copies_;
  std::vector<PartSpec> specs_;
  std::string source_;
  std::vector<Part> parts_;
  Vec3 eye_;
  Aabb extent_ = empty_aabb();
  bool has_hitboxes_ = false;
  bool has_meshes_ = false;
};

using SharedBody = std::shared_ptr<const Body>;

/// Empty if it has none. `triangle` counts only for a mesh.
[[nodiscard]] std::string_view material_name(const PartSpec& part, uint32_t triangle);

}  // namespace salvo
