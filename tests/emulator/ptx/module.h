// The functions and variables in the PTX of one .cu file.
#pragma once

#include "tests/emulator/machine/kernel.h"
#include "tests/emulator/ptx/tokens.h"

namespace salvo::emulator {

struct Function {
  std::vector<Declaration> results, parameters;
  const Token* body = nullptr;
  unsigned max_threads = kMaxBlockThreads;
};

class Module {
 public:
  explicit Module(std::string ptx);
  Module(const Module&) = delete;  // Its tokens point into its text.
  Module& operator=(const Module&) = delete;

  /// Null if there is none.
  [[nodiscard]] const Function* find_function(std::string_view name) const;
  [[nodiscard]] const Declaration* find_variable(std::string_view name) const;

  /// Reads a variable with its initial value, and gives it memory if it is .global or .const.
  [[nodiscard]] Declaration read_variable(Cursor& in) const;

 private:
  void read_function(Cursor& in);
  [[nodiscard]] uint64_t initial_value(Cursor& in) const;

  std::string ptx_;
  std::vector<Token> tokens_;
  std::map<std::string_view, Function> functions_;
  std::map<std::string_view, Declaration> variables_;
};

/// What stands for a function in a pointer.
[[nodiscard]] inline uint64_t function_address(std::string_view name) {
  return std::hash<std::string_view>()(name) >> 16;
}

}  // namespace salvo::emulator
