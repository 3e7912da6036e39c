#include "tests/trace/town.h"

#include "host/conformance/arena.h"

namespace salvo::test {
namespace {

constexpr Vec3 kTownUp{0, 1, 0};

SharedBody prop_body(SeededRandom& random) {
  MeshData panel{.materials = {"stone"}};
  add_wall(panel, {{-1, -1, 0}, no_rotation()}, 1, 2, 2, [](uint32_t, uint32_t) { return 0U; });
  const std::vector<PartSpec> parts = {
      {.shape = box_shape({}, {1.5F, 1.2F, 0}, random.rotation(40)), .role = Role::kObstacle},
      {.shape = box_shape({}, splat(0.7F), random.rotation(180)), .role = Role::kObstacle},
      {.shape = box_shape({}, {1, 1, 0.1F}), .role = Role::kObstacle, .material = "glass"},
      {.shape = capsule_shape({0, -1, 0}, random.within(1), 0.5F), .role = Role::kObstacle},
      {.shape = sphere_shape({}, 2), .role = Role::kVolume},
      {.shape = sphere_shape({}, 1), .role = Role::kObstacle},
      {.mesh = std::make_shared<const Mesh>(panel), .role = Role::kObstacle}};
  return std::make_shared<const Body>(std::vector{parts[random.below(std::size(parts))]});
}

}  // namespace

Town::Town(uint64_t seed, Vec3 middle, uint32_t players, uint32_t props)
    : random_(seed), middle_(middle) {
  MeshData level{.materials = {"stone", "glass"}};
  add_box(level, {middle - kTownUp, no_rotation()}, {20, 1, 20}, "stone");
  for (uint32_t wall = 0; wall < 14; ++wall) {
    const Pose pose{draw_place(),
                    rotation_about(kTownUp, wall % 2 == 0 ? 90 : random_.between(0, 360))};
    add_wall(level, pose, 0.5F, 16, 7, [&](uint32_t /*column*/, uint32_t /*row*/) {
      if (wall % 3 == 0 && random_.one_in(25)) return kNone;
      return wall % 5 == 1 && random_.one_in(12) ? 1U : 0U;
    });
  }
  setup_.level = std::make_shared<const Mesh>(std::move(level));
  setup_.materials["glass"] = {.passage = Passage::kSheet, .see_through = true};

  while (props_.size() < props) {
    props_.push_back(
        {.id = ++last_id_,
         .body = prop_body(random_),
         .pose = {draw_place() + kTownUp, rotation_about(kTownUp, random_.between(0, 360))},
         .persistent = true});
  }
  const SharedBody body = make_player_body();
  while (players_.size() < players) {
    players_.push_back({.id = ++last_id_,
                        .body = body,
                        .team = random_.below(3),
                        .pose = {draw_place(), rotation_about(kTownUp, random_.between(0, 360))}});
  }
}

Vec3 Town::draw_place() {
  return middle_ + Vec3{random_.between(-15, 15), 0, random_.between(-15, 15)};
}

ConformanceSnapshot Town::next_snapshot() {
  if (random_.one_in(4)) {
    players_.push_back(players_.front());
    players_.back().id = ++last_id_;
    players_.erase(players_.begin());
  }
  ConformanceSnapshot snapshot{tick_ / 32.0, tick_ == 0 ? props_ : std::vector<EntitySpec>{}};
  for (EntitySpec& player : players_) {
    Pose& pose = player.pose;
    pose = {to_world(pose, Vec3{0, 0, -0.15F}), unit(pose.rotation * rotation_about(kTownUp, 5))};
    player.part_moves = stride_moves(static_cast<float>(15 * tick_ + 40 * player.id));
    snapshot.entities.push_back(player);
  }
  ++tick_;
  return snapshot;
}

}  // namespace salvo::test
