#include "host/conformance/arena.h"
#include "service/engine/mesh_store.h"
#include "tests/fuzz/calls.h"
#include "tests/fuzz/mutate_message.h"
#include "tools/text/json_reader.h"
#include "tools/verify/describe.h"

namespace salvo::fuzz {
namespace {

constexpr uint64_t kSeedScenes = 24;

/// The smaller a seed, the more of its mutations matter.
void drop_unused(v1::FireRequest& request) {
  std::set<std::string> names;
  for (const v1::Shot& shot : request.shots()) names.insert(shot.weapon());
  for (const v1::Snapshot& snapshot : request.snapshots()) {
    for (const v1::Entity& entity : snapshot.entities()) names.insert(entity.body());
  }
  const auto keep_named = [&](auto& map) {
    for (auto entry = map.begin(); entry != map.end();)
      entry = names.contains(entry->first) ? std::next(entry) : map.erase(entry);
  };
  keep_named(*request.mutable_setup()->mutable_weapons());
  keep_named(*request.mutable_setup()->mutable_bodies());
}

Calls ticks_from(const v1::FireRequest& fire, const v1::SightQuery& sight,
                 const v1::CastRequest& cast) {
  Calls calls;
  for (const v1::Snapshot& snapshot : fire.snapshots()) {
    v1::PlayRequest tick;
    tick.set_tick(calls.size());
    if (calls.empty()) *tick.mutable_setup() = fire.setup();
    *tick.add_snapshots() = snapshot;
    for (int i = 0; i < fire.shots_size(); ++i) {
      if (i % fire.snapshots_size() == static_cast<int>(calls.size()))
        *tick.add_shots() = fire.shots(i);
    }
    if (calls.size() == 1) *tick.mutable_sight() = sight;
    if (calls.size() == 2) {
      v1::CastQuery& query = *tick.add_casts();
      *query.mutable_rays() = cast.rays();
      *query.mutable_ranges() = cast.ranges();
      query.set_view_time(cast.view_time());
      query.set_role_mask(cast.role_mask());
      query.set_with_materials(true);
    }
    tick.set_detail(fire.detail());
    calls.push_back({Rpc::kPlay, ordered_bytes(tick)});
  }
  return calls;
}

v1::EstimateRequest estimate_from(const v1::FireRequest& fire) {
  v1::EstimateRequest request;
  *request.mutable_setup() = fire.setup();
  *request.mutable_snapshots() = fire.snapshots();
  request.set_trials(3);
  for (const v1::Shot& shot : fire.shots()) {
    v1::Scenario& scenario = *request.add_scenarios();
    *scenario.mutable_shot() = shot;
    if (shot.target() == 0) scenario.mutable_shot()->set_target(fire.snapshots(0).entities(0).id());
    scenario.set_rounds(2);
    scenario.set_round_interval_seconds(0.1F);
    scenario.set_health(20);
  }
  return request;
}

Calls duel_calls() {
  Calls calls;
  std::istringstream lines(files_of("tests/store", ".jsonl").at(0));
  for (std::string line; std::getline(lines, line);) {
    v1::PlayRequest tick;
    read_json(line, "duel.jsonl", tick);
    calls.push_back({Rpc::kPlay, ordered_bytes(tick)});
  }
  return calls;
}

}  // namespace

std::vector<Calls> seed_calls() {
  MeshData room;
  add_box(room, {{0, -1, 0}, no_rotation()}, {6, 1, 6}, "stone");
  add_box(room, {{0, 3, 0}, no_rotation()}, {2, 3, 0.1F}, "wood");
  const auto level = std::make_shared<const Mesh>(room);
  std::vector<Calls> seeds = {duel_calls(), {{Rpc::kPutMesh, ordered_bytes(upload_of(room))}}};
  for (uint64_t seed = 0; seed < kSeedScenes; ++seed) {
    ConformanceRequests requests = describe(
        make_conformance_scene(level, seed, {.shots = 4, .rays = 6, .players = 2, .viewers = 2}));
    drop_unused(requests.fire);
    *requests.fire.mutable_setup()->add_meshes() = message_of(room);
    *requests.cast.mutable_setup() = *requests.sight.mutable_setup() = requests.fire.setup();
    seeds.push_back({{Rpc::kFire, ordered_bytes(requests.fire)}});
    if (seed >= kConformanceVariants) continue;
    seeds.push_back({{Rpc::kCast, ordered_bytes(requests.cast)}});
    seeds.push_back({{Rpc::kSight, ordered_bytes(requests.sight)}});
    seeds.push_back({{Rpc::kEstimate, ordered_bytes(estimate_from(requests.fire))}});
    seeds.push_back(ticks_from(requests.fire, requests.sight.query(), requests.cast));
  }
  for (const std::string& json : files_of("examples/requests", ".json")) {
    v1::FireRequest fire;
    try {
      read_json(json, "example", fire);
      seeds.push_back({{Rpc::kFire, ordered_bytes(fire)}});
    } catch (const FileError&) {  // It is for another call.
      continue;
    }
  }
  return seeds;
}

}  // namespace salvo::fuzz
