#include "tests/emulator/machine/execute.h"

#include <algorithm>
#include <cfenv>
#include <numeric>
#include <utility>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/machine/opcode.h"

namespace salvo::emulator {
namespace {

constexpr int kRunsPerTurn = 256;

Mask passing_guard(Warp& warp, const Instruction& ins, Mask lanes) {
  if (ins.guard == kNoRegister) return lanes;
  const Lanes& guard = warp[ins.guard];
  Mask set = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) set |= static_cast<Mask>(guard[lane] & 1) << lane;
  return lanes & (ins.guard_negated ? ~set : set);
}

/// Leaves lanes to go on from `pc`, with any that are already there.
void park(Warp& warp, uint32_t pc, Mask lanes) {
  if (lanes == 0) return;
  const auto at = std::ranges::lower_bound(warp.groups, pc, {}, &Warp::Group::pc);
  if (at != warp.groups.end() && at->pc == pc) {
    at->lanes |= lanes;
  } else {
    warp.groups.insert(at, {pc, lanes});
  }
}

/// The last operand of a shuffle, vote or __syncwarp.
Mask member_mask(Warp& warp, const Instruction& ins, int lane) {
  return static_cast<Mask>(warp[ins.src.back()][lane]);
}

Mask awaited_lanes(Warp& warp, const Instruction& ins, Mask lanes) {
  Mask members = 0;
  for_lanes(passing_guard(warp, ins, lanes), [&](int lane) {
    const Mask own = member_mask(warp, ins, lane);
    if (!has_lane(own, lane)) warp.fault(ins, lane, "the lane is not in its own mask");
    members |= own;
  });
  return members & warp.alive;
}

bool must_wait(Warp& warp, const Instruction& ins, Mask lanes) {
  return ins.kind == Instruction::kBlockSync ||
         (ins.kind == Instruction::kWarpSync && (awaited_lanes(warp, ins, lanes) & ~lanes) != 0);
}

/// Runs a group until it branches, must wait, or catches up with the next one.
void run_group(Warp& warp, std::vector<Warp::Group>::iterator group) {
  auto [pc, lanes] = *group;
  const auto next = warp.groups.erase(group);
  const uint32_t stop = next != warp.groups.end() ? next->pc : ~0U;
  for (const Instruction* code = warp.launch.kernel->code.data(); pc != stop; ++pc) {
    const Instruction& ins = code[pc];
    if (must_wait(warp, ins, lanes)) break;
    const Mask active = passing_guard(warp, ins, lanes);
    warp.counters.warp_instructions += ins.counted;
    warp.counters.lane_instructions += ins.counted * std::popcount(lanes);
    warp.counters.double_instructions += ins.is_double;
    if (active == 0) continue;
    if (ins.kind == Instruction::kBranch || ins.kind == Instruction::kExit) {
      if (ins.kind == Instruction::kExit) {
        warp.alive &= ~active;
      } else {
        park(warp, ins.target, active);
      }
      park(warp, pc + 1, lanes & ~active);
      return;
    }
    ins.run(warp, ins, active);
  }
  park(warp, pc, lanes);
}

/// Runs one shuffle, vote or __syncwarp for lanes in several groups, each with its own operands.
void run_across_groups(Warp& warp, Instruction joint, Mask members) {
  const std::vector<Instruction>& code = warp.launch.kernel->code;
  joint.dst = {0, 1};
  std::iota(joint.src.begin(), joint.src.end(), 2);
  Warp gathered{warp.launch, warp.counters, warp.shared, std::vector<Lanes>(2 + joint.src.size())};
  for (const Warp::Group group : warp.groups) {
    for_lanes(group.lanes & members, [&](int lane) {
      for (size_t i = 0; i < joint.src.size(); ++i) {
        gathered[joint.src[i]][lane] = warp[code[group.pc].src[i]][lane];
      }
    });
  }
  joint.run(gathered, joint, members);
  for (const Warp::Group group : std::exchange(warp.groups, {})) {
    const std::vector<Register>& results = code[group.pc].dst;
    for_lanes(group.lanes & members, [&](int lane) {
      for (Register i = 0; i < results.size(); ++i) warp[results[i]][lane] = gathered[i][lane];
    });
    park(warp, group.pc, group.lanes & ~members);
    park(warp, group.pc + 1, group.lanes & members);
  }
}

/// Lanes may synchronize from different instructions with one opcode and mask, as in the two arms
/// of an if. Returns whether any did.
bool release_split_sync(Warp& warp) {
  std::map<std::pair<std::string_view, Mask>, Mask> arrived;
  for (const auto [pc, lanes] : warp.groups) {
    const Instruction& ins = warp.launch.kernel->code[pc];
    if (ins.kind != Instruction::kWarpSync) continue;
    for (Mask rest = passing_guard(warp, ins, lanes); rest != 0; rest &= rest - 1) {
      const int lane = first_lane(rest);
      const Mask members = member_mask(warp, ins, lane) & warp.alive;
      Mask& present = arrived[{ins.opcode, members}];
      present |= 1U << lane;
      if (present != members) continue;
      run_across_groups(warp, ins, members);
      return true;
    }
  }
  return false;
}

/// Returns whether the warp moved.
bool take_turn(Warp& warp) {
  const std::vector<Instruction>& code = warp.launch.kernel->code;
  for (int runs = 0; runs < kRunsPerTurn; ++runs) {
    const auto ready = std::ranges::find_if(warp.groups, [&](Warp::Group group) {
      return !must_wait(warp, code[group.pc], group.lanes);
    });
    if (ready != warp.groups.end()) {
      run_group(warp, ready);
    } else if (!release_split_sync(warp)) {
      return runs > 0;
    }
  }
  return true;
}

/// The result of __syncthreads_count, __syncthreads_and or __syncthreads_or.
uint64_t reduce_votes(const Opcode& op, uint64_t votes, uint64_t threads) {
  if (op.has("popc")) return votes;
  return op.has("and") ? votes == threads : votes > 0;
}

/// No warp can move, so all live threads must be at one barrier. Returns false if none is left.
bool release_barrier(std::vector<Warp>& warps) {
  const Instruction* barrier = nullptr;
  uint64_t threads = 0;
  uint64_t votes = 0;
  for (Warp& warp : warps) {
    for (const auto [pc, lanes] : warp.groups) {
      const Instruction& ins = warp.launch.kernel->code[pc];
      if (ins.kind != Instruction::kBlockSync) {
        warp.fault(ins, first_lane(lanes), "lanes in the mask never arrive");
      }
      if (barrier != nullptr && barrier != &ins && ins.opcode.starts_with("bar.")) {
        warp.fault(ins, first_lane(lanes), "threads wait at different barriers");
      }
      barrier = &ins;
      threads += std::popcount(lanes);
      if (ins.dst.empty()) continue;
      for_lanes(lanes, [&](int lane) { votes += warp[ins.src.back()][lane] & 1; });
    }
  }
  if (barrier == nullptr) return false;
  if (!barrier->dst.empty()) {
    const uint64_t result = reduce_votes(Opcode(barrier->opcode), votes, threads);
    for (Warp& warp : warps) warp[barrier->dst[0]].fill(result);
  }
  for (Warp& warp : warps) {
    for (Warp::Group& group : warp.groups) ++group.pc;
  }
  return true;
}

/// Sets the registers that are the same in every block.
void set_up_warp(Warp& warp, unsigned index) {
  const Launch& launch = warp.launch;
  warp.registers.resize(launch.kernel->register_count);
  for (const auto& [literal, value] : launch.kernel->literals) warp[literal].fill(value);
  warp[kWarpId].fill(index);
  warp[kDynamicSharedSize].fill(launch.dynamic_shared_bytes);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    unsigned rest = kWarpSize * index + lane;
    for (unsigned axis = 0; axis < 3; ++axis) {
      warp[kTid + axis][lane] = rest % launch.block[axis];
      warp[kNtid + axis][lane] = launch.block[axis];
      warp[kNctaid + axis][lane] = launch.grid[axis];
      rest /= launch.block[axis];
    }
    const Mask own = 1U << lane;
    const Mask below = own - 1;
    warp[kLaneId][lane] = lane;
    warp[kLanesEq][lane] = own;
    warp[kLanesLt][lane] = below;
    warp[kLanesLe][lane] = below | own;
    warp[kLanesGt][lane] = ~(below | own);
    warp[kLanesGe][lane] = ~below;
  }
}

