#include "tools/view/rewound.h"

#include <fmt/core.h>

#include "host/backends/reference/reference_backend.h"
#include "host/scene/scene.h"
#include "kernels/query/crossing.h"
#include "service/engine/engine.h"
#include "service/engine/write_result.h"

namespace salvo::view {
namespace {

/// Each mesh part becomes the box round it, which has the same centre and so is posed the same.
/// One that only the server holds is taken to turn about its origin between two snapshots.
v1::Setup without_meshes(v1::Setup setup, const MeshesById& meshes) {
  setup.clear_level();
  for (auto& [name, body] : *setup.mutable_bodies()) {
    for (v1::Part& part : *body.mutable_parts()) {
      if (!part.has_mesh()) continue;
      const auto known = meshes.find(part.mesh());
      const Aabb box = known != meshes.end() ? bounds_of(known->second) : Aabb{};
      write(center(box), *part.mutable_box()->mutable_center());
      write(max(half_extents(box), splat(1e-6F)), *part.mutable_box()->mutable_half_extents());
    }
  }
  return setup;
}

Shape in_the_world(const PosedEntity& entity, Shape shape) {
  shape.pose = {to_world(entity.pose, shape.pose.position),
                entity.pose.rotation * shape.pose.rotation};
  return shape;
}

class Poser {
 public:
  Poser(const v1::FireRequest& request, const v1::Shot& shot, const MeshesById& meshes)
      : shot_(shot),
        catalog_(reader_.context(), without_meshes(request.setup(), meshes)),
        scene_(catalog_.setup()) {
    read_snapshots(request.snapshots(), catalog_, reader_.context().limits, scene_.history());
    for (const auto& [name, body] : request.setup().bodies())
      messages_[catalog_.find_body(name)->get()] = &body;
  }

  [[nodiscard]] Instant locate(std::optional<double> time) const { return scene_.locate(time); }

  [[nodiscard]] std::vector<Piece> pieces_at(const Instant& instant) {
    QueryFilter filter;
    filter.moment = scene_.moment_at(instant);
    filter.present_moment = scene_.moment_at(scene_.locate(shot_.time()));
    const IndexRange present =
        scene_.add_ids({shot_.present().data(), shot_.present().size() + size_t{0}});
    const SceneView scene = scene_.view();
    filter.scene = &scene;
    filter.present = ids_of(scene, present);
    filter.team = shot_.has_team() ? shot_.team() : scene_.history().team_of(shot_.shooter());
    filter.tactical = tactical().enabled;
    filter.target = shot_.target();

    std::vector<Piece> pieces;
    for_each_entity(
        filter, [](const Aabb&) { return true; },
        [&](const PosedEntity& entity) { add_pieces(filter, entity, pieces); });
    return pieces;
  }

 private:
  [[nodiscard]] const Tactical& tactical() const {
    return catalog_.setup()->spec().weapons.at(shot_.weapon()).view.tactical;
  }

  void add_pieces(const QueryFilter& filter, const PosedEntity& entity,
                  std::vector<Piece>& pieces) const {
    const uint32_t id = entity.state().id;
    const bool ignored = id == shot_.shooter() || std::ranges::count(shot_.ignore(), id) > 0;
    const bool spared = is_teammate(filter, entity.state()) &&
                        filter.scene->rules.friendly_fire != FriendlyFire::kDamage;
    const bool as_bounds = !ignored && exposure_of(filter, entity.state()).as_bounds;
    for (uint32_t n = 0; n < entity.body().parts.size; ++n) {
      const Part& part = entity.body().parts[n];
      if (as_bounds && part.role == Role::kHitbox) continue;
      const Look hitbox = spared          ? Look::kTeammate
                          : part.critical ? Look::kCritical
                                          : Look::kHitbox;
      const Look by_role[] = {hitbox, Look::kObstacle, Look::kVolume, Look::kCosmetic};
      const bool is_there = !ignored && has_part(entity, n, kAllRoles);
      const v1::Part& message = messages_.at(&entity.body())->parts(static_cast<int>(n));
      const Pose inner = mesh_pose(entity, n);
      pieces.push_back(
          {id,
           message.name().empty() ? fmt::format("part {}", n) : in_quotes(message.name()),
           part.role,
           is_there ? by_role[static_cast<size_t>(part.role)] : Look::kIgnored,
           in_the_world(entity, part_shape(entity, n)),
           message.mesh(),
           {to_world(entity.pose, inner.position), entity.pose.rotation * inner.rotation}});
    }
    if (!as_bounds) return;
    const auto add_box = [&](const char* name, float fraction, Look look) {
      const Shape box = in_the_world(entity, bounds_shape(entity.body(), fraction));
      if (!is_zero(box.half)) pieces.push_back({id, name, Role::kHitbox, look, box});
    };
    add_box("inner box", tactical().inner_fraction, spared ? Look::kTeammate : Look::kHitbox);
    add_box("bounds", 1, Look::kGrazeBox);
  }

  const v1::Shot& shot_;
  Engine reader_{std::make_unique<ReferenceBackend>()};  ///< It only reads; the endpoint traces.
  Catalog catalog_;
  Scene scene_;
  std::map<const BodyView*, const v1::Body*> messages_;
};

}  // namespace

Rewound rewind_for(const v1::FireRequest& request, const v1::Shot& shot, const MeshesById& meshes) {
  Poser poser(request, shot, meshes);
  const Instant newest = poser.locate({});
  const Instant seen = shot.has_view_time() ? poser.locate(shot.view_time()) : newest;
  Rewound rewound{poser.pieces_at(seen)};
  if (seen.time == newest.time) return rewound;
  for (Piece& piece : poser.pieces_at(newest)) {
    if (piece.role != Role::kHitbox || piece.look == Look::kIgnored) continue;
    piece.look = Look::kNewest;
    rewound.newest.push_back(std::move(piece));
  }
  return rewound;
}

}  // namespace salvo::view
