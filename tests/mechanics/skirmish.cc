#include "tests/mechanics/skirmish.h"

namespace salvo::mechanics {
namespace {

constexpr int kFighters = 12;
constexpr int kCovers = 12;

Point home_of(int entity) {
  const int row = entity % kFighters / 4;
  return {entity % 4 * 3.0, entity > kFighters ? -0.3 : 0,
          row * 3.0 + (entity > kFighters ? 1.5 : 0)};
}

std::string skirmish_setup(const Convention& in) {
  const auto box = [&](Point center, Point half, const Turn& turn) {
    const Vec3 size = abs(in.place(half).rounded());
    return fmt::format("box {{center {} half_extents {} rotation {}}}", text_of(in.place(center)),
                       text_of(exact::widened(size)), text_of(in.turn(turn)));
  };
  const double metre = in.per_metre;
  return fmt::format(
      R"(space {{{0}}} voxel_size: {1} seed: 3
      materials {{key: 'wood' value {{surface_cost: 1 depth_cost: {2}}}}}
      weapons {{key: 'ball' value {{range: {3} damage: 10 pellets: 6 penetration: 5 spread {{ball {{amount: 200}}}}
        falloff {{scale: 1}} falloff {{distance: {3}}} reticle {{right_degrees: 1}}
        inertia {{follow_rate: 30 aim_share: 0.5}}}}}}
      weapons {{key: 'cone' value {{range: {3} damage: 10 pellets: 3 spread {{cone {{half_angle_degrees: 2}}}}
        assist {{hit_degrees: 2 effective_range: {3} per_ray: true}}
        recoil {{top_degrees: 1 left_degrees: -0.2 right_degrees: 0.6 recovery_seconds: 1 bloom_per_round: 0.2}}}}}}
      weapons {{key: 'plain' value {{range: {3} damage: 10}}}}
      weapons {{key: 'magnet' value {{range: {3} damage: 10 assist {{critical_degrees: 1.5 hit_degrees: 3
        pull_degrees: 7 sticky_outer_degrees: 9 effective_range: {3}}}}}}}
      weapons {{key: 'tactical' value {{range: {3} damage: 10 tactical {{}}
        tilt {{max_degrees: 9 defense_per_distance: {2}}}}}}}
      bodies {{key: 'fighter' value {{
        parts {{sphere {{center {4} radius: {5}}} critical: true damage_multiplier: 2}}
        parts {{{6} major: true material: 'wood'}}
        parts {{capsule {{a {7} b {4} radius: {5}}} yields: true}}}}}}
      bodies {{key: 'cover' value {{parts {{{8} role: ROLE_OBSTACLE material: 'wood'}}}}}})",
      in.space, metre, 4 / metre, 40 * metre, text_of(in.place({0, 0.7, 0})), 0.12 * metre,
      box({}, {0.3, 0.5, 0.15}, {{0, 0, 1}, 10}), text_of(in.place({0.5, 0.2, -0.3})),
      box({}, {1, 0.7, 0.1}, {}));
}

}  // namespace

v1::FireRequest make_skirmish(const Convention& in, int shots) {
  exact::Chance chance;
  v1::FireRequest request;
  request.set_detail(v1::DETAIL_HITS);
  merge(skirmish_setup(in), *request.mutable_setup());
  for (const double time : {0.0, 0.5}) {
    v1::Snapshot& snapshot = *request.add_snapshots();
    snapshot.set_time(time);
    for (int id = 1; id <= kFighters + kCovers; ++id) {
      const Point position = in.place(home_of(id) + chance.within(0.3));
      const Turn facing = in.turn(chance.turn().times(0.4));
      merge(fmt::format("id: {} body: '{}' team: {} pose {{position {} rotation {}}}", id,
                        id > kFighters ? "cover" : "fighter", id % 3, text_of(position),
                        text_of(facing)),
            *snapshot.add_entities());
      for (int part = 0; part < 3 && id <= kFighters; ++part) {
        const Vec3 move = in.place(chance.within(0.1)).rounded();
        const Quat q = in.turn(chance.turn().times(0.1)).rounded();
        for (const float number : {move.x, move.y, move.z, q.x, q.y, q.z, q.w}) {
          snapshot.mutable_entities(id - 1)->add_part_poses(number);
        }
      }
    }
  }
  constexpr std::array kWeapons{"ball", "cone", "magnet", "tactical"};
  for (int n = 0; n < shots; ++n) {
    const int target = 1 + chance.below(kFighters);
    const Point origin = Point{4.5, 1, 3} + Turn{{0, 1, 0}, chance.between(0, 360)}({9, 0, 0});
    const Point aim = home_of(target) + chance.within(1.2) - origin;
    const Turn glance = in.turn(chance.turn().times(0.02));
    merge(fmt::format("id: {} shooter: {} weapon: '{}' origin {} aim {} time: {} view_time: {} "
                      "target: {} continues: true"
                      " controller: true skill: 20 look {{}} look {} look_interval_seconds: 0.02",
                      n + 1, 1 + n % 3, kWeapons.at(n % 4), text_of(in.place(origin)),
                      text_of(in.direction(aim)), n * 0.01, chance.between(0, 0.5), target,
                      text_of(glance)),
          *request.add_shots());
  }
  return request;
}

}  // namespace salvo::mechanics
