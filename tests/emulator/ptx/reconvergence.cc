#include "tests/emulator/ptx/reconvergence.h"

#include <algorithm>
#include <set>

namespace salvo::emulator {
namespace {

bool ends_basic_block(const Instruction& ins) {
  return ins.kind == Instruction::kBranch || ins.kind == Instruction::kExit;
}

/// A basic block is named by the old index of its first instruction.
using BlockSet = std::set<uint32_t>;
using BlockList = std::vector<uint32_t>;

BlockSet find_basic_blocks(const std::vector<Instruction>& code) {
  BlockSet starts = {0};
  for (uint32_t i = 0; i + 1 < code.size(); ++i) {
    if (code[i].kind == Instruction::kBranch) starts.insert(code[i].target);
    if (ends_basic_block(code[i])) starts.insert(i + 1);
  }
  return starts;
}

class Layout {
 public:
  explicit Layout(const std::vector<Instruction>& code) : old_(code) {}

  [[nodiscard]] std::vector<Instruction> make() && {
    const BlockSet starts = find_basic_blocks(old_);
    for (const uint32_t start : starts) {
      const auto next = starts.upper_bound(start);
      add_block(start, next != starts.end() ? *next : static_cast<uint32_t>(old_.size()));
    }
    place(starts, {0});
    for (uint32_t i = 0; i < code_.size(); ++i) {
      if (code_[i].kind != Instruction::kBranch) continue;
      const BasicBlock& to = blocks_[code_[i].target];
      const bool continues_loop = to.position <= i && i < to.latch;
      code_[i].target = continues_loop ? to.latch : to.position;
    }
    return std::move(code_);
  }

 private:
  struct BasicBlock {
    uint32_t end = 0;
    uint32_t position = 0;  ///< In the new code.
    uint32_t latch = 0;     ///< Where the jump back is, if it heads a loop.
    bool falls_through = false;
    BlockList successors;
  };

  void add_block(uint32_t start, uint32_t end) {
    const Instruction& last = old_[end - 1];
    BasicBlock& block = blocks_[start];
    block.end = end;
    block.falls_through = last.guard != kNoRegister || !ends_basic_block(last);
    if (last.kind == Instruction::kBranch) block.successors.push_back(last.target);
    if (block.falls_through) block.successors.push_back(end);
  }

  void add_jump(uint32_t target) {
    code_.push_back({.kind = Instruction::kBranch, .counted = false, .target = target});
  }

  /// Tarjan's strongly connected components, last first. Each one's entry is its last member.
  std::vector<BlockList> components(const BlockSet& among, const BlockList& roots) {
    std::vector<BlockList> found;
    BlockList stack;
    std::map<uint32_t, size_t> depths;
    const auto visit = [&](const auto& self, uint32_t block) -> size_t {
      if (!among.contains(block)) return SIZE_MAX;
      const size_t depth = stack.size();
      if (!depths.try_emplace(block, depth).second) return depths[block];
      stack.push_back(block);
      size_t lowest = depth;
      for (const uint32_t next : blocks_[block].successors) {
        lowest = std::min(lowest, self(self, next));
      }
      if (lowest < depth) return lowest;
      for (found.emplace_back(); stack.size() > depth; stack.pop_back()) {
        found.back().push_back(stack.back());
        depths[stack.back()] = SIZE_MAX;
      }
      return SIZE_MAX;
    };
    for (const uint32_t root : roots) visit(visit, root);
    return found;
  }

  void place(const BlockSet& among, const BlockList& roots) {
    std::vector<BlockList> parts = components(among, roots);
    std::ranges::reverse(parts);
    for (const BlockList& part : parts) {
      const uint32_t head = part.back();
      BasicBlock& block = blocks_[head];
      block.position = static_cast<uint32_t>(code_.size());
      code_.insert(code_.end(), old_.begin() + head, old_.begin() + block.end);
      if (block.falls_through) add_jump(block.end);
      const bool is_loop = part.size() > 1 || std::ranges::count(block.successors, head) > 0;
      if (!is_loop) continue;
      place({part.begin(), part.end() - 1}, block.successors);
      block.latch = static_cast<uint32_t>(code_.size());
      add_jump(head);
    }
  }

  const std::vector<Instruction>& old_;
  std::vector<Instruction> code_;
  std::map<uint32_t, BasicBlock> blocks_;
};

}  // namespace

std::vector<Instruction> order_for_reconvergence(const std::vector<Instruction>& code) {
  return Layout(code).make();
}

}  // namespace salvo::emulator
