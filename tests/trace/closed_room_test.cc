// Grenades in closed meshes. SALVO_GRENADES=100000 throws that many in all, and prints what they
// did.
#include <cstdlib>
#include <iostream>

#include "tests/trace/flight_rig.h"
#include "tests/trace/ray_list.h"

namespace salvo::test {
namespace {

using exact::Point;

/// A polygon in the XY plane, drawn out along Z. Each side is cut into `strips` along its length.
MeshData prism(const std::vector<Vec3>& outline, float half_length, uint32_t strips = 1) {
  MeshData mesh;
  const Vec3 along{0, 0, half_length};
  const Vec3 middle = (outline[0] + outline[1] + outline[2]) / 3;
  for (size_t side = 0; side < outline.size(); ++side) {
    const Vec3 end = outline[(side + 1) % outline.size()];
    Vec3 from = outline[side];
    for (uint32_t left = strips; left-- > 0;) {
      // Each strip is a tenth as wide as the last.
      const Vec3 to = left == 0 ? end : lerp(from, end, 0.9F);
      add_triangle(mesh, {from - along, to - along, to + along});
      add_triangle(mesh, {from - along, to + along, from + along});
      add_triangle(mesh, {middle + along, from + along, to + along});
      add_triangle(mesh, {middle - along, to - along, from - along});
      from = to;
    }
  }
  return mesh;
}

MeshData spike() {
  const Vec3 tip{0, -6, 0};
  const Vec3 base[] = {{0.7F, 1, 0}, {-0.4F, 1, 0.6F}, {-0.4F, 1, -0.6F}};
  MeshData mesh;
  add_triangle(mesh, {base[0], base[2], base[1]});
  for (int n = 0; n < 3; ++n) add_triangle(mesh, {base[n], base[(n + 1) % 3], tip});
  return mesh;
}

struct Room {
  const char* name;
  MeshData mesh;  ///< It holds a sphere of radius 0.1 around zero, however it is rounded.
};

std::vector<Room> rooms() {
  const std::vector<Vec3> square{{-2, -1, 0}, {2, -1, 0}, {2, 1, 0}, {-2, 1, 0}};
  const auto wedge = [](float depth, float half_width) {
    return prism({{0, -depth, 0}, {half_width, 0.5F, 0}, {-half_width, 0.5F, 0}}, 2);
  };
  return {{"box", prism(square, 2.5F)},
          {"box of slivers", prism(square, 2.5F, 6)},
          {"slot", prism({{-2, -0.13F, 0}, {2, -0.13F, 0}, {2, 0.13F, 0}, {-2, 0.13F, 0}}, 2)},
          {"wedge of 60 degrees", wedge(2, 1.44F)},
          {"wedge of 20 degrees", wedge(2, 0.44F)},
          {"wedge of 3 degrees", wedge(5, 0.144F)},
          {"spike", spike()},
          {"dart", prism({{0, -1, 0}, {2, 2, 0}, {0, 0.4F, 0}, {-2, 2, 0}}, 2)}};
}

Throw random_throw(Vec3 from, SeededRandom& random) {
  const auto one_of = [&](std::initializer_list<float> values) {
    return values.begin()[random.below(values.size())];
  };
  Throw thrown{from};
  thrown.velocity = random.one_in(8) ? along_axis(random.below(3), -1) : random.direction();
  thrown.velocity = thrown.velocity * one_of({0.5F, 3, 10, 20, 40});
  thrown.radius = one_of({0, 0, 0.001F, 0.03F, 0.1F});
  Projectile& projectile = thrown.projectile;
  projectile.gravity = one_of({0, 9.81F, 9.81F, 30});
  projectile.step_seconds = one_of({1.0F / 256, 1.0F / 256, 1.0F / 64, 0.05F});
  projectile.lifetime_seconds = 1.5F;
  projectile.bounce.restitution = one_of({0, 1, random.between(0, 1), random.between(0, 1)});
  projectile.bounce.friction = one_of({0, random.between(0, 0.3F), random.between(0, 2)});
  projectile.bounce.damping = one_of({0, 0, random.between(0, 1)});
  projectile.bounce.rest_speed = one_of({0, projectile.gravity / 20, projectile.gravity / 20});
  return thrown;
}

struct Tally {
  size_t throws = 0, bounces = 0, escapes = 0, sunk = 0, gains = 0;
  size_t free_stalls = 0, pinched_stalls = 0;  ///< Steps that used up their contacts.
};

/// Follows grenades step by step in one room.
class RoomWatch {
 public:
  RoomWatch(MeshData data, const Pose& pose, bool is_obstacle) : pose_(pose) {
    MeshData placed = data;
    for (Vec3& position : placed.positions) position = to_world(pose, position);
    world_ = std::make_shared<const Mesh>(std::move(placed));
    if (is_obstacle) obstacle_ = std::make_shared<const Mesh>(std::move(data));
    rounding_ = 0x1p-23 * (max_abs(pose.position) + 64);
  }

  void run(uint32_t count, SeededRandom& random, Tally& tally) const {
    std::vector<Throw> throws(count);
    for (Throw& each : throws) each = random_throw(pose_.position, random);
    FlightRig rig = obstacle_ ? FlightRig(obstacle_, pose_, throws) : FlightRig(world_, {}, throws);
    ReferenceBackend backend;
    std::vector<double> least_energies(count, HUGE_VAL);
    for (bool goes_on = true; goes_on;) {
      const std::vector<FlightState> before = rig.flights();
      goes_on = rig.fly(backend, 1);
      for (uint32_t n = 0; n < count; ++n) {
        if (before[n].goes_on())
          check_step(throws[n], before[n], rig.flights()[n], least_energies[n], tally);
      }
    }
    tally.throws += count;
  }

