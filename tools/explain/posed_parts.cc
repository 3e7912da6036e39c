#include "tools/explain/posed_parts.h"

#include <fmt/format.h>

#include "host/scene/scene.h"
#include "kernels/query/crossing.h"
#include "service/engine/read_snapshots.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

/// Each mesh part becomes its AABB, which has the same centre and so is posed the same. An unknown
/// mesh is taken to turn about its origin between two snapshots.
v1::Setup without_meshes(v1::Setup setup, const MeshBounds& mesh_bounds) {
  setup.clear_level();
  setup.clear_meshes();
  for (auto& [name, body] : *setup.mutable_bodies()) {
    for (v1::Part& part : *body.mutable_parts()) {
      if (!part.has_mesh()) continue;
      const Aabb box = mesh_bounds(part.mesh());
      write(center(box), *part.mutable_box()->mutable_center());
      write(max(half_extents(box), splat(1e-6F)), *part.mutable_box()->mutable_half_extents());
    }
  }
  return setup;
}

Shape in_world_space(const PosedEntity& entity, Shape shape) {
  shape.pose = {to_world(entity.pose, shape.pose.position),
                entity.pose.rotation * shape.pose.rotation};
  return shape;
}

class Poser {
 public:
  Poser(const v1::FireRequest& request, const v1::Shot& shot, const MeshBounds& mesh_bounds)
      : shot_(shot),
        loaded_({limits_, no_meshes_}, without_meshes(request.setup(), mesh_bounds)),
        scene_(loaded_.setup()) {
    read_snapshots(request.snapshots(), loaded_, limits_, scene_.history());
    for (const auto& [name, body] : request.setup().bodies())
      messages_[loaded_.find_body(name)->get()] = &body;
  }

  [[nodiscard]] Instant newest() const { return scene_.locate({}); }

  [[nodiscard]] Instant seen() const {
    const v1::ViewBlend& blend = shot_.view_blend();
    return scene_.locate(shot_.has_view_time() ? std::optional(shot_.view_time()) : std::nullopt,
                         shot_.has_view_blend()
                             ? std::optional(ViewBlend{blend.from_time(), blend.to_time()})
                             : std::nullopt);
  }

  [[nodiscard]] std::vector<PosedPart> parts_at(const Instant& instant) {
    QueryFilter filter;
    filter.moment = scene_.moment_at(instant);
    filter.present_moment = scene_.moment_at(scene_.locate(shot_.time()));
    const IndexRange present = scene_.add_ids_with_descendants(
        {shot_.present().data(), shot_.present().size() + size_t{0}}, filter.present_moment);
    const SceneView scene = scene_.view();
    filter.scene = &scene;
    filter.present = ids_of(scene, present);
    filter.team = shot_.has_team() ? shot_.team() : scene_.history().team_of(shot_.shooter());
    filter.tactical = tactical().enabled;
    filter.target = shot_.target();

    std::vector<PosedPart> parts;
    for_each_entity(
        filter, [](const Aabb&) { return true; },
        [&](const PosedEntity& entity) { add_parts(filter, entity, parts); });
    return parts;
  }

  [[nodiscard]] const WeaponView& weapon() const {
    return loaded_.setup()->spec().weapons.at(shot_.weapon()).view;
  }

 private:
  [[nodiscard]] const Tactical& tactical() const { return weapon().tactical; }

  void add_parts(const QueryFilter& filter, const PosedEntity& entity,
                 std::vector<PosedPart>& parts) const {
    const uint32_t id = entity.state().id;
    const bool ignored = id == shot_.shooter() || std::ranges::count(shot_.ignore(), id) > 0;
    const bool spared = is_teammate(filter, entity.state()) &&
                        filter.scene->rules.friendly_fire != FriendlyFire::kDamage;
    const bool as_bounds = !ignored && exposure_of(filter, entity.state()).as_bounds;
    for (uint32_t n = 0; n < entity.body().parts.size; ++n) {
      const Part& spec = entity.body().parts[n];
      if (as_bounds && spec.role == Role::kHitbox) continue;
      const PartKind hitbox = spared          ? PartKind::kTeammate
                              : spec.critical ? PartKind::kCritical
                                              : PartKind::kHitbox;
      const PartKind by_role[] = {hitbox, PartKind::kObstacle, PartKind::kVolume,
                                  PartKind::kCosmetic};
      const bool is_there = !ignored && has_part(entity, n, kAllRoles);
      const v1::Part& message = messages_.at(&entity.body())->parts(static_cast<int>(n));
      const Pose inner = mesh_pose(entity, n);
      parts.push_back(
          {id,
           n,
           message.name().empty() ? fmt::format("part {}", n) : in_quotes(message.name()),
           spec.role,
           is_there ? by_role[static_cast<size_t>(spec.role)] : PartKind::kIgnored,
           is_there && !spared && spec.role == Role::kHitbox,
           in_world_space(entity, part_shape(entity, n)),
           message.mesh(),
           {to_world(entity.pose, inner.position), entity.pose.rotation * inner.rotation}});
    }
    if (!as_bounds) return;
    const auto add_box = [&](const char* name, float fraction, PartKind kind) {
      const Shape box = in_world_space(entity, bounds_shape(entity.body(), fraction));
      if (!is_zero(box.half)) parts.push_back({id, kNone, name, Role::kHitbox, kind, !spared, box});
    };
    add_box("inner box", tactical().inner_fraction,
            spared ? PartKind::kTeammate : PartKind::kHitbox);
    add_box("bounds", 1, PartKind::kGrazeBox);
  }

  const v1::Shot& shot_;
  const Limits limits_ = highest_limits();
  MeshStore no_meshes_{limits_, [](const SharedMesh& /*mesh*/) {}};
  LoadedSetup loaded_;
  Scene scene_;
  std::map<const BodyView*, const v1::Body*> messages_;
};

}  // namespace

PosedParts pose_parts(const v1::FireRequest& request, const v1::Shot& shot,
                      const MeshBounds& mesh_bounds) {
  Poser poser(request, shot, mesh_bounds);
  const Instant newest = poser.newest();
  const Instant seen = poser.seen();
  PosedParts parts{poser.parts_at(seen),
                   {},
                   poser.weapon().thickness.hitbox_radius,
                   poser.weapon().blast.radius};
  if (seen.time == newest.time) return parts;
  for (PosedPart& part : poser.parts_at(newest)) {
    if (part.role != Role::kHitbox || part.kind == PartKind::kIgnored) continue;
    part.kind = PartKind::kNewest;
    parts.newest.push_back(std::move(part));
  }
  return parts;
}

}  // namespace salvo
