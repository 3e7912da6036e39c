#include <fmt/format.h>

#include <atomic>
#include <future>

#include "bench/service/measures.h"
#include "host/backends/cpu/cpu_backend.h"
#include "host/conformance/arena.h"
#include "service/engine/engine.h"
#include "service/rpc/client.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

using Seconds = std::chrono::duration<double>;

/// Each ray leaves its own point near a player's chest, in a uniform direction.
v1::CastRequest scattered_rays(Endpoint& endpoint, const Mesh& level, uint32_t count) {
  SeededRandom random(1);
  std::vector<Vec3> places(1000);
  for (Vec3& place : places) place = find_standing_place(level, random) + kPlayerChest;
  v1::CastRequest request;
  request.mutable_setup()->set_level(endpoint.put_mesh(upload_of(level.data())).id());
  for (uint32_t n = 0; n < count; ++n) {
    const Vec3 place = places[random.below(places.size())];
    for (const Vec3 v : {place + random.within(0.5F), random.direction()}) {
      for (uint32_t axis = 0; axis < 3; ++axis) request.add_rays(v[axis]);
    }
  }
  return request;
}

double casts_per_second(Endpoint& endpoint, const v1::CastRequest& request, int in_flight) {
  constexpr int kCalls = 100;
  std::atomic<int> begun = 0;
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::future<void>> callers(in_flight);
  for (auto& caller : callers) {
    caller = std::async(std::launch::async, [&] {
      while (begun++ < kCalls) (void)endpoint.cast(request);
    });
  }
  for (auto& caller : callers) caller.get();
  return kCalls / Seconds(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void measure_cast(const SharedMesh& level) {
  constexpr uint32_t kRays = 65536;
  const ChildProcess server = start_server("1");
  Client client(server.last_word());
  Engine engine(make_cpu_backend({.threads = 1}));
  (void)engine.put_mesh(upload_of(level->data()));
  const v1::CastRequest request = scattered_rays(client, *level, kRays);

  std::vector<std::array<double, 3>> turns(7);
  for (auto& turn : turns) {
    const double local = casts_per_second(engine, request, 1) * kRays / 1e6;
    const double remote = casts_per_second(client, request, 4) * kRays / 1e6;
    turn = {remote / local, remote, local};
  }
  std::ranges::sort(turns);
  const auto [ratio, remote, local] = turns[turns.size() / 2];
  fmt::print(
      "Cast: {:.2f} million rays a second over gRPC, {:.2f} in process: {:.2f} x ({:.2f} to "
      "{:.2f})\n",
      remote, local, ratio, turns.front()[0], turns.back()[0]);
}

void flood(const SharedMesh& level, const std::string& address) {
  Client client(address);
  const v1::CastRequest request = scattered_rays(client, *level, 1000000);
  fmt::print("flooding\n");
  (void)std::fflush(stdout);
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (std::chrono::steady_clock::now() < end) (void)client.cast(request);
}

}  // namespace salvo