 private:
  [[nodiscard]] Triangle wall(uint32_t n) const { return triangle_of(world_->view(), n); }

  [[nodiscard]] double energy_of(const Throw& thrown, const Motion& motion) const {
    return dot(motion.velocity, motion.velocity) / 2 +
           thrown.projectile.gravity * (motion.position.y - pose_.position.y);
  }

  /// Whether walls that face each other are both so near that a step crosses the gap many times.
  [[nodiscard]] bool is_pinched(const Throw& thrown, const Motion& before, Point at) const {
    const double travel = length(before.velocity) * thrown.projectile.step_seconds;
    std::vector<Vec3> normals;
    for (uint32_t n = 0; n < world_->view().triangle_count; ++n) {
      if (exact::distance_to_triangle(at, wall(n)) < thrown.radius + travel / 8 + 32 * rounding_)
        normals.push_back(unit(winding_normal(wall(n))));
    }
    return std::ranges::any_of(normals, [&](Vec3 a) {
      return std::ranges::any_of(normals, [&](Vec3 b) { return dot(a, b) < -0.4F; });
    });
  }

  void check_step(const Throw& thrown, const FlightState& before, const FlightState& after,
                  double& least_energy, Tally& tally) const {
    const Point at = point_of(after.motion.position);
    const auto count = [&](size_t& problems, const char* what, double amount) {
      if (++problems > 2) return;
      const Projectile& projectile = thrown.projectile;
      ADD_FAILURE() << what << " (" << amount << ") at age " << after.motion.age_seconds
                    << ": speed " << length(before.motion.velocity) << ", radius " << thrown.radius
                    << ", gravity " << projectile.gravity << ", step " << projectile.step_seconds
                    << ", restitution " << projectile.bounce.restitution << ", friction "
                    << projectile.bounce.friction << ", rest_speed "
                    << projectile.bounce.rest_speed;
    };

    // It may be lifted by the gap that it keeps from walls, which is 4 roundings, and about 60
    // times that in the narrowest wedge. It must not add up.
    least_energy = std::min(least_energy, energy_of(thrown, before.motion));
    const double gain = energy_of(thrown, after.motion) - least_energy;
    if (gain > 1e-9 + thrown.projectile.gravity * 256 * rounding_) {
      count(tally.gains, "it gained energy", gain);
      least_energy = HUGE_VAL;
    }
    if (after.stalled_steps > before.stalled_steps) {
      if (is_pinched(thrown, before.motion, at)) {
        ++tally.pinched_stalls;
      } else {
        count(tally.free_stalls, "it used up its contacts", after.bounces - before.bounces);
      }
    }
    if (after.goes_on()) return;

    tally.bounces += after.bounces;
    double winding = 0;
    double nearest = HUGE_VAL;
    for (uint32_t n = 0; n < world_->view().triangle_count; ++n) {
      winding += exact::winding_around(at, wall(n));
      nearest = std::min(nearest, exact::distance_to_triangle(at, wall(n)));
    }
    if (!(std::abs(winding) > 0.5)) count(tally.escapes, "it got out", nearest);
    if (nearest < thrown.radius - 8 * rounding_)
      count(tally.sunk, "it sank into a wall", thrown.radius - nearest);
  }

  Pose pose_;
  SharedMesh world_;
  SharedMesh obstacle_;
  double rounding_;  ///< Of a coordinate in the room.
};

void throw_in_every_room(Vec3 middle, bool is_obstacle) {
  constexpr uint32_t kTests = 4;
  constexpr uint32_t kTurns = 5;
  const char* wanted = std::getenv("SALVO_GRENADES");
  const std::vector<Room> all = rooms();
  const auto count = static_cast<uint32_t>(
      (wanted != nullptr ? std::stoul(wanted) : workload(4000)) / (kTests * kTurns * all.size()));
  SeededRandom random(is_obstacle ? 1 : 2);
  for (const Room& room : all) {
    SCOPED_TRACE(room.name);
    Tally tally;
    for (uint32_t turn = 0; turn < kTurns; ++turn) {
      const Quat rotation = turn == 0 ? no_rotation() : random.rotation(turn == 1 ? 20 : 180);
      RoomWatch(room.mesh, {middle, rotation}, is_obstacle).run(count, random, tally);
    }
    EXPECT_GT(tally.bounces, tally.throws);
    if (wanted == nullptr) continue;
    std::cout << room.name << ": " << tally.throws << " throws, " << tally.bounces << " bounces, "
              << tally.escapes << " escapes, " << tally.sunk << " sunk, " << tally.gains
              << " gains, " << tally.free_stalls << " free stalls, " << tally.pinched_stalls
              << " pinched stalls\n";
  }
}

constexpr Vec3 kFarRoom{2000, -2000, 2000};

TEST(ClosedRooms, KeepEveryGrenade) { throw_in_every_room({}, false); }
TEST(ClosedRooms, KeepEveryGrenadeFarAway) { throw_in_every_room(kFarRoom, false); }
TEST(ClosedRooms, ThatAreObstaclesKeepEveryGrenade) { throw_in_every_room({}, true); }
TEST(ClosedRooms, ThatAreObstaclesKeepEveryGrenadeFarAway) { throw_in_every_room(kFarRoom, true); }

}  // namespace
}  // namespace salvo::test
