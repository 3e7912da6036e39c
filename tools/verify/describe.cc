#include "tools/verify/describe.h"

#include "service/engine/mesh_store.h"
#include "service/engine/write_result.h"
#include "tools/verify/describe_weapon.h"

namespace salvo {
namespace {

template <class List, class Column>
void append_all(const List& list, Column* column) {
  column->Add(list.begin(), list.end());
}

void describe_shape(const Shape& shape, v1::Part& message) {
  if (shape.kind == ShapeKind::kSphere) {
    write(shape.pose.position, *message.mutable_sphere()->mutable_center());
    message.mutable_sphere()->set_radius(shape.radius);
  } else if (shape.kind == ShapeKind::kCapsule) {
    write(shape.pose.position - shape.half, *message.mutable_capsule()->mutable_a());
    write(shape.pose.position + shape.half, *message.mutable_capsule()->mutable_b());
    message.mutable_capsule()->set_radius(shape.radius);
  } else {
    write(shape.pose.position, *message.mutable_box()->mutable_center());
    write(shape.half, *message.mutable_box()->mutable_half_extents());
    write(shape.pose.rotation, *message.mutable_box()->mutable_rotation());
  }
}

/// Attachments are applied before any backend sees a weapon, so only a request can have one.
void add_attachment(v1::Weapon& weapon) {
  v1::Attachment& attachment = *weapon.add_attachments();
  attachment.set_name("hot loads");
  v1::Modifier& modifier = *attachment.add_modifiers();
  modifier.set_field("damage");
  modifier.set_add(2);
  modifier.set_multiply(1.1F);
}

v1::Setup describe_setup(const ConformanceScene& scene) {
  const SetupSpec& spec = scene.setup;
  v1::Setup setup;
  setup.mutable_space()->set_up(spec.rules.space.z_up ? v1::UP_AXIS_Z : v1::UP_AXIS_Y);
  setup.mutable_space()->set_left_handed(spec.rules.space.left_handed);
  setup.set_level(mesh_id(spec.level->data()));
  setup.set_seed(spec.rules.seed);
  setup.set_match_name("conformance");
  setup.set_recoil_seed(spec.rules.recoil_seed);
  setup.set_max_rewind_seconds(static_cast<float>(spec.max_rewind_seconds));
  setup.set_friendly_fire(static_cast<v1::FriendlyFire>(spec.rules.friendly_fire));
  write(spec.rules.wind, *setup.mutable_wind());
  setup.set_voxel_size(spec.rules.voxel_size);
  for (const auto& [name, material] : spec.materials) {
    v1::Material& message = (*setup.mutable_materials())[name];
    if (material.passage != Passage::kStops) message.set_surface_cost(material.surface_cost);
    if (material.passage == Passage::kSolid) message.set_depth_cost(material.depth_cost);
    message.set_see_through(material.see_through);
  }
  for (const auto& [name, weapon] : spec.weapons)
    add_attachment((*setup.mutable_weapons())[name] = describe(weapon));
  for (const auto& [name, body] : scene.bodies) add_body(name, *body, setup);
  for (const Voxel& voxel : spec.voxels) {
    v1::Voxel& message = *setup.add_voxels();
    message.set_x(voxel.index.along[0]);
    message.set_y(voxel.index.along[1]);
    message.set_z(voxel.index.along[2]);
    message.set_core(voxel.core);
    message.set_sides(voxel.sides);
    message.set_edges(voxel.edges);
  }
  return setup;
}

void describe_snapshot(const ConformanceScene& scene, const ConformanceSnapshot& snapshot,
                       v1::Snapshot& message) {
  message.set_time(snapshot.time);
  append_all(snapshot.removed, message.mutable_removed());
  for (const EntitySpec& entity : snapshot.entities) {
    const auto body = std::ranges::find_if(
        scene.bodies, [&](const auto& named) { return named.second == entity.body; });
    describe(entity, body->first, *message.add_entities());
  }
}

void describe_shot(const ConformanceScene& scene, const ShotSpec& shot, v1::Shot& message) {
  message.set_id(shot.id);
  message.set_shooter(shot.shooter);
  message.set_weapon(std::next(scene.setup.weapons.begin(), shot.weapon)->first);
  write(shot.origin, *message.mutable_origin());
  if (shot.aim) write(*shot.aim, *message.mutable_aim());
  message.set_time(shot.time);
  if (shot.view_time) message.set_view_time(*shot.view_time);
  if (shot.view_blend) {
    message.mutable_view_blend()->set_from_time(shot.view_blend->from_time);
    message.mutable_view_blend()->set_to_time(shot.view_blend->to_time);
  }
  if (shot.eye) write(*shot.eye, *message.mutable_eye());
  if (shot.state) write(*shot.state, *message.mutable_state());
  message.set_continues(shot.continues);
  for (const Quat rotation : shot.look) write(rotation, *message.add_look());
  message.set_look_interval_seconds(shot.look_interval_seconds);
  message.set_spread_scale(shot.spread_scale);
  message.set_skill(shot.skill);
  message.set_stance(shot.stance);
  message.set_focus(shot.focus);
  message.set_target(shot.target);
  append_all(shot.ignore, message.mutable_ignore());
  message.set_controller(shot.controller);
  message.set_dry(shot.dry);
  if (shot.team) message.set_team(*shot.team);
  append_all(shot.present, message.mutable_present());
  message.set_min_distance(shot.min_distance);
  if (shot.first_length) message.set_first_length(*shot.first_length);
  write(shot.velocity, *message.mutable_velocity());
  message.set_speed_scale(shot.speed_scale);
  if (shot.fuse_seconds) message.set_fuse_seconds(*shot.fuse_seconds);
  message.set_detonate(shot.detonate);
  if (!shot.segment) return;
  message.mutable_segment()->set_length(shot.segment->length);
  message.mutable_segment()->set_travelled(shot.segment->travelled);
  message.mutable_segment()->set_inside(shot.segment->inside);
  message.mutable_segment()->set_pierced(shot.segment->pierced);
  if (shot.segment->penetration_left)
    message.mutable_segment()->set_penetration_left(*shot.segment->penetration_left);
}

void describe_cast(const ConformanceScene& scene, v1::CastRequest& request) {
  if (scene.cast.view_time) request.set_view_time(*scene.cast.view_time);
  append_all(scene.rays, request.mutable_rays());
  append_all(scene.ranges, request.mutable_ranges());
  append_all(scene.cast.ignore, request.mutable_ignore());
  request.set_min_distance(scene.cast.min_distance);
  request.set_radius(scene.cast.radius);
  request.set_any_hit(scene.cast.any_hit);
  request.set_role_mask(scene.cast.roles);
  request.set_with_materials(!scene.cast.any_hit);
}

void describe_sight(const SightSpec& sight, v1::SightQuery& query) {
  if (sight.view_time) query.set_view_time(*sight.view_time);
  append_all(sight.viewers, query.mutable_viewers());
  append_all(sight.targets, query.mutable_targets());
  query.set_margin(sight.margin);
  query.set_eye_margin(sight.eye_margin);
  query.set_range(sight.range);
  query.set_enemies_only(sight.enemies_only);
}

v1::EstimateRequest bursts_from(const v1::FireRequest& fire) {
  constexpr int kShotsPerScenario = 32;
  v1::EstimateRequest request;
  *request.mutable_setup() = fire.setup();
  *request.mutable_snapshots() = fire.snapshots();
  request.set_trials(4);
  for (const v1::Shot& shot : fire.shots()) {
    const int count = request.scenarios_size();
    if (shot.target() == 0 || count * kShotsPerScenario > fire.shots_size()) continue;
    v1::Scenario& scenario = *request.add_scenarios();
    *scenario.mutable_shot() = shot;
    scenario.set_rounds(1 + count % 3);
    scenario.set_round_interval_seconds(0.1F);
    scenario.set_health(40);
    if (count % 2 == 0) continue;
    v1::Human& human = *scenario.mutable_human();
    human.set_reaction_seconds(0.15F);
    human.set_aim_error_degrees(0.5F);
    human.set_recoil_control(0.7F);
    if (count % 4 == 1) scenario.mutable_motion()->set_start_window_seconds(0.05F);
  }
  return request;
}

}  // namespace

v1::PutMeshRequest upload_of(const MeshData& data) {
  v1::PutMeshRequest request;
  *request.mutable_mesh() = message_of(data);
  return request;
}

void add_body(const std::string& name, const Body& body, v1::Setup& setup) {
  v1::Body& message = (*setup.mutable_bodies())[name];
  for (const PartSpec& spec : body.specs()) {
    v1::Part& part = *message.add_parts();
    part.set_name(name + " " + std::to_string(message.parts_size() - 1));
    if (spec.mesh) {
      part.set_mesh(mesh_id(spec.mesh->data()));
      *setup.add_meshes() = upload_of(spec.mesh->data()).mesh();
    } else {
      describe_shape(spec.shape, part);
    }
    part.set_role(static_cast<v1::Role>(spec.role));
    part.set_damage_multiplier(spec.damage_multiplier);
    part.set_critical(spec.critical);
    part.set_major(spec.major);
    part.set_yields(spec.yields);
    part.set_material(spec.material);
    part.set_zone(spec.zone);
  }
  if (body.bounds_given) {
    write(body.bounds.low, *message.mutable_bounds()->mutable_min());
    write(body.bounds.high, *message.mutable_bounds()->mutable_max());
  }
  write(body.eye(), *message.mutable_eye());
}

void describe(const EntitySpec& entity, const std::string& body, v1::Entity& message) {
  message.set_id(entity.id);
  message.set_body(body);
  message.set_team(entity.team);
  write(entity.pose.position, *message.mutable_pose()->mutable_position());
  write(entity.pose.rotation, *message.mutable_pose()->mutable_rotation());
  for (size_t i = 0; i < kNumbersPerPose * entity.part_moves.size(); ++i) message.add_part_poses(0);
  if (!entity.part_moves.empty()) {
    std::memcpy(message.mutable_part_poses()->mutable_data(), entity.part_moves.data(),
                entity.part_moves.size() * sizeof(Pose));
  }
  append_all(entity.disabled_parts, message.mutable_disabled_parts());
  if (entity.eye) write(*entity.eye, *message.mutable_eye());
  message.set_speed(entity.speed);
  message.set_evasion(entity.evasion);
  message.set_teleported(entity.teleported);
  message.set_persistent(entity.persistent);
  message.set_parent(entity.parent);
}

ConformanceRequests describe(const ConformanceScene& scene) {
  ConformanceRequests all;
  *all.fire.mutable_setup() = *all.cast.mutable_setup() = *all.sight.mutable_setup() =
      describe_setup(scene);
  for (const ConformanceSnapshot& snapshot : scene.snapshots)
    describe_snapshot(scene, snapshot, *all.fire.add_snapshots());
  *all.cast.mutable_snapshots() = *all.sight.mutable_snapshots() = all.fire.snapshots();
  for (const ShotSpec& shot : scene.shots) describe_shot(scene, shot, *all.fire.add_shots());
  all.fire.set_detail(v1::DETAIL_HITS);
  if (scene.until) all.fire.set_until(*scene.until);
  describe_cast(scene, all.cast);
  describe_sight(scene.sight, *all.sight.mutable_query());
  all.estimate = bursts_from(all.fire);
  return all;
}

v1::FireRequest resuming(v1::FireRequest request, const v1::FireResponse& response) {
  request.clear_shots();
  request.clear_until();
  for (const v1::Flight& flight : response.flights()) {
    if (!flight.state().empty()) request.add_flights(flight.state());
  }
  return request;
}

}  // namespace salvo
