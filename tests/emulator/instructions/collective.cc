// What lanes and warps do together. The scheduler gathers the lanes first.
#include "tests/emulator/instructions/decode.h"
#include "tests/emulator/instructions/lanewise.h"

namespace salvo::emulator {
namespace {

Handler shuffle(const Opcode& op) {
  return [up = op.has("up"), down = op.has("down"), butterfly = op.has("bfly")](
             Warp& warp, const Instruction& ins, Mask lanes) {
    constexpr u64 kUndefined = 0xa5a5a5a5;  // What comes from a lane that takes no part.
    const Lanes values = warp[ins.src[0]];
    for_lanes(lanes, [&](int lane) {
      const int step = from_bits<int>(warp[ins.src[1]][lane]) & 31;
      const int limits = from_bits<int>(warp[ins.src[2]][lane]);
      const int segment = limits >> 8 & 31;
      const int bound = (lane & segment) | (limits & 31 & ~segment);
      int from = (lane & segment) | (step & ~segment);
      if (up) from = lane - step;
      if (down) from = lane + step;
      if (butterfly) from = lane ^ step;
      const bool in_range = up ? from >= bound : from <= bound;
      if (!in_range) from = lane;
      warp[ins.dst[0]][lane] = has_lane(lanes, from) ? values[from] : kUndefined;
      if (ins.dst.size() > 1) warp[ins.dst[1]][lane] = in_range;
    });
  };
}

Handler vote(const Opcode& op) {
  return [ballot = op.has("ballot"), any = op.has("any"), uniform = op.has("uni")](
             Warp& warp, const Instruction& ins, Mask lanes) {
    Mask all_ayes = 0;
    for_lanes(lanes,
              [&](int lane) { all_ayes |= static_cast<Mask>(warp[ins.src[0]][lane] & 1) << lane; });
    for_lanes(lanes, [&](int lane) {
      const Mask members = lanes & from_bits<Mask>(warp[ins.src[1]][lane]);
      const Mask ayes = all_ayes & members;
      const bool carried = any ? ayes != 0 : ayes == members || (uniform && ayes == 0);
      warp[ins.dst[0]][lane] = ballot ? ayes : carried;
    });
  };
}

Handler match(const Opcode& op) {
  return [size = size_of_type(op.types[0]), all = op.has("all")](Warp& warp, const Instruction& ins,
                                                                 Mask lanes) {
    const Lanes values = warp[ins.src[0]];
    for_lanes(lanes, [&](int lane) {
      const Mask members = lanes & from_bits<Mask>(warp[ins.src[1]][lane]);
      Mask equal = 0;
      for_lanes(members, [&](int other) {
        if (extend(values[other] ^ values[lane], size, false) == 0) equal |= 1U << other;
      });
      warp[ins.dst[0]][lane] = all && equal != members ? 0 : equal;
      if (ins.dst.size() > 1) warp[ins.dst[1]][lane] = equal == members;
    });
  };
}

void do_nothing(Warp& /*warp*/, const Instruction& /*ins*/, Mask /*lanes*/) {}

void trap(Warp& warp, const Instruction& ins, Mask lanes) {
  warp.fault(ins, first_lane(lanes), "trap");
}

void active_mask(Warp& warp, const Instruction& ins, Mask lanes) {
  for_lanes(lanes, [&](int lane) { warp[ins.dst[0]][lane] = lanes; });
}

bool decode_barrier(const Opcode& op, Instruction& ins) {
  const bool has_thread_count = ins.src.size() != (op.has("red") ? 2U : 1U);
  const bool is_guarded_block_sync = ins.guard != kNoRegister && !op.has("warp");
  if (op.has("arrive") || has_thread_count || is_guarded_block_sync) return false;
  ins.kind = op.has("warp") ? Instruction::kWarpSync : Instruction::kBlockSync;
  ins.run = do_nothing;
  return true;
}

}  // namespace

bool decode_collective(const Opcode& op, Instruction& ins) {
  const std::string& name = op.name;
  if (name == "bar" || name == "barrier") return decode_barrier(op, ins);
  if (name == "membar" || name == "fence" || name == "nanosleep" || name.starts_with("prefetch")) {
    ins.run = do_nothing;
  } else if (name == "trap" || name == "brkpt") {
    ins.run = trap;
  } else if (name == "activemask") {
    ins.run = active_mask;
  } else if (op.has("sync")) {
    if (name == "shfl") ins.run = shuffle(op);
    if (name == "vote") ins.run = vote(op);
    if (name == "match") ins.run = match(op);
    if (ins.run) ins.kind = Instruction::kWarpSync;
  }
  return ins.run != nullptr;
}

}  // namespace salvo::emulator
