#include "tools/web/scene_json.h"

#include <cstring>

namespace salvo {
namespace {

Pose world_pose(const PosedEntity& entity, const Pose& local) {
  return {to_world(entity.pose, local.position), entity.pose.rotation * local.rotation};
}

Json hit_json(const v1::Hit& hit, double time) {
  return {{"position", json_of(vector_of(hit.position()))},
          {"normal", json_of(vector_of(hit.normal()))},
          {"entity", hit.entity()},
          {"part", hit.part()},
          {"seconds", time}};
}

/// Damage is shown where its entity was first hit, or else by the blast.
void add_damage_json(const google::protobuf::RepeatedPtrField<v1::Damage>& list, double seconds,
                     Json& all) {
  for (const v1::Damage& damage : list) {
    all.push_back({{"entity", damage.entity()},
                   {"part", damage.part()},
                   {"amount", json_of(damage.amount())},
                   {"critical", damage.critical()},
                   {"seconds", seconds}});
  }
}

}  // namespace

Json mesh_json(const MeshData& mesh) {
  return {{"positions", packed(mesh.positions)},
          {"indices", packed(mesh.indices)},
          {"material_indices", packed(mesh.material_indices)},
          {"materials", mesh.materials}};
}

Json stage_json(const Setup& setup, const std::string& level_id) {
  Json panes = Json::array();
  for (const auto& [name, material] : setup.spec().materials) {
    if (material.see_through) panes.push_back(name);
  }
  const Space space = setup.spec().rules.space;
  return {{"z_up", space.z_up},
          {"left_handed", space.left_handed},
          {"level", level_id},
          {"see_through", panes}};
}

void Footage::add_frame(Scene& scene, double time) {
  const Moment moment = scene.moment_at(scene.history().locate(time, HUGE_VAL));
  const SceneView view = scene.view();
  const size_t known_bodies = bodies_.size();
  add_frame({&view, moment});
  if (bodies_.size() > known_bodies) held_.push_back(scene.intervals()[moment.interval]);
}

void Footage::add_frame(QueryFilter filter) {
  filter.ignore = {};
  filter.source = 0;
  for_each_entity(
      filter, [](const Aabb&) { return true; },
      [&](const PosedEntity& entity) { add_entity(entity); });
  ++frames_;
}

void Footage::add_entity(const PosedEntity& entity) {
  const Body& body = Body::of(entity.body());
  const EntityState& state = entity.state();
  std::vector<Pose> poses{entity.pose};
  for (uint32_t n = 0; n < body.parts.size; ++n) {
    poses.push_back(world_pose(
        entity, body.parts[n].mesh != nullptr ? mesh_pose(entity, n) : part_shape(entity, n).pose));
  }

  Take fresh{state.id,
             state.team,
             number_of(body),
             state.eye,
             {state.disabled_parts.begin(), state.disabled_parts.end()},
             frames_,
             1,
             poses};
  const auto [last, is_new] = last_take_of_.try_emplace(state.id, takes_.size());
  const auto goes_on = [&](const Take& take) {
    const Vec3 before = take.poses[take.poses.size() - poses.size()].position;
    return take.first_frame + take.frames == frames_ && take.team == fresh.team &&
           take.disabled_parts == fresh.disabled_parts &&
           length(entity.pose.position - before) <= 4 * length(half_extents(body.extent()));
  };
  if (is_new || takes_[last->second].body != fresh.body || !goes_on(takes_[last->second])) {
    last->second = takes_.size();
    takes_.push_back(std::move(fresh));
    return;
  }

  Take& take = takes_[last->second];
  const bool was_still = take.poses.size() == poses.size();
  ++take.frames;
  if (was_still && same_bytes(take.poses, poses)) return;
  while (take.poses.size() < (take.frames - 1) * poses.size())
    take.poses.push_back(take.poses[take.poses.size() - poses.size()]);
  take.poses.insert(take.poses.end(), poses.begin(), poses.end());
}

uint32_t Footage::number_of(const Body& body) {
  const auto [known, is_new] = body_numbers_.try_emplace(&body, bodies_.size());
  if (!is_new) return known->second;
  Json parts = Json::array();
  for (const PartSpec& spec : body.specs()) {
    constexpr const char* kRoles[] = {"hitbox", "obstacle", "volume", "cosmetic"};
    Json& part = parts.emplace_back(Json{{"role", kRoles[static_cast<size_t>(spec.role)]},
                                         {"critical", spec.critical},
                                         {"zone", spec.zone},
                                         {"material", spec.material}});
    if (spec.mesh) {
      std::string& id = mesh_ids_[spec.mesh.get()];
      if (id.empty()) id = mesh_id(spec.mesh->data());
      part["mesh"] = id;
    } else {
      part["half"] = json_of(spec.shape.half);
      part["radius"] = json_of(spec.shape.radius);
    }
  }
  bodies_.push_back(
      {{"parts", parts}, {"min", json_of(body.bounds.low)}, {"max", json_of(body.bounds.high)}});
  return known->second;
}

Json Footage::json() const {
  Json takes = Json::array();
  for (const Take& take : takes_) {
    takes.push_back({{"entity", take.entity},
                     {"team", take.team},
                     {"body", take.body},
                     {"eye", json_of(take.eye)},
                     {"disabled_parts", take.disabled_parts},
                     {"first_frame", take.first_frame},
                     {"frames", take.frames},
                     {"poses", packed(take.poses)}});
  }
  return {{"frames", frames_}, {"bodies", bodies_}, {"takes", takes}};
}

Json shot_json(const FireFunction& fire, const v1::FireRequest& request,
               const v1::FireResponse& response, float blast_radius) {
  const v1::ShotResult& result = response.results(0);
  const ShotAccount account = account_of(request.shots(0), result, {});
  const Aftermath aftermath = aftermath_of(fire, request, response);
  const double start = result.view_time();

  Json paths = Json::array();
  Json hits = Json::array();
  Json damage = Json::array();
  Json blasts = Json::array();
  const auto point = [&](double time, Vec3 position) {
    return Json{{"seconds", time - start}, {"position", json_of(position)}};
  };
  if (aftermath.flights.empty()) {
    for (const RayAccount& flown : account.rays) {
      paths.push_back(Json::array(
          {point(start, account.origin), point(start, point_at(flown.ray, flown.ray.end))}));
    }
  }
  for (const v1::Hit& hit : result.hits()) hits.push_back(hit_json(hit, 0));
  add_damage_json(result.damage(), 0, damage);
  for (const auto& [flight, path] : aftermath.flights) {
    Json& points = paths.emplace_back(Json::array());
    for (const PathPoint& each : path) points.push_back(point(each.time, each.position));
    double harm_time = flight.time();
    for (const v1::Hit& hit : flight.hits()) {
      hits.push_back(hit_json(hit, hit.time() - start));
      if (hit.damage() > 0 && flight.explosions().empty()) harm_time = hit.time();
    }
    add_damage_json(flight.damage(), harm_time - start, damage);
  }
  for (const BlastAccount& blast : aftermath.blasts) {
    blasts.emplace_back(point(blast.time, vector_of(blast.explosion.position())))["radius"] =
        json_of(blast_radius);
  }
  return {{"origin", json_of(account.origin)},
          {"direction", json_of(account.direction)},
          {"paths", paths},
          {"hits", hits},
          {"damage", damage},
          {"blasts", blasts}};
}

}  // namespace salvo
