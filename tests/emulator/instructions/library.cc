// printf and assert in device code.
#include <cstdio>

#include "tests/emulator/instructions/decode.h"
#include "tests/emulator/instructions/lanewise.h"

namespace salvo::emulator {
namespace {

/// One lane's view of a call.
struct Caller {
  Warp& warp;
  const Instruction& ins;
  int lane;

  [[nodiscard]] u64 read(u64 address, size_t size) const {
    return read_bits(warp.access(ins, lane, address, size), size);
  }

  [[nodiscard]] u64 argument(size_t index, size_t size = 8) const {
    return read(warp[ins.src[index]][lane], size);
  }

  [[nodiscard]] std::string text_at(u64 address) const {
    std::string text;
    while (const char letter = from_bits<char>(read(address++, 1))) text += letter;
    return text;
  }
};

/// Prints the next argument, which is aligned to its size, and returns the address after it.
u64 print_value(const Caller& caller, const std::string& conversion, u64 address) {
  const size_t size = conversion.find_first_of("lzpeEfgGaAs") == std::string::npos ? 4 : 8;
  address = (address + size - 1) / size * size;
  const u64 value = caller.read(address, size);
  if (conversion.back() == 's') {
    std::printf(conversion.c_str(), caller.text_at(value).c_str());
  } else if (std::strchr("eEfgGaA", conversion.back()) != nullptr) {
    std::printf(conversion.c_str(), from_bits<double>(value));
  } else {
    std::printf(conversion.c_str(), value);
  }
  return address + size;
}

void print_formatted(const Caller& caller) {
  const std::string format = caller.text_at(caller.argument(0));
  u64 next_value = caller.argument(1);
  for (size_t at = 0; at < format.size();) {
    if (format[at] != '%' || format[at + 1] == '%') {
      std::putchar(format[at]);
      at += format[at] == '%' ? 2 : 1;
      continue;
    }
    const size_t last = format.find_first_of("cdiouxXpeEfgGaAs", at);
    const std::string conversion = format.substr(at, last - at + 1);
    next_value = print_value(caller, conversion, next_value);
    at += conversion.size();
  }
}

void device_printf(Warp& warp, const Instruction& ins, Mask lanes) {
  for_lanes(lanes, [&](int lane) { print_formatted({warp, ins, lane}); });
}

void fail_assertion(Warp& warp, const Instruction& ins, Mask lanes) {
  const Caller caller{warp, ins, first_lane(lanes)};
  warp.fault(ins, caller.lane,
             caller.text_at(caller.argument(1)) + ":" + std::to_string(caller.argument(2, 4)) +
                 ": assertion failed: " + caller.text_at(caller.argument(0)));
}

void call_unknown_pointer(Warp& warp, const Instruction& ins, Mask lanes) {
  warp.fault(ins, first_lane(lanes), "unsupported call through a pointer");
}

}  // namespace

Handler library_function(std::string_view name) {
  if (name == "vprintf") return device_printf;
  if (name == "__assertfail") return fail_assertion;
  if (name.starts_with('%')) return call_unknown_pointer;
  return nullptr;
}

}  // namespace salvo::emulator
