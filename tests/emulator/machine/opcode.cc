#include "tests/emulator/machine/opcode.h"

#include <algorithm>

namespace salvo::emulator {

Opcode::Opcode(std::string_view text) : name(text.substr(0, text.find('.'))) {
  for (size_t dot = text.find('.'); dot != std::string_view::npos;) {
    const size_t end = text.find('.', dot + 1);
    const std::string_view word = text.substr(dot + 1, end - dot - 1);
    (size_of_type(word) != 0 ? types : modifiers).emplace_back(word.substr(0, word.find("::")));
    dot = end;
  }
}

bool Opcode::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

size_t size_of_type(std::string_view type) {
  if (type == "pred") return 1;
  if (type.find_first_of("usbf") != 0) return 0;
  const std::string_view bits = type.substr(1);
  if (bits == "8") return 1;
  if (bits == "16") return 2;
  if (bits == "32") return 4;
  return bits == "64" ? 8 : 0;
}

}  // namespace salvo::emulator