void start_warp(Warp& warp, uint64_t block, unsigned lane_count) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    warp[kCtaid + axis].fill(block % warp.launch.grid[axis]);
    block /= warp.launch.grid[axis];
  }
  warp.local.assign(kWarpSize * warp.launch.kernel->local_bytes, kPoison);
  warp.alive = ~0U >> (kWarpSize - lane_count);
  warp.groups = {{0, warp.alive}};
}

void run_block(std::vector<Warp>& warps) {
  for (bool moved = true; moved;) {
    moved = false;
    for (Warp& warp : warps) moved |= take_turn(warp);
    moved = moved || release_barrier(warps);
  }
}

}  // namespace

Counters execute(Launch& launch) {
  // The caller may flush to zero, or round another way.
  std::fenv_t callers_mode;
  std::fegetenv(&callers_mode);
  std::fesetenv(FE_DFL_ENV);

  const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
  const uint64_t blocks = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  Counters counters{.threads = blocks * threads};
  std::vector<char> shared;
  std::vector<Warp> warps((threads + kWarpSize - 1) / kWarpSize, Warp{launch, counters, shared});
  for (unsigned i = 0; i < warps.size(); ++i) set_up_warp(warps[i], i);
  for (uint64_t block = 0; block < blocks; ++block) {
    shared.assign(launch.kernel->shared_bytes + launch.dynamic_shared_bytes, kPoison);
    for (unsigned i = 0; i < warps.size(); ++i) {
      start_warp(warps[i], block, std::min<unsigned>(kWarpSize, threads - kWarpSize * i));
    }
    run_block(warps);
  }
  std::fesetenv(&callers_mode);
  return counters;
}

}  // namespace salvo::emulator
