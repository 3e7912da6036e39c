// Loads, stores, atomics, and conversions between address spaces.
#include <algorithm>

#include "tests/emulator/instructions/decode.h"
#include "tests/emulator/instructions/lanewise.h"
#include "tests/emulator/machine/memory.h"

namespace salvo::emulator {
namespace {

constexpr u64 kSectorBytes = 32;

/// 0 where addresses are already generic.
u64 window_of(const Opcode& op) {
  if (op.has("shared")) return kSharedWindow;
  return op.has("local") ? kLocalWindow : 0;
}

bool is_in_window(u64 address, u64 window) { return address - window < kSlotSize; }

/// Calls `visit` with each lane's checked bytes, and counts the sectors that the warp touches.
template <class Visit>
Handler for_each_address(u64 window, size_t size, Visit visit) {
  return [=](Warp& warp, const Instruction& ins, Mask lanes) {
    u64 sectors[kWarpSize];
    u64* end = sectors;
    u64 address = 0;
    for_lanes(lanes, [&](int lane) {
      address = warp[ins.src[0]][lane] + ins.offset;
      if (window != 0) address = window + from_bits<u32>(address);
      visit(warp, ins, lane, warp.access(ins, lane, address, size));
      if (address >= kSharedWindow && address < kFirstAllocation) return;
      const u64 sector = address / kSectorBytes;
      if (end == sectors || (end[-1] != sector && std::find(sectors, end, sector) == end)) {
        *end++ = sector;
      }
    });
    warp.counters.global_sectors += end - sectors;
    warp.counters.local_accesses += is_in_window(address, kLocalWindow);
    warp.counters.shared_accesses += is_in_window(address, kSharedWindow);
  };
}

Handler load(const Opcode& op, size_t size, size_t count) {
  const bool is_signed = is_signed_type(op.types[0]);
  return for_each_address(
      window_of(op), size * count, [=](Warp& warp, const Instruction& ins, int lane, char* bytes) {
        for (size_t i = 0; i < count; ++i) {
          warp[ins.dst[i]][lane] = extend(read_bits(bytes + i * size, size), size, is_signed);
        }
      });
}

Handler store(const Opcode& op, size_t size, size_t count) {
  return for_each_address(window_of(op), size * count,
                          [=](Warp& warp, const Instruction& ins, int lane, char* bytes) {
                            for (size_t i = 0; i < count; ++i) {
                              std::memcpy(bytes + i * size, &warp[ins.src[i + 1]][lane], size);
                            }
                          });
}

template <class T>
u64 add_floats(u64 old, u64 b, u64 /*c*/) {
  return to_bits(from_bits<T>(old) + from_bits<T>(b));
}

/// The new value, from the old one and two operands. Empty for an unknown operation.
std::function<u64(u64, u64, u64)> atomic_update(const Opcode& op) {
  const std::string& type = op.types[0];
  if (op.has("add") && type == "f32") return add_floats<float>;
  if (op.has("add") && type == "f64") return add_floats<double>;
  if (is_float_type(type)) return nullptr;
  const auto less = [size = size_of_type(type), is_signed = is_signed_type(type)](u64 a, u64 b) {
    const auto as_signed = [size](u64 bits) {
      return from_bits<int64_t>(extend(bits, size, true));
    };
    return is_signed ? as_signed(a) < as_signed(b) : a < b;
  };
  if (op.has("add")) return [](u64 old, u64 b, u64) { return old + b; };
  if (op.has("and")) return [](u64 old, u64 b, u64) { return old & b; };
  if (op.has("or")) return [](u64 old, u64 b, u64) { return old | b; };
  if (op.has("xor")) return [](u64 old, u64 b, u64) { return old ^ b; };
  if (op.has("exch")) return [](u64, u64 b, u64) { return b; };
  if (op.has("cas")) return [](u64 old, u64 b, u64 c) { return old == b ? c : old; };
  if (op.has("inc")) return [](u64 old, u64 b, u64) { return old >= b ? 0 : old + 1; };
  if (op.has("dec")) return [](u64 old, u64 b, u64) { return old == 0 || old > b ? b : old - 1; };
  if (op.has("min")) return [less](u64 old, u64 b, u64) { return less(b, old) ? b : old; };
  if (op.has("max")) return [less](u64 old, u64 b, u64) { return less(old, b) ? b : old; };
  return nullptr;
}

Handler atomic(const Opcode& op, size_t size) {
  const auto update = atomic_update(op);
  if (!update) return nullptr;
  return for_each_address(window_of(op), size,
                          [=](Warp& warp, const Instruction& ins, int lane, char* bytes) {
                            const u64 old = read_bits(bytes, size);
                            const u64 operand = extend(warp[ins.src[1]][lane], size, false);
                            const u64 value = update(old, operand, warp[ins.src.back()][lane]);
                            std::memcpy(bytes, &value, size);
                            if (!ins.dst.empty()) warp[ins.dst[0]][lane] = old;
                          });
}

bool decode_space_test(const Opcode& op, Instruction& ins) {
  if (op.has("const")) return false;
  const u64 window = op.has("param") ? kParameterWindow : window_of(op);
  return lanewise<bool, u64>(ins, [window](u64 address) {
    if (window != 0) return is_in_window(address, window);
    return address < kSharedWindow || address >= kParameterWindow;
  });
}

bool decode_space_conversion(const Opcode& op, Instruction& ins) {
  const u64 window = window_of(op);
  ins.counted = window != 0;  // The others cost a GPU nothing.
  // Both ways keep the window, as a variable's address has it: a loop may compare the two.
  return lanewise<u64, u64>(
      ins, [=](u64 address) { return window != 0 ? window + from_bits<u32>(address) : address; });
}

size_t vector_length(const Opcode& op) {
  if (op.has("v4")) return 4;
  return op.has("v2") ? 2 : 1;
}

}  // namespace

bool decode_memory(const Opcode& op, Instruction& ins) {
  if (op.name == "isspacep") return decode_space_test(op, ins);
  if (op.types.empty()) return false;
  if (op.name == "cvta") return decode_space_conversion(op, ins);
  const size_t size = size_of_type(op.types[0]);
  const size_t count = vector_length(op);
  if ((op.name == "ld" || op.name == "ldu") && ins.dst.size() == count) {
    ins.run = load(op, size, count);
  } else if (op.name == "st" && ins.src.size() == count + 1) {
    ins.run = store(op, size, count);
  } else if (op.name == "atom" || op.name == "red") {
    ins.run = atomic(op, size);
    if (is_float_type(op.types[0])) note_inexact(ins, "its sum depends on the order of threads");
  }
  return ins.run != nullptr;
}

}  // namespace salvo::emulator
