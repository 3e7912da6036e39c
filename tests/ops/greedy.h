// What a client that is careless of others sends.
#pragma once

#include "tests/service/rig.h"

namespace salvo {

/// Equal triangles across the -Z axis, 5 away. No BVH can separate them.
inline v1::Mesh heap_of_triangles(int count) {
  v1::Mesh mesh;
  for (const float number : {-1.0F, -1.0F, -5.0F, 1.0F, -1.0F, -5.0F, 0.0F, 1.0F, -5.0F})
    mesh.add_positions(number);
  for (int n = 0; n < 3 * count; ++n) mesh.add_indices(n % 3);
  return mesh;
}

/// A setup whose level is that heap.
inline v1::PlayRequest first_tick_in_heap(int triangles) {
  v1::PlayRequest tick = tick_of(kRangeSetup);
  *tick.mutable_setup()->add_meshes() = heap_of_triangles(triangles);
  tick.mutable_setup()->set_level(mesh_id(read_mesh(tick.setup().meshes(0), SIZE_MAX, {})));
  return tick;
}

template <class Query>
void add_rays_along_z(Query& query, int count) {
  for (int n = 0; n < count; ++n) {
    for (const float number : {0.0F, 0.0F, 0.0F, 0.0F, 0.0F, -1.0F}) query.add_rays(number);
  }
}

/// It keeps a minute of history, and has a "man" of 17 parts.
inline v1::PlayRequest hoarders_setup() {
  v1::PlayRequest tick = tick_of(kRangeSetup);
  tick.mutable_setup()->set_max_rewind_seconds(60);
  v1::Body& man = (*tick.mutable_setup()->mutable_bodies())["man"];
  while (man.parts_size() < 17) {
    v1::Sphere& sphere = *man.add_parts()->mutable_sphere();
    sphere.set_radius(0.12F);
    sphere.mutable_center()->set_y(0.1F * static_cast<float>(man.parts_size()));
  }
  return tick;
}

/// Animated men in rows down the -Z axis, at time 0, with a shot that looks as far back as it can.
inline v1::PlayRequest tick_of_men(int count) {
  v1::PlayRequest tick = tick_of(one_shot(R"("view_time": 0)"));
  v1::Snapshot& snapshot = *tick.add_snapshots();
  for (int id = 1; id <= count; ++id) {
    v1::Entity& man = *snapshot.add_entities();
    man.set_id(id);
    man.set_body("man");
    const std::div_t place = std::div(id, 10);
    man.mutable_pose()->mutable_position()->set_x(static_cast<float>(place.rem) - 5);
    man.mutable_pose()->mutable_position()->set_z(-50 - static_cast<float>(place.quot));
    for (int n = 0; n < 17 * 7; ++n) man.add_part_poses(n % 7 == 6 ? 1 : 0);
  }
  return tick;
}

/// Moves its snapshot on by a tick.
inline const v1::PlayRequest& advanced(v1::PlayRequest& tick) {
  tick.mutable_snapshots(0)->set_time(tick.snapshots(0).time() + 1.0 / 64);
  return tick;
}

/// A kilobyte or two, for 60 hits on each of `shots` times 4,096 pellets.
inline v1::FireRequest shots_through_smoke(int shots) {
  v1::FireRequest request = shot_at_ball();
  v1::Weapon& gun = (*request.mutable_setup()->mutable_weapons())["gun"];
  gun.clear_recoil();
  gun.set_pellets(4096);
  v1::Body& smoke = (*request.mutable_setup()->mutable_bodies())["ball"];
  smoke.mutable_parts(0)->set_role(v1::ROLE_VOLUME);
  v1::Snapshot& snapshot = *request.mutable_snapshots(0);
  for (int n = 1; n < 60; ++n) {
    v1::Entity& puff = *snapshot.add_entities() = snapshot.entities(0);
    puff.set_id(5 + n);
    puff.mutable_pose()->mutable_position()->set_z(-10 - static_cast<float>(n));
  }
  while (request.shots_size() < shots) *request.add_shots() = request.shots(0);
  request.set_detail(v1::DETAIL_HITS);
  return request;
}

}  // namespace salvo
