// PTX as a list of tokens.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace salvo::emulator {

struct Token {
  std::string_view text;
  uint32_t line;
};

/// The list ends with two empty tokens, so that a cursor may always look one ahead.
[[nodiscard]] std::vector<Token> tokenize(std::string_view text);

/// A variable or a parameter.
struct Declaration {
  std::string_view space, name;
  size_t element_size = 0;
  size_t size = 0;
  size_t alignment = 1;
  const Token* place = nullptr;
  uint64_t address = 0;  ///< For .global and .const.
};

class Cursor {
 public:
  explicit Cursor(const Token* at) : at_(at) {}

  [[nodiscard]] const Token* position() const { return at_; }
  [[nodiscard]] std::string_view peek(int ahead = 0) const { return at_[ahead].text; }
  [[nodiscard]] bool is_at_number() const;

  std::string_view next();
  /// Moves on if the next token is `text`.
  bool take(std::string_view text);
  void skip_past(std::string_view text);
  void skip_line();
  void skip_braces();

  /// A number's bits. One with a decimal point is a double, unless `is_single`.
  uint64_t literal(bool is_single = false);
  Declaration declaration();

 private:
  const Token* at_;
};

}  // namespace salvo::emulator
