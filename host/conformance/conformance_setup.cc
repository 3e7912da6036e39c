#include "host/conformance/conformance_setup.h"

#include "host/conformance/arena.h"

namespace salvo {
namespace {

SharedMesh box_mesh(Vec3 center, Vec3 half_extents, const std::string& material) {
  MeshData data;
  add_box(data, {center, no_rotation()}, half_extents, material);
  return std::make_shared<const Mesh>(std::move(data));
}

/// Brushes as editors leave them: flush, overlapping, doubled, and of mixed materials.
SharedMesh barricade_mesh() {
  MeshData data;
  const auto add = [&](float z, float half_depth, const std::string& material) {
    add_box(data, {{0, 0.75F, z}, no_rotation()}, {0.75F, 0.75F, half_depth}, material);
  };
  add(0, 0.125F, "wood");
  add(0, 0.125F, "wood");
  add(-0.0625F, 0.0625F, "plaster");
  add(0.1875F, 0.0625F, "plaster");
  add(0.25F, 0.03125F, "glass");
  // One face of the last solid has another material than the rest.
  add(-0.25F, 0.0625F, "wood");
  std::fill_n(data.material_indices.end() - 2, 2, 1);
  return std::make_shared<const Mesh>(std::move(data));
}

SharedBody body_of(std::vector<PartSpec> parts) {
  return std::make_shared<const Body>(std::move(parts));
}

void add_thick_weapons(ByName<WeaponSpec>& weapons) {
  WeaponSpec& sword = weapons["sword"];
  sword = {
      {.range = 40, .damage = 55, .pellets = 3, .thickness = {0.15F, 0.3F}, .damage_once = true}};
  sword.view.spread.kind = SpreadKind::kPattern;
  sword.spread_offsets = {{-1, 0}, {0, 0}, {1, 0}};
  sword.cadence = {.round_seconds = 0.5F, .magazine = 2, .reload_seconds = 1};

  // A generous bullet that penetrates, and explodes where it stops.
  WeaponSpec& shell = weapons["shell"];
  shell = {{.range = 200, .damage = 40, .penetration = 6, .thickness = {0, 0.2F}}};
  shell.view.blast = {
      .enabled = true, .cover = Cover::kShare, .radius = 4, .damage = 60, .lift = 0.4F};
  shell.blast_falloff = {{1, 1}, {3, 0.25F}};
}

/// Their lives are short and their steps long, to keep a run quick.
void add_projectile_weapons(ByName<WeaponSpec>& weapons) {
  const Blast blast{
      .enabled = true, .spares_direct_hit = true, .radius = 5, .damage = 100, .self_scale = 0.5F};
  const auto add = [&](const char* name, Projectile projectile) -> WeaponView& {
    projectile.enabled = true;
    projectile.step_seconds = 1.0F / 32;
    return (weapons[name] = {{.range = 150, .damage = 25, .projectile = projectile}}).view;
  };
  Bounce bounce{.enabled = true,
                .off_hitboxes = true,
                .restitution = 0.3F,
                .friction = 0.5F,
                .damping = 0.2F,
                .damage_scale = 0.5F,
                .rest_speed = 2};

  WeaponView& grenade = add(
      "grenade",
      {.speed = 9, .gravity = 30, .linear_drag = 0.3F, .lifetime_seconds = 0.7F, .bounce = bounce});
  grenade.thickness = {0.06F, 0.06F};
  grenade.blast = blast;

  bounce.off_hitboxes = false;
  bounce.max_count = 2;
  add("pebble",
      {.sticks = true, .speed = 25, .gravity = 20, .lifetime_seconds = 0.5F, .bounce = bounce})
      .blast = blast;

  bounce.max_degrees = 25;
  WeaponView& bullet =
      add("slug",
          {.speed = 90, .gravity = 10, .drag = 0.004F, .lifetime_seconds = 0.5F, .bounce = bounce});
  bullet.penetration = 15;
  bullet.pierce = {1, 0.8F};
  bullet.assist = {true, false, 0.6F, 1.2F, 3, 1, 4, 0.4F, 25, 45};
}

}  // namespace

ByName<WeaponSpec> conformance_weapons() {
  const Recoil recoil{true, 1.2F, 0.3F, -0.4F, 0.7F, 0.8F, {}, 4, 0.05F, 0.1F, 0.4F, 0.2F, 1.5F};
  const Assist assist{true, false, 0.6F, 1.2F, 3, 1, 4, 0.4F, 25, 45};
  const std::vector<FalloffPoint> falloff = {{2, 1}, {10, 0.8F}, {30, 0.25F}};
  ByName<WeaponSpec> weapons;

  weapons["shotgun"] = {{.range = 128, .damage = 10, .penetration = 2, .pellets = 20}, falloff};
  weapons["shotgun"].view.spread = {SpreadKind::kBall, 400, 0.6F};

  WeaponSpec& rifle = weapons["rifle"];
  rifle = {{.range = 500, .damage = 30, .penetration = 12, .reticle = {0.1F, -0.2F}}, falloff};
  rifle.view.spread = {.kind = SpreadKind::kCone, .half_angle_degrees = 0.4F};
  rifle.view.recoil = recoil;
  rifle.recoil_pattern = {{0, 0.2F}, {0.3F, 0.1F}, {-0.3F, 0}};

  weapons["sniper"] = {{.range = 900, .damage = 100, .penetration = 40}};
  weapons["sniper"].view.inertia = {true, 3, {}, 30, 0.25F};
  weapons["sniper"].inertia_weights = {1, 3, 4};
  weapons["sniper"].view.inertia.has_lead = true;
  weapons["sniper"].view.inertia.lead_seconds = 0.02F;
  weapons["sniper"].zone_multipliers = {{"head", 2}, {"helmet", 0}};

  WeaponSpec& railgun = weapons["railgun"];
  railgun = {{.range = 300, .damage = 80, .penetration = 20, .pierce = {2, 0.7F}}};
  railgun.zone_multipliers = {{"head", 1.5F}, {"shield", 2}};

  weapons["revolver"] = {{.range = 80, .damage = 45, .penetration = 3, .assist = assist}};
  weapons["revolver"].view.inertia = {true, 5, {}, 100, 0};

  WeaponSpec& seeker = weapons["seeker"];
  seeker = {{.range = 60, .damage = 12, .pellets = 3, .recoil = recoil, .assist = assist}};
  seeker.view.assist.per_ray = true;
  seeker.view.spread.kind = SpreadKind::kPattern;
  seeker.spread_offsets = {{0, 0}, {2, 1}, {-2, -1}};

  WeaponSpec& carbine = weapons["carbine"];
  carbine = {{.range = 100, .damage = 20, .penetration = 4, .pellets = 2, .recoil = recoil}};
  carbine.view.tilt = {6, 5, 0.5F, 2};
  carbine.view.tactical = {true, 0.6F, 0.4F};

  WeaponSpec& shrapnel = weapons["shrapnel"];
  shrapnel = {{.range = 12, .damage = 5, .pellets = 12, .tilt = {20, 1, 0, 0}}};
  shrapnel.view.spread = {.kind = SpreadKind::kCone, .half_angle_degrees = 180};
  add_thick_weapons(weapons);
  add_projectile_weapons(weapons);
  return weapons;
}

ByName<Material> conformance_materials(const Mesh& level) {
  const Material glass{kNoMaterial, 1, 0, Passage::kSheet, true};
  const Material wood{kNoMaterial, 0.5F, 4, Passage::kSolid, false};
  const Material leaves{kNoMaterial, 0, 0, Passage::kSheet, false};
  const Material stone{};
  ByName<Material> materials = {{"glass", glass},
                                {"wood", wood},
                                {"leaves", leaves},
                                {"stone", stone},
                                {"plaster", {kNoMaterial, 0.25F, 2, Passage::kSolid, false}},
                                {"flesh", {kNoMaterial, 0, 10, Passage::kSolid, false}}};
  const Material cycle[] = {stone, wood, stone, glass, leaves};
  size_t count = 0;
  for (const std::string& name : level.data().materials) {
    if (!name.empty()) materials.try_emplace(name, cycle[count++ % std::size(cycle)]);
  }
  return materials;
}

ByName<SharedBody> conformance_bodies() {
  const SharedBody player = make_player_body();
  std::vector<PartSpec> knight = player->specs();
  knight.front().zone = "head";
  knight.push_back({.shape = sphere_shape({0, 1.7F, 0.02F}, 0.14F),
                    .damage_multiplier = 0.5F,
                    .zone = "helmet"});
  knight.push_back(
      {.shape = box_shape({-0.3F, 1.1F, -0.4F}, {0.2F, 0.4F, 0.02F}, rotation_about({0, 1, 0}, 20)),
       .role = Role::kObstacle,
       .material = "wood",
       .zone = "shield"});
  knight.push_back(
      {.mesh = box_mesh({0, 1, 0.2F}, {0.3F, 0.5F, 0.01F}, "cloth"), .role = Role::kCosmetic});

  return {
      {"player", player},
      {"barricade", body_of({{.mesh = barricade_mesh(), .role = Role::kObstacle},
                             {.shape = box_shape({0, 0.9F, 0.1F}, {0.3F, 0.9F, 0.1F}),
                              .role = Role::kObstacle,
                              .material = "wood"}})},
      {"knight", body_of(std::move(knight))},
      {"door", body_of({{.mesh = box_mesh({0.6F, 1, 0}, {0.6F, 1, 0.04F}, "wood"),
                         .role = Role::kObstacle}})},
      {"window", body_of({{.mesh = box_mesh({0, 1.2F, 0}, {0.8F, 0.8F, 0.01F}, "wood"),
                           .role = Role::kObstacle,
                           .material = "glass"}})},
      {"smoke",
       body_of({{.shape = sphere_shape({0, 1, 0}, 0.9F), .role = Role::kVolume},
                {.mesh = box_mesh({0, 0.3F, 0}, {1, 0.3F, 1}, "water"), .role = Role::kVolume}})},
      {"barrel",
       body_of({{.shape = capsule_shape({0, 0.3F, 0}, {0, 0.8F, 0}, 0.3F), .role = Role::kObstacle},
                {.shape = sphere_shape({0, 1.2F, 0}, 0.2F), .role = Role::kCosmetic}})},
  };
}

}  // namespace salvo
