#pragma once

#include <gtest/gtest.h>

#include "host/backends/cpu/cpu_backend.h"
#include "tests/trace/meshes.h"

namespace salvo::test {

/// A build with sanitizers, or without optimisation, gets a fifth of the work.
[[nodiscard]] constexpr uint32_t workload(uint32_t count) {
  return SALVO_SLOW_BUILD ? count / 5 : count;
}

struct CastAnswers {
  std::vector<float> distances;
  std::vector<uint32_t> triangles;
  std::vector<float> normals;
};

/// The ray that a backend makes of an aim.
[[nodiscard]] inline Ray ray_of(const Aim& aim, float start = 0, float end = kMaxDistance) {
  return {aim.origin, start, unit(aim.direction), end};
}

/// Rays for a Cast task.
class RayList {
 public:
  void add(const Aim& aim, float range = kMaxDistance) {
    numbers_.insert(numbers_.end(), {aim.origin.x, aim.origin.y, aim.origin.z, aim.direction.x,
                                     aim.direction.y, aim.direction.z});
    ranges_.push_back(range);
  }

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(ranges_.size()); }

  [[nodiscard]] CastAnswers cast(Backend& backend, const SharedMesh& level, bool any_hit,
                                 float min_distance = 0, float radius = 0) const {
    Scene scene(std::make_shared<Setup>(SetupSpec{.level = level}));
    const Moment moment = scene.moment_at(scene.locate({}));
    CastAnswers answers{std::vector<float>(size()), std::vector<uint32_t>(size()),
                        std::vector<float>(3 * size_t{size()})};
    std::vector<uint32_t> entities(size());
    std::vector<uint32_t> parts(size());
    const CastColumns columns{numbers_.data(),       ranges_.data(), answers.distances.data(),
                              entities.data(),       parts.data(),   answers.triangles.data(),
                              answers.normals.data()};
    backend.run({.casts = {{&scene,
                            {moment, {}, min_distance, 0, any_hit, kHitboxes | kObstacles, radius},
                            columns,
                            size()}}});
    return answers;
  }

 private:
  std::vector<float> numbers_;
  std::vector<float> ranges_;
};

/// Calls `check(backend)` for the cpu backend at each instruction set that this machine has.
template <class Check>
void on_each_instruction_set(Check check, uint32_t threads = 2) {
  for (const InstructionSet set : usable_instruction_sets()) {
    SCOPED_TRACE(name_of(set));
    check(*make_cpu_backend({set, threads}));
  }
}

}  // namespace salvo::test
