// A workload as Cast tasks, and room for the answers.
#pragma once

#include "bench/levels/workloads.h"
#include "host/pipeline/backend.h"

namespace salvo::bench {

/// Some rays in a row.
struct Slice {
  uint32_t first, count;
};

/// One of `turns` equal slices, each of whole groups.
[[nodiscard]] inline Slice slice_of(const Workload& workload, uint32_t turn, uint32_t turns) {
  const uint32_t count = workload.size() / workload.group_size / turns * workload.group_size;
  return {turn * count, count};
}

[[nodiscard]] inline double million_a_second(const Workload& workload, uint32_t turns,
                                             double turn_seconds) {
  return slice_of(workload, 0, turns).count / turn_seconds / 1e6;
}

struct Answers {
  explicit Answers(size_t rays)
      : distances(rays), entities(rays), parts(rays), triangles(rays), normals(3 * rays) {}

  std::vector<float> distances;
  std::vector<uint32_t> entities;
  std::vector<uint32_t> parts;
  std::vector<uint32_t> triangles;
  std::vector<float> normals;
};

/// A scene at one moment.
struct StillScene {
  explicit StillScene(SetupSpec setup, const History& history = {}, std::optional<double> time = {})
      : scene(std::make_shared<Setup>(std::move(setup)), history),
        moment(scene.moment_at(scene.locate(time))) {}

  void cast(Backend& backend, const Workload& workload, Slice slice, Answers& answers) const {
    const size_t first = slice.first;
    const CastColumns columns{&workload.rays[6 * first],  &workload.ranges[first],
                              &answers.distances[first],  &answers.entities[first],
                              &answers.parts[first],      &answers.triangles[first],
                              &answers.normals[3 * first]};
    const CastQuery query{.moment = moment, .any_hit = workload.any_hit, .radius = workload.radius};
    backend.run({.casts = {{&scene, query, columns, slice.count}}});
  }

  Scene scene;
  Moment moment;
};

}  // namespace salvo::bench
