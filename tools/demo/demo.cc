#include "tools/demo/demo.h"

#include <fmt/format.h>

#include "host/backends/reference/reference_backend.h"
#include "host/conformance/arena.h"
#include "service/engine/engine.h"
#include "service/engine/write_result.h"
#include "tools/demo/example_weapons.h"
#include "tools/verify/describe.h"
#include "tools/verify/difference.h"

namespace salvo {
namespace {

constexpr uint32_t kDemoPlayers = 20;
constexpr uint32_t kDemoShots = 2000;
/// Fewer, since each is up to a thousand sweeps.
constexpr uint32_t kDemoProjectiles = 200;
constexpr uint32_t kDemoBurstRounds = 5;
constexpr float kDemoDistance = 15;

/// Bursts at each player's chest in turn, by a shooter with an unsteady hand who is turning.
v1::FireRequest demo_volley(const v1::Setup& setup, const Mesh& level, const std::string& weapon) {
  SeededRandom random(1);
  v1::FireRequest request;
  *request.mutable_setup() = setup;
  v1::Snapshot& snapshot = *request.add_snapshots();
  std::vector<Vec3> chests;
  for (uint32_t id = 1; id <= kDemoPlayers; ++id) {
    EntitySpec player{id};
    player.pose = {find_standing_place(level, random),
                   rotation_about({0, 1, 0}, random.between(0, 360))};
    player.part_moves = stride_moves(random.between(0, 360));
    describe(player, "player", *snapshot.add_entities());
    chests.push_back(player.pose.position + kPlayerChest);
  }

  Vec3 origin{};
  const uint32_t shots =
      setup.weapons().at(weapon).has_projectile() ? kDemoProjectiles : kDemoShots;
  for (uint32_t n = 0; n < shots; ++n) {
    const uint32_t round = n % kDemoBurstRounds;
    const uint32_t target = n / kDemoBurstRounds % kDemoPlayers;
    if (round == 0) origin = find_vantage(level, chests[target], kDemoDistance, random);
    v1::Shot& shot = *request.add_shots();
    shot.set_id(n + 1);
    shot.set_weapon(weapon);
    write(origin, *shot.mutable_origin());
    write(chests[target] + random.within(0.4F) - origin, *shot.mutable_aim());
    shot.set_time(0.1 * round);
    shot.set_continues(round > 0);
    shot.set_target(target + 1);
    shot.set_skill(100);
    for (const float yaw : {-0.6F, -0.3F, 0.0F})
      write(rotation_about({0, 1, 0}, yaw), *shot.add_look());
    shot.set_look_interval_seconds(1.0F / 64);
  }
  return request;
}

std::string demo_row(const v1::FireRequest& request, const v1::FireResponse& response,
                     double seconds) {
  const std::string& weapon = request.shots(0).weapon();
  const uint32_t pellets = std::max(request.setup().weapons().at(weapon).pellets(), 1U);
  size_t rays = 0;
  size_t hits = 0;
  size_t criticals = 0;
  double damage = 0;
  const auto count = [&](const auto& damages) {
    hits += damages.empty() ? 0 : 1;
    criticals += std::ranges::any_of(damages, &v1::Damage::critical) ? 1 : 0;
    for (const v1::Damage& each : damages) damage += each.amount();
  };
  for (const v1::ShotResult& result : response.results()) {
    rays += result.status() == v1::STATUS_OK ? pellets : 0;
    count(result.damage());
  }
  for (const v1::Flight& flight : response.flights()) count(flight.damage());
  return fmt::format("{:<18}{:>7}{:>7}{:>11}{:>10.0f}{:>15.0f}\n", weapon, response.results_size(),
                     hits, criticals, damage, static_cast<double>(rays) / seconds);
}

}  // namespace

bool run_demo(Endpoint& server, const SharedMesh& level, const std::vector<Candidate>& candidates,
              std::ostream& out) {
  const v1::PutMeshRequest upload = upload_of(level->data());
  const v1::PutMeshResponse stored = server.put_mesh(upload);
  const v1::GetInfoResponse info = server.info();
  out << fmt::format("level    {} triangles, {} players\nbackend  {} ({})\n\n", stored.triangles(),
                     kDemoPlayers, info.backend(), info.device());
  out << fmt::format("{:<18}{:>7}{:>7}{:>11}{:>10}{:>15}\n", "weapon", "shots", "hits", "criticals",
                     "damage", "rays a second");

  const v1::Setup setup = example_setup(stored.id(), 1);
  std::vector<std::pair<v1::FireRequest, v1::FireResponse>> volleys;
  for (const char* weapon : kDemoWeapons) {
    auto& [request, response] =
        volleys.emplace_back(demo_volley(setup, *level, weapon), v1::FireResponse());
    const auto start = std::chrono::steady_clock::now();
    response = server.fire(request);
    out << demo_row(
        request, response,
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }

  std::string agreeing;
  const auto agrees = [&](const std::string& name, Endpoint& other) {
    (void)other.put_mesh(upload);
    for (const auto& [request, response] : volleys) {
      if (const auto difference = first_difference(other.fire(request), response)) {
        out << fmt::format("\nBackends DIFFER: on {}, {}\n", name, *difference);
        return false;
      }
    }
    agreeing += (agreeing.empty() ? "" : ", ") + name;
    return true;
  };
  Engine reference(std::make_unique<ReferenceBackend>());
  if (!agrees("reference", reference)) return false;
  for (const Candidate& candidate : candidates) {
    if (candidate.endpoint && !agrees(candidate.name, *candidate.endpoint)) return false;
  }
  out << fmt::format("\nBackends agree, byte for byte: {}\n", agreeing);
  return true;
}

}  // namespace salvo
