#include "tests/emulator/ptx/tokens.h"

#include <algorithm>
#include <bit>

#include "tests/emulator/machine/opcode.h"
#include "tests/emulator/output.h"

namespace salvo::emulator {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter == '%' ||
         letter == '.';
}

/// The length of the comment or the space at the start of `text`; 0 if a token is there.
size_t blank_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return text.find("*/") + 2;
  return std::isspace(text[0]) != 0 ? 1 : 0;
}

size_t token_length(std::string_view text) {
  if (text[0] == '"') return text.find('"', 1) + 1;
  if (!is_in_word(text[0])) return 1;
  size_t length = 1;
  while (length < text.size()) {
    const bool is_scope = text.substr(length).starts_with("::");
    if (!is_scope && !is_in_word(text[length])) break;
    length += is_scope ? 2 : 1;
  }
  return length;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  uint32_t line = 1;
  while (!text.empty()) {
    const size_t blank = blank_length(text);
    const std::string_view piece = text.substr(0, blank != 0 ? blank : token_length(text));
    if (piece.empty()) fatal("the PTX ends in a string");
    if (blank == 0) tokens.push_back({piece, line});
    line += static_cast<uint32_t>(std::ranges::count(piece, '\n'));
    text.remove_prefix(piece.size());
  }
  tokens.resize(tokens.size() + 2, {"", line + 1});
  return tokens;
}

bool Cursor::is_at_number() const { return peek().find_first_of("-0123456789") == 0; }

std::string_view Cursor::next() {
  if (peek().empty()) fatal("the PTX ends unexpectedly");
  return at_++->text;
}

bool Cursor::take(std::string_view text) {
  if (peek() != text) return false;
  ++at_;
  return true;
}

void Cursor::skip_past(std::string_view text) {
  while (!take(text)) next();
}

void Cursor::skip_line() {
  for (const uint32_t line = at_->line; at_->line == line;) next();
}

void Cursor::skip_braces() {
  skip_past("{");
  for (int depth = 1; depth > 0;) {
    const std::string_view token = next();
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
}

uint64_t Cursor::literal(bool is_single) {
  if (take("-")) return -literal();
  if (!is_at_number()) {
    fatal("expected a number on PTX line " + std::to_string(at_->line) + ": " +
          std::string(peek()));
  }
  const std::string word(next());
  const bool is_hex_float = word.size() > 2 && word[0] == '0' && word.find_first_of("fFdD") == 1;
  if (is_hex_float) return std::stoull(word.substr(2), nullptr, 16);
  if (word.find('.') == std::string::npos) return std::stoull(word, nullptr, 0);
  return is_single ? std::bit_cast<uint32_t>(std::stof(word))
                   : std::bit_cast<uint64_t>(std::stod(word));
}

Declaration Cursor::declaration() {
  Declaration declared{.place = at_};
  declared.space = next();
  size_t count = 1;
  bool is_pointer = false;  // Then .align describes what it points to.
  while (peek().starts_with('.')) {
    const std::string_view word = next();
    is_pointer = is_pointer || word.starts_with(".ptr");
    if (word.ends_with(".align")) {
      const size_t alignment = literal();
      if (!is_pointer) declared.alignment = alignment;
    } else if (word == ".attribute") {
      skip_past(")");
    } else if (word == ".v2" || word == ".v4") {
      count = word == ".v2" ? 2 : 4;
    } else if (const size_t size = size_of_type(word.substr(1))) {
      declared.element_size = size;
    }
  }
  declared.name = next();
  declared.alignment = std::max(declared.alignment, declared.element_size * count);
  while (take("[")) {
    count *= peek() == "]" ? 0 : literal();
    skip_past("]");
  }
  declared.size = declared.element_size * count;
  return declared;
}

}  // namespace salvo::emulator
