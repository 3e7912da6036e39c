#include "tests/emulator/runtime/symbols.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "tests/emulator/machine/memory.h"
#include "tests/emulator/output.h"
#include "tests/emulator/ptx/compile.h"
#include "tests/emulator/ptx/fatbin.h"
#include "tests/emulator/runtime/device.h"
#include "tests/emulator/settings.h"

namespace salvo::emulator {
namespace {

// Each device has its own variables, and so its own modules and kernels.
struct Binary {
  const void* wrapper;
  std::optional<Module> modules[kMaxDevices];
};

struct Symbol {
  Binary* binary;
  std::string name;
  std::optional<Kernel> kernels[kMaxDevices];
  size_t raised_shared_limit = 0;
};

std::mutex symbols_mutex;
auto& binaries = *new std::deque<Binary>;
auto& symbols = *new std::map<const void*, Symbol>;

void register_symbol(void** handle, const void* stub, const char* name) {
  const std::lock_guard lock(symbols_mutex);
  symbols[stub] = {reinterpret_cast<Binary*>(handle), name};
}

Symbol& symbol_of(const void* stub) {
  const auto found = symbols.find(stub);
  if (found == symbols.end()) fatal("not a kernel or a device variable");
  return found->second;
}

const Module& module_of(const Symbol& symbol) {
  std::optional<Module>& loaded = symbol.binary->modules[current_device()];
  if (loaded) return *loaded;
  std::optional<std::string> ptx = extract_ptx(symbol.binary->wrapper);
  if (!ptx) {
    fatal(
        "the program has no compute_75 PTX: add 75-virtual to its architectures, and do not use "
        "-rdc");
  }
  return loaded.emplace(std::move(*ptx));
}

}  // namespace

const Kernel& kernel_of(const void* stub) {
  const std::lock_guard lock(symbols_mutex);
  Symbol& symbol = symbol_of(stub);
  std::optional<Kernel>& kernel = symbol.kernels[current_device()];
  if (!kernel) kernel = compile(module_of(symbol), symbol.name);
  return *kernel;
}

char* variable_of(const void* stub) {
  const std::lock_guard lock(symbols_mutex);
  const Symbol& symbol = symbol_of(stub);
  const Declaration* variable = module_of(symbol).find_variable(symbol.name);
  if (variable == nullptr) fatal("no PTX for the variable " + symbol.name);
  return to_pointer(variable->address);
}

size_t dynamic_shared_limit(const void* stub) {
  const size_t fixed = std::min<size_t>(kernel_of(stub).shared_bytes, kBlockSharedBytes);
  const std::lock_guard lock(symbols_mutex);
  return std::max(kBlockSharedBytes - fixed, symbol_of(stub).raised_shared_limit);
}

void set_dynamic_shared_limit(const void* stub, size_t bytes) {
  const std::lock_guard lock(symbols_mutex);
  symbol_of(stub).raised_shared_limit = bytes;
}

// What the code that nvcc generates calls when a program starts.
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  const std::lock_guard lock(symbols_mutex);
  Binary& binary = binaries.emplace_back();
  binary.wrapper = wrapper;
  return reinterpret_cast<void**>(&binary);
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }

void __cudaRegisterFunction(void** handle, const char* stub, char* /*device_function*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  register_symbol(handle, stub, name);
}

void __cudaRegisterVar(void** handle, char* stub, char* /*device_address*/, const char* name,
                       int /*is_extern*/, size_t /*size*/, int /*is_constant*/, int /*is_global*/) {
  register_symbol(handle, stub, name);
}

}  // extern "C"
}  // namespace salvo::emulator
