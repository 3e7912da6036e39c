// Projectiles in one mesh, flown by a backend with no service around it.
#pragma once

#include "host/backends/reference/reference_backend.h"
#include "host/span.h"
#include "tests/kernels/exact_distance.h"

namespace salvo::test {

[[nodiscard]] inline exact::Point point_of(Vec3d v) { return {v.x, v.y, v.z}; }

struct Throw {
  Vec3 position;
  Vec3 velocity;
  float radius;
  Projectile projectile;
};

class FlightRig {
 public:
  /// The mesh is the level, or with a pose it is an entity's obstacle.
  FlightRig(const SharedMesh& mesh, const std::optional<Pose>& pose,
            const std::vector<Throw>& throws)
      : scene_(setup_for(pose ? nullptr : mesh, throws)) {
    SnapshotSpec snapshot;
    if (pose) {
      const auto body = std::make_shared<const Body>(
          std::vector<PartSpec>{{.mesh = mesh, .role = Role::kObstacle}});
      snapshot.entities.push_back(
          std::make_shared<const Entity>(EntitySpec{.id = 1, .body = body, .pose = *pose}));
    }
    scene_.history().append(std::move(snapshot));
    scene_.cover(0, 3600);
    for (const Throw& each : throws) {
      flights_.push_back({.motion = {to_double(each.position), to_double(each.velocity)},
                          .lifetime_seconds = each.projectile.lifetime_seconds,
                          .weapon = *scene_.setup().find_weapon(std::to_string(flights_.size())),
                          .damage_scale = 1});
    }
  }

  /// Returns whether any flight goes on.
  bool fly(Backend& backend, uint32_t steps = kMaxFlightSteps) {
    FlightOutput output;
    backend.run(
        {.flights = {{&scene_, span_of(flights_), HUGE_VAL, steps, Detail::kDamage, &output}}});
    flights_ = std::move(output.flights);
    return std::ranges::any_of(flights_, &FlightState::goes_on);
  }

  [[nodiscard]] const std::vector<FlightState>& flights() const { return flights_; }

 private:
  static SharedSetup setup_for(const SharedMesh& level, const std::vector<Throw>& throws) {
    SetupSpec spec{.level = level};
    for (const Throw& each : throws) {
      WeaponView& weapon = spec.weapons[std::to_string(spec.weapons.size())].view;
      weapon.range = kMaxDistance;
      weapon.thickness = {each.radius, each.radius};
      weapon.projectile = each.projectile;
      weapon.projectile.enabled = weapon.projectile.bounce.enabled = true;
      weapon.projectile.speed = length(each.velocity);
    }
    return std::make_shared<const Setup>(std::move(spec));
  }

  Scene scene_;
  std::vector<FlightState> flights_;
};

}  // namespace salvo::test
