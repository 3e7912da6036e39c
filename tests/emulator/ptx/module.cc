#include "tests/emulator/ptx/module.h"

#include <algorithm>
#include <cstring>

#include "tests/emulator/machine/memory.h"

namespace salvo::emulator {
namespace {

std::vector<Declaration> read_parameters(Cursor& in) {
  std::vector<Declaration> list;
  if (!in.take("(")) return list;
  while (!in.take(")")) {
    list.push_back(in.declaration());
    in.take(",");
  }
  return list;
}

}  // namespace

Module::Module(std::string ptx) : ptx_(std::move(ptx)), tokens_(tokenize(ptx_)) {
  for (Cursor in(tokens_.data()); !in.peek().empty();) {
    const std::string_view word = in.peek();
    if (word == ".entry" || word == ".func") {
      read_function(in);
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      const Declaration variable = read_variable(in);
      variables_[variable.name] = variable;
    } else if (word == ".section") {
      in.skip_braces();
    } else {
      in.next();
    }
  }
}

const Function* Module::find_function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() ? &found->second : nullptr;
}

const Declaration* Module::find_variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() ? &found->second : nullptr;
}

/// A number, an address, or one byte of an address, as in 0xff00(generic(table)+4).
uint64_t Module::initial_value(Cursor& in) const {
  uint64_t value = 0;
  if (in.peek(1) == "(") {
    const uint64_t mask = in.take("generic") ? ~uint64_t{0} : in.literal();
    in.next();
    value = (initial_value(in) & mask) >> std::countr_zero(mask);
    in.skip_past(")");
  } else if (in.is_at_number()) {
    value = in.literal();
  } else {
    const std::string_view name = in.next();
    const Declaration* variable = find_variable(name);
    value = variable != nullptr ? variable->address : function_address(name);
  }
  return in.take("+") ? value + in.literal() : value;
}

Declaration Module::read_variable(Cursor& in) const {
  Declaration variable = in.declaration();
  std::vector<uint64_t> values;
  if (in.take("=")) {
    while (in.peek() != ";") {
      if (!in.take("{") && !in.take("}") && !in.take(",")) values.push_back(initial_value(in));
    }
  }
  in.skip_past(";");
  if (variable.space != ".global" && variable.space != ".const") return variable;

  variable.size = std::max(variable.size, values.size() * variable.element_size);
  variable.address = allocate(variable.size, kAnyDevice);
  char* bytes = find_memory(variable.address, variable.size, kAnyDevice);
  std::fill_n(bytes, variable.size, 0);
  for (const uint64_t& value : values) {
    std::memcpy(bytes, &value, variable.element_size);
    bytes += variable.element_size;
  }
  return variable;
}

void Module::read_function(Cursor& in) {
  in.next();
  Function function;
  function.results = read_parameters(in);
  const std::string_view name = in.next();
  function.parameters = read_parameters(in);
  while (in.peek() != "{") {
    const std::string_view word = in.next();
    if (word == ";") return;  // It has no body here.
    if (word == ".pragma") in.skip_past(";");
    if (word == ".maxntid" || word == ".reqntid") {
      uint64_t threads = in.literal();
      while (in.take(",")) threads *= in.literal();
      function.max_threads = static_cast<unsigned>(threads);
    }
  }
  function.body = in.position();
  in.skip_braces();
  functions_[name] = function;
}

}  // namespace salvo::emulator
