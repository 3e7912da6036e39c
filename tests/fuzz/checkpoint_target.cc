// A checkpoint's `state`, without its checksum. The target adds a right one, as a forger would, and
// then sends the ticks that it was made with.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "host/backends/reference/reference_backend.h"
#include "internal/checkpoint.pb.h"
#include "service/engine/engine.h"
#include "tests/fuzz/calls.h"
#include "tests/fuzz/mutate_message.h"
#include "tools/text/json_reader.h"

namespace salvo::fuzz {
namespace {

constexpr int kCheckpointedTicks = 6;

/// A player with a persistent rider, recoil, and grenades in the air.
v1::PlayRequest checkpointed_tick(int number) {
  v1::PlayRequest tick;
  read_json(R"({"detail": "DETAIL_HITS", "want_checkpoint": true, "setup": {
    "max_rewind_seconds": 0.1, "bodies": {"ball": {"parts": [{"sphere": {"radius": 1}}]}},
    "weapons": {"gun": {"range": 99, "damage": 1, "recoil": {"top_degrees": 1, "recovery_seconds": 1},
      "blast": {"radius": 9, "damage": 1}, "projectile":
        {"speed": 9, "gravity": 1, "lifetime_seconds": 1, "step_seconds": 0.05, "bounce": {}}}}},
    "snapshots": [{"entities": [{"id": 1, "body": "ball", "pose": {"position": {"z": -5}}},
                                {"id": 2, "body": "ball", "parent": 1, "persistent": true}]}],
    "shots": [{"id": 1, "weapon": "gun", "aim": {"z": -1}, "continues": true}]})",
            "checkpointed_tick", tick);
  if (number > 0) {
    tick.clear_setup();
    tick.mutable_snapshots(0)->mutable_entities()->RemoveLast();
  }
  tick.mutable_snapshots(0)->set_time(number / 8.0);
  tick.mutable_shots(0)->set_time(number / 8.0);
  return tick;
}

Seeds checkpoint_seeds() {
  Engine engine(std::make_unique<ReferenceBackend>());
  Match match;
  Seeds seeds;
  for (int number = 0; number < kCheckpointedTicks; ++number) {
    internal::CheckpointState state;
    require(
        state.ParseFromString(engine.play(match, checkpointed_tick(number)).checkpoint().state()),
        "a checkpoint parses");
    state.clear_checksum();
    seeds.push_back(ordered_bytes(state));
  }
  return seeds;
}

void run_checkpoint(const std::string& input) {
  internal::CheckpointState state;
  state.set_checksum(XXH3_64bits(input.data(), input.size()));
  v1::PlayRequest resume;
  resume.mutable_resume()->set_state(input + state.SerializeAsString());
  Calls calls{{Rpc::kPlay, ordered_bytes(resume)}};
  const bool has_time = state.ParseFromString(input) && std::abs(state.newest_time()) < 9;
  const int next = has_time ? static_cast<int>(state.newest_time() * 8) + 1 : 0;
  const auto kept = static_cast<int>(std::min<uint32_t>(state.ticks(), kCheckpointedTicks));
  for (int number = next - kept; number < next + 2; ++number)
    calls.push_back({Rpc::kPlay, ordered_bytes(checkpointed_tick(number))});
  kCallsTarget.run(pack(calls));
}

void mutate_checkpoint(std::string& input, Random& random) {
  mutate_as(internal::CheckpointState(), input, random);
}

}  // namespace

const Target kCheckpointTarget{"checkpoint", run_checkpoint, mutate_checkpoint, checkpoint_seeds};

}  // namespace salvo::fuzz
