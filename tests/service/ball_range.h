// A stream whose entities are balls of radius 0.5, and whose shots go along -z.
#pragma once

#include "tests/service/rig.h"

namespace salvo {

inline v1::Entity ball_at(uint32_t id, Vec3 position, const std::string& more = "") {
  auto entity = from_json<v1::Entity>("{" + more + "}");
  entity.set_id(id);
  if (entity.body().empty()) entity.set_body("ball");
  entity.mutable_pose()->mutable_position()->set_x(position.x);
  entity.mutable_pose()->mutable_position()->set_y(position.y);
  entity.mutable_pose()->mutable_position()->set_z(position.z);
  return entity;
}

class BallRange : public testing::Test {
 protected:
  explicit BallRange(const Limits& limits = {}) : engine_(make_cpu_backend(), limits) {
    (void)play(R"("setup": {"weapons": {"gun": {"range": 1000, "damage": 10}}, "bodies": {
        "ball": {"parts": [{"sphere": {"radius": 0.5}}]}, "frame": {},
        "other": {"parts": [{"sphere": {"radius": 0.5}, "material": "wood"}]},
        "smoke": {"parts": [{"sphere": {"radius": 0.5}, "role": "ROLE_VOLUME"}]}}})");
  }

  v1::PlayResponse play(const std::string& fields) { return engine_.play(match_, tick_of(fields)); }

  v1::PlayResponse send(double time, const std::vector<v1::Entity>& entities,
                        const std::vector<uint32_t>& removed = {}) {
    v1::PlayRequest tick;
    v1::Snapshot& snapshot = *tick.add_snapshots();
    snapshot.set_time(time);
    snapshot.mutable_entities()->Add(entities.begin(), entities.end());
    snapshot.mutable_removed()->Add(removed.begin(), removed.end());
    return engine_.play(match_, tick);
  }

  /// From (x, 0, 0).
  v1::ShotResult shoot(double x, const std::string& more = "") {
    v1::PlayRequest tick = tick_of(one_shot(more));
    tick.mutable_shots(0)->mutable_origin()->set_x(static_cast<float>(x));
    tick.set_detail(v1::DETAIL_RAYS);
    return engine_.play(match_, tick).results().at(0);
  }

  /// The z of the centre of a ball that is hit dead centre; -1000.5 for a miss.
  float center_z(double x, const std::string& more = "") {
    return -shoot(x, more).ray_distances().at(0) - 0.5F;
  }

  static constexpr float kNoBall = -1000.5F;

  Engine engine_;
  Match match_;
};

inline const std::string kPersistent = R"("persistent": true,)";
inline const std::string kTeleported = R"("teleported": true,)";

}  // namespace salvo
