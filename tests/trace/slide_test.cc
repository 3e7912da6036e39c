// Slides, against Coulomb's law.
#include "tests/trace/flight_rig.h"
#include "tests/trace/ray_list.h"

namespace salvo::test {
namespace {

constexpr float kSlideGravity = 10;
constexpr float kSlideSteps[] = {1.0F / 1024, 1.0F / 256, 1.0F / 64, 0.05F};

/// A square of 40 m at height 0, in so many cells each way.
MeshData tiled_floor(uint32_t cells) {
  MeshData mesh;
  const auto at = [&](uint32_t column, uint32_t row) {
    const float size = 40 / static_cast<float>(cells);
    return Vec3{static_cast<float>(column) * size - 20, 0, static_cast<float>(row) * size - 20};
  };
  for (uint32_t x = 0; x < cells; ++x) {
    for (uint32_t z = 0; z < cells; ++z) {
      add_triangle(mesh, {at(x, z), at(x, z + 1), at(x + 1, z + 1)});
      add_triangle(mesh, {at(x, z), at(x + 1, z + 1), at(x + 1, z)});
    }
  }
  return mesh;
}

/// Starts a sphere at `start` in a mesh's own frame, and returns how it moved in that frame.
Vec3 slide_in(MeshData data, const Pose& pose, Throw thrown, FlightState& end) {
  for (Vec3& position : data.positions) position = to_world(pose, position);
  thrown.position = to_world(pose, thrown.position);
  thrown.velocity = rotate(pose.rotation, thrown.velocity);
  thrown.projectile.gravity = kSlideGravity;
  FlightRig rig(std::make_shared<const Mesh>(std::move(data)), {}, {thrown});
  ReferenceBackend backend;
  rig.fly(backend);
  end = rig.flights()[0];
  return to_local(Pose{{}, pose.rotation},
                  to_float(end.motion.position - to_double(thrown.position)));
}

/// Calls `check(middle, radius, step)`.
template <class Check>
void for_each_slide(Check check) {
  for (const Vec3 middle : {Vec3{}, Vec3{2000, 100, -2000}}) {
    for (const float radius : {0.0F, 0.05F}) {
      for (const float step : kSlideSteps) {
        SCOPED_TRACE(testing::Message()
                     << "at " << middle.x << ", radius " << radius << ", step " << step);
        check(middle, radius, step);
      }
    }
  }
}

TEST(Slides, AreAsLongAtAnyStepAndOnAnyTriangles) {
  for (const uint32_t cells : {1, 7, 64}) {
    for_each_slide([&](Vec3 middle, float radius, float step) {
      // Along the cells' edges, and across them.
      for (const Vec3 way : {Vec3{1, 0, 0}, Vec3{0.6F, 0, -0.8F}}) {
        const Projectile projectile{
            .lifetime_seconds = 3,
            .step_seconds = step,
            .bounce = {.restitution = 0.5F, .friction = 0.4F, .damping = 0.3F, .rest_speed = 0.5F}};
        FlightState end;
        const Vec3 moved = slide_in(tiled_floor(cells), {middle, no_rotation()},
                                    {{0, radius + 0.001F, 0}, way * 8, radius, projectile}, end);
        // It may rest from 0.5 m/s, which is 3 cm short of a stop.
        const float expected = 8 * 8 / (2 * 0.4F * kSlideGravity);
        EXPECT_LT(length(moved - way * expected), 0.04F) << cells << " cells: " << length(moved);
        EXPECT_EQ(end.bounces + end.stalled_steps, 0);
      }
    });
  }
}

TEST(Slides, SpeedUpDownASlopeAsFrictionAllows) {
  const SinCos slope = sincos_degrees(35);
  for_each_slide([&](Vec3 middle, float radius, float step) {
    const Projectile projectile{.lifetime_seconds = 2,
                                .step_seconds = step,
                                .bounce = {.friction = 0.3F, .rest_speed = 0.5F}};
    FlightState end;
    const Vec3 moved = slide_in(tiled_floor(16), {middle, rotation_about({1, 0, 0}, 35)},
                                {{0, radius + 0.001F, 0}, {0, 0, 1}, radius, projectile}, end);
    EXPECT_NEAR(moved.z, 2 + 2 * kSlideGravity * (slope.sin - 0.3F * slope.cos), 0.05);
    EXPECT_EQ(end.stalled_steps, 0);
  });
}

TEST(Slides, RunDownAGrooveWithoutSticking) {
  for (const float half_degrees : {10.0F, 30.0F, 45.0F, 80.0F}) {
    const SinCos side = sincos_degrees(half_degrees);
    MeshData groove;
    for (const float x : {-side.sin, side.sin}) {
      add_triangle(groove, {{0, 0, -30}, {0, 0, 30}, {x, side.cos, 30}});
      add_triangle(groove, {{0, 0, -30}, {x, side.cos, 30}, {x, side.cos, -30}});
    }
    for_each_slide([&](Vec3 middle, float radius, float step) {
      const Projectile projectile{
          .lifetime_seconds = 2, .step_seconds = step, .bounce = {.rest_speed = 0.5F}};
      FlightState end;
      const Vec3 moved =
          slide_in(groove, {middle, rotation_about({1, 0, 0}, 30)},
                   {{0, (radius + 0.005F) / side.sin, 0}, {0, 0, 1}, radius, projectile}, end);
      EXPECT_NEAR(moved.z, 2 + 2 * kSlideGravity * 0.5F, 0.05) << half_degrees << " degrees";
      EXPECT_EQ(end.stalled_steps, 0) << half_degrees << " degrees";
    });
  }
}

}  // namespace
}  // namespace salvo::test
