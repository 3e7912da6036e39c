#include "tests/emulator/ptx/compile.h"

#include <cxxabi.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <set>

#include "tests/emulator/instructions/decode.h"
#include "tests/emulator/machine/memory.h"
#include "tests/emulator/output.h"
#include "tests/emulator/ptx/reconvergence.h"

namespace salvo::emulator {
namespace {

std::optional<Register> special_register(std::string_view name) {
  static constexpr std::pair<std::string_view, Register> kNames[] = {
      {"%tid.x", kTid},
      {"%tid.y", kTid + 1},
      {"%tid.z", kTid + 2},
      {"%ntid.x", kNtid},
      {"%ntid.y", kNtid + 1},
      {"%ntid.z", kNtid + 2},
      {"%ctaid.x", kCtaid},
      {"%ctaid.y", kCtaid + 1},
      {"%ctaid.z", kCtaid + 2},
      {"%nctaid.x", kNctaid},
      {"%nctaid.y", kNctaid + 1},
      {"%nctaid.z", kNctaid + 2},
      {"%laneid", kLaneId},
      {"%warpid", kWarpId},
      {"%lanemask_eq", kLanesEq},
      {"%lanemask_lt", kLanesLt},
      {"%lanemask_le", kLanesLe},
      {"%lanemask_gt", kLanesGt},
      {"%lanemask_ge", kLanesGe},
      {"_", kSink},
      {"%dynamic_smem_size", kDynamicSharedSize}};
  for (const auto& [known, index] : kNames) {
    if (known == name) return index;
  }
  return std::nullopt;
}

std::string demangle(const std::string& name) {
  char* text = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  std::string readable = text != nullptr ? text : name;
  std::free(text);
  return readable;
}

size_t round_up(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

/// Makes room at the top of a frame, and returns its offset.
size_t reserve(size_t& top, const Declaration& variable) {
  const size_t offset = round_up(top, variable.alignment);
  top = offset + variable.size;
  return offset;
}

struct Scope {
  Scope* parent = nullptr;
  std::map<std::string, Register, std::less<>> names;
  std::map<std::string_view, uint32_t> labels;
  std::map<std::string_view, std::vector<std::string_view>> jump_tables;
};

/// The nearest enclosing scope's entry in one of its tables, or null.
template <class Table>
Table::mapped_type* look_up(Scope* scope, Table Scope::* table, std::string_view name) {
  for (; scope != nullptr; scope = scope->parent) {
    const auto found = (scope->*table).find(name);
    if (found != (scope->*table).end()) return &found->second;
  }
  return nullptr;
}

class Compiler {
 public:
  explicit Compiler(const Module& module) : module_(module) {}

  [[nodiscard]] Kernel compile_entry(const std::string& name) && {
    kernel_.name = demangle(name);
    const Function* entry = module_.find_function(name);
    if (entry == nullptr) fatal("no PTX for " + kernel_.name);
    Scope& frame = scopes_.emplace_back();
    for (const Declaration& parameter : entry->parameters) {
      const size_t offset = reserve(kernel_.parameter_bytes, parameter);
      kernel_.parameters.push_back({offset, parameter.size});
      frame.names[std::string(parameter.name)] = literal(kParameterWindow + offset);
    }
    function_body(*entry, frame);
    kernel_.code.push_back({.kind = Instruction::kExit});
    for (const auto& [index, scope, label] : jumps_) {
      kernel_.code[index].target = require(scope, &Scope::labels, label);
    }
    kernel_.code = order_for_reconvergence(kernel_.code);
    kernel_.max_threads = entry->max_threads;
    kernel_.shared_bytes = round_up(kernel_.shared_bytes, 16);
    kernel_.literals[kDynamicSharedStart] = kernel_.shared_bytes;
    return std::move(kernel_);
  }

 private:
  /// A branch whose label may come later.
  struct Jump {
    size_t index;
    Scope* scope;
    std::string_view label;
  };

  struct CallOperands {
    std::vector<Register> results, arguments;
  };

  [[noreturn]] void refuse(const std::string& what) const {
    fatal(what + " (PTX line " + std::to_string(line_) + ") in " + kernel_.name);
  }

  template <class Table>
  const Table::mapped_type& require(Scope* scope, Table Scope::* table,
                                    std::string_view name) const {
    const auto* found = look_up(scope, table, name);
    if (found == nullptr) refuse("unknown name " + std::string(name));
    return *found;
  }

  [[nodiscard]] uint32_t next_index() const { return static_cast<uint32_t>(kernel_.code.size()); }

  Register literal(uint64_t value) {
    const auto [found, is_new] = literals_.try_emplace(value, kernel_.register_count);
    if (is_new) kernel_.literals[kernel_.register_count++] = value;
    return found->second;
  }

  Register address_of(const Declaration& variable) {
    if (variable.space != ".shared") return literal(variable.address);
    if (variable.size == 0) return kDynamicSharedStart;
    const auto [found, is_new] = shared_offsets_.try_emplace(variable.place);
    if (is_new) found->second = reserve(kernel_.shared_bytes, variable);
    return literal(found->second);
  }

  void emit(Instruction ins) {
    const Opcode op(ins.opcode);
    const bool only_moves = op.name == "ld" || op.name == "st" || op.name == "mov";
    ins.line = line_;
    ins.is_double = !only_moves && std::ranges::count(op.types, "f64") > 0;
    if (!decode_memory(op, ins) && !decode_collective(op, ins) && !decode_floating(op, ins) &&
        !decode_integer(op, ins)) {
      refuse("unsupported instruction " + ins.opcode);
    }
    kernel_.code.push_back(std::move(ins));
  }

  /// Adds an instruction that the PTX only implies, and returns its result.
  Register emit_implied(const char* opcode, std::vector<Register> src) {
    const Register result = kernel_.register_count++;
    emit({.counted = false, .dst = {result}, .src = std::move(src), .opcode = opcode});
    return result;
  }

  void emit_jump(Instruction ins, Scope& scope, std::string_view label) {
    ins.kind = Instruction::kBranch;
    ins.line = line_;
    jumps_.push_back({kernel_.code.size(), &scope, label});
    kernel_.code.push_back(std::move(ins));
  }

  Register operand(Cursor& in, Scope& scope, bool is_single = false) {
    if (in.take("!")) return emit_implied("not.pred", {operand(in, scope)});
    if (in.is_at_number()) return literal(in.literal(is_single));
    const std::string_view name = in.next();
    if (Register* declared = look_up(&scope, &Scope::names, name)) {
      if (*declared == kNoRegister) *declared = kernel_.register_count++;
      return *declared;
    }
    if (const auto special = special_register(name)) return *special;
    if (const Declaration* variable = module_.find_variable(name)) return address_of(*variable);
    if (name == "WARP_SZ") return literal(kWarpSize);
    if (module_.find_function(name) == nullptr) refuse("unsupported operand " + std::string(name));
    address_taken_.insert(name);
    return literal(function_address(name));
  }

  /// A register is numbered on first use, because many that are declared have none.
  static void declare_registers(Cursor& in, Scope& scope) {
    while (in.peek().starts_with('.')) in.next();
    do {
      const std::string name(in.next());
      scope.names[name] = kNoRegister;
      if (in.take("<")) {
        const uint64_t count = in.literal();
        for (uint64_t i = 0; i < count; ++i) scope.names[name + std::to_string(i)] = kNoRegister;
        in.skip_past(">");
      }
    } while (in.next() == ",");
  }

  void declare_variable(Cursor& in, Scope& scope) {
    Declaration variable = module_.read_variable(in);
    if (variable.space == ".local" || variable.space == ".param") {
      variable.address = kLocalWindow + reserve(local_top_, variable);
      kernel_.local_bytes = std::max(kernel_.local_bytes, local_top_);
    }
    scope.names[std::string(variable.name)] = address_of(variable);
  }

  void declare_label(Cursor& in, Scope& scope) const {
    const std::string_view label = in.next();
    scope.labels[label] = next_index();
    in.skip_past(":");
    if (!in.take(".branchtargets")) return;
    do {
      scope.jump_tables[label].push_back(in.next());
    } while (in.next() == ",");
  }

  std::vector<Register> operand_list(Cursor& in, Scope& scope) {
    std::vector<Register> list;
    if (in.take("(")) {
      for (; !in.take(")"); in.take(",")) list.push_back(operand(in, scope));
    }
    in.take(",");
    return list;
  }

  void inline_call(std::string_view name, const CallOperands& operands, Instruction ins) {
    if (!inlining_.insert(name).second) refuse("unsupported recursion");
    const Function& callee = *module_.find_function(name);
    Scope& frame = scopes_.emplace_back();
    const auto bind = [&](const std::vector<Declaration>& names, const std::vector<Register>& to) {
      for (size_t i = 0; i < to.size(); ++i) frame.names[std::string(names.at(i).name)] = to[i];
    };
    bind(callee.results, operands.results);
    bind(callee.parameters, operands.arguments);
    if (ins.guard != kNoRegister) {
      ins.guard_negated = !ins.guard_negated;
      emit_jump(std::move(ins), frame, "return");
    }
    function_body(callee, frame);
    inlining_.erase(name);
  }

  /// Tries each function whose address the kernel has taken. Returns the predicate of the lanes
  /// that match none.
  Register inline_candidates(Register pointer, const CallOperands& operands) {
    Register unmatched = literal(1);
    const std::set<std::string_view> candidates = address_taken_;  // Inlining may add to it.
    for (const std::string_view name : candidates) {
      const Function& candidate = *module_.find_function(name);
      if (candidate.results.size() != operands.results.size() ||
          candidate.parameters.size() != operands.arguments.size() || inlining_.contains(name)) {
        continue;
      }
      const Register matches =
          emit_implied("setp.eq.u64", {pointer, literal(function_address(name))});
      unmatched = emit_implied("xor.pred", {unmatched, matches});
      inline_call(name, operands, {.guard = matches});
    }
    return unmatched;
  }

  void call(Cursor& in, Scope& scope, Instruction ins) {
    CallOperands operands{.results = operand_list(in, scope)};
    const std::string_view name = in.peek();
    std::optional<Register> pointer;
    if (name.starts_with('%')) {
      pointer = operand(in, scope);
    } else {
      in.next();
    }
    in.take(",");
    operands.arguments = operand_list(in, scope);
    if (module_.find_function(name) != nullptr) {
      inline_call(name, operands, std::move(ins));
      return;
    }
    ins.line = line_;
    if (pointer && ins.guard == kNoRegister) ins.guard = inline_candidates(*pointer, operands);
    ins.src = operands.arguments;
    ins.run = library_function(name);
    if (!ins.run) refuse("unsupported call of " + std::string(name));
    kernel_.code.push_back(std::move(ins));
  }

  /// Becomes a chain of branches, which counts as one.
  void indexed_branch(Cursor& in, Scope& scope) {
    const Register index = operand(in, scope);
    in.take(",");
    const auto& labels = require(&scope, &Scope::jump_tables, in.next());
    for (size_t i = 0; i < labels.size(); ++i) {
      const bool is_last = i + 1 == labels.size();
      const Register guard =
          is_last ? kNoRegister : emit_implied("setp.eq.u32", {index, literal(i)});
      emit_jump({.guard = guard, .counted = i == 0}, scope, labels[i]);
    }
  }

  void read_operands(Cursor& in, Scope& scope, const Opcode& op, Instruction& ins) {
    const bool is_plain_barrier = op.name.starts_with("bar") && !op.has("red");
    const bool is_single = !op.types.empty() && op.types.back() == "f32";
    std::vector<Register>* list = in.peek() == "[" || is_plain_barrier ? &ins.src : &ins.dst;
    while (in.peek() != ";") {
      const bool is_address = in.take("[");
      const bool is_vector = in.take("{");
      do {
        list->push_back(operand(in, scope, is_single));
      } while (in.take("|") || (is_vector && in.take(",")));
      if (in.take("+") || in.peek() == "-") {
        const uint64_t offset = in.literal();
        if (is_address) {
          ins.offset = offset;
        } else {
          list->back() = emit_implied("add.u64", {list->back(), literal(offset)});
        }
      }
      in.take(is_address ? "]" : "}");
      in.take(",");
      list = &ins.src;
    }
  }

  void instruction(Cursor& in, Scope& scope) {
    Instruction ins;
    if (in.take("@")) {
      ins.guard_negated = in.take("!");
      ins.guard = operand(in, scope);
    }
    ins.opcode = in.next();
    const Opcode op(ins.opcode);
    if (op.name == "call") {
      call(in, scope, std::move(ins));
    } else if (op.name == "bra" || op.name == "ret") {
      emit_jump(std::move(ins), scope, op.name == "ret" ? "return" : in.next());
    } else if (op.name == "exit") {
      ins.kind = Instruction::kExit;
      kernel_.code.push_back(std::move(ins));
    } else if (op.name == "brx" && ins.guard == kNoRegister) {
      indexed_branch(in, scope);
    } else {
      read_operands(in, scope, op, ins);
      emit(std::move(ins));
    }
    in.skip_past(";");
  }

  void statement(Cursor& in, Scope& scope) {
    const std::string_view word = in.peek();
    line_ = in.position()->line;
    if (word == "{") {
      block(in, scope);
    } else if (word == ";" || word == ".pragma" || word == ".callprototype") {
      in.skip_past(";");
    } else if (word == ".loc") {
      in.skip_line();
    } else if (word.starts_with(".reg")) {
      declare_registers(in, scope);
    } else if (word.starts_with('.')) {
      declare_variable(in, scope);
    } else if (in.peek(1) == ":") {
      declare_label(in, scope);
    } else {
      instruction(in, scope);
    }
  }

  void block(Cursor& in, Scope& parent) {
    Scope& scope = scopes_.emplace_back(Scope{&parent});
    const size_t outer_top = local_top_;
    in.skip_past("{");
    while (!in.take("}")) statement(in, scope);
    local_top_ = outer_top;
  }

  void function_body(const Function& function, Scope& frame) {
    Cursor in(function.body);
    block(in, frame);
    frame.labels["return"] = next_index();
  }

  const Module& module_;
  Kernel kernel_;
  std::deque<Scope> scopes_;
  std::vector<Jump> jumps_;
  std::map<uint64_t, Register> literals_;
  std::map<const Token*, size_t> shared_offsets_;
  std::set<std::string_view> address_taken_, inlining_;
  size_t local_top_ = 0;
  uint32_t line_ = 0;
};

}  // namespace

Kernel compile(const Module& module, const std::string& mangled_name) {
  return Compiler(module).compile_entry(mangled_name);
}

}  // namespace salvo::emulator
