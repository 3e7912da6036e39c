// What a tick that changes little costs, in a small world and in one a hundred times as large.
#include <fmt/format.h>

#include "bench/rays/turns.h"
#include "bench/service/measures.h"
#include "host/backends/cpu/cpu_backend.h"
#include "host/conformance/seeded_random.h"
#include "service/engine/engine.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

constexpr uint32_t kWorldTicks = 320;

/// A stream in process, with no level.
class World {
 public:
  World(Engine& engine, uint32_t bodies, uint32_t crates) : engine_(engine), crates_(crates) {
    v1::PlayRequest request;
    (*request.mutable_setup()->mutable_weapons())["gun"].set_range(500);
    while (bodies_ < bodies) add_body(request);
    v1::Snapshot& snapshot = *request.add_snapshots();
    for (uint32_t id = 1; id <= crates; ++id) place_crate(id, snapshot);
    play(request);
  }

  void add_one_body() {
    v1::PlayRequest request;
    add_body(request);
    play(request);
  }

  /// With a lagging shot among them.
  void move_100_crates() {
    v1::PlayRequest request;
    v1::Snapshot& snapshot = *request.add_snapshots();
    snapshot.set_time(++tick_ / 64.0);
    for (uint32_t n = 0; n < 100; ++n)
      place_crate(1 + n * (crates_ / 100) + random_.below(crates_ / 100), snapshot);
    v1::Shot& shot = *request.add_shots();
    shot.set_weapon("gun");
    write(Vec3{1, 0, 1}, *shot.mutable_aim());
    shot.set_view_time(snapshot.time() - 0.1);
    play(request);
  }

 private:
  void add_body(v1::PlayRequest& request) {
    v1::Part& part = *(*request.mutable_add_bodies())[std::to_string(bodies_++)].add_parts();
    part.set_role(v1::ROLE_OBSTACLE);
    write(splat(0.5F), *part.mutable_box()->mutable_half_extents());
  }

  void place_crate(uint32_t id, v1::Snapshot& snapshot) {
    v1::Entity& crate = *snapshot.add_entities();
    crate.set_id(id);
    crate.set_body("0");
    crate.set_persistent(true);
    write(Vec3{random_.between(0, 3000), 0, random_.between(0, 3000)},
          *crate.mutable_pose()->mutable_position());
  }

  void play(const v1::PlayRequest& request) {
    const v1::PlayResponse response = engine_.play(match_, request);
    if (response.code() != 0) throw std::runtime_error(response.error());
  }

  Engine& engine_;
  Match match_;
  SeededRandom random_{1};
  uint32_t crates_;
  uint32_t bodies_ = 0;
  uint32_t tick_ = 0;
};

void compare_worlds(const char* title, World& small, World& large, void (World::*tick)()) {
  const std::vector<double> seconds = bench::time_in_turns(
      {[&](uint32_t /*turn*/) { (small.*tick)(); }, [&](uint32_t /*turn*/) { (large.*tick)(); }},
      kWorldTicks, CLOCK_MONOTONIC);
  fmt::print("{}: {:.1f} and {:.1f} microseconds: {:.2f} x\n", title, 1e6 * seconds[0],
             1e6 * seconds[1], seconds[1] / seconds[0]);
}

}  // namespace

void measure_worlds() {
  Engine engine(make_cpu_backend({.threads = 1}));
  World few_bodies(engine, 100, 0);
  World many_bodies(engine, 10000, 0);
  compare_worlds("adding a body to 100 and to 10,000", few_bodies, many_bodies,
                 &World::add_one_body);
  World few_crates(engine, 1, 600);
  World many_crates(engine, 1, 60000);
  compare_worlds("moving 100 obstacles of 600 and of 60,000", few_crates, many_crates,
                 &World::move_100_crates);
}

}  // namespace salvo
