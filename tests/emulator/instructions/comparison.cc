#include "tests/emulator/instructions/comparison.h"

namespace salvo::emulator {
namespace {

/// 0 if the opcode names no comparison.
int accepted_orders(const Opcode& op) {
  static constexpr std::pair<std::string_view, int> kOrdered[] = {
      {"lt", kLess},          {"eq", kEqual},           {"gt", kGreater},
      {"le", kLess | kEqual}, {"ne", kLess | kGreater}, {"ge", kGreater | kEqual},
      {"lo", kLess},          {"hi", kGreater},         {"num", kLess | kEqual | kGreater},
      {"ls", kLess | kEqual}, {"hs", kGreater | kEqual}};
  for (const auto& [name, orders] : kOrdered) {
    if (op.has(name)) return orders;
    if (op.has(std::string(name) + "u")) return orders | kUnordered;
  }
  return op.has("nan") ? kUnordered : 0;
}

/// How a result is combined with the third operand. Bit 2 * result + third has the answer.
int truth_table(const Opcode& op) {
  if (op.has("and")) return 0b1000;
  return op.has("or") ? 0b1110 : 0b0110;
}

u64 true_value(const Opcode& op) {
  if (op.name == "setp") return 1;
  return op.types[0] == "f32" ? to_bits(1.0F) : ~u64{0};
}

}  // namespace

bool decode_comparison(const Opcode& op, Instruction& decoded, Order (*order)(u64, u64)) {
  const int accepted = accepted_orders(op);
  if (accepted == 0) return false;
  decoded.run = [=, table = truth_table(op), truth = true_value(op)](
                    Warp& warp, const Instruction& ins, Mask lanes) {
    const Lanes& a = warp[ins.src[0]];
    const Lanes& b = warp[ins.src[1]];
    for_lanes(lanes, [&](int lane) {
      const bool result = (order(a[lane], b[lane]) & accepted) != 0;
      const bool third = ins.src.size() > 2 && from_bits<bool>(warp[ins.src[2]][lane]);
      warp[ins.dst[0]][lane] = truth * (table >> (2 * result + third) & 1);
      if (ins.dst.size() > 1) warp[ins.dst[1]][lane] = table >> (2 * !result + third) & 1;
    });
  };
  return true;
}

}  // namespace salvo::emulator
