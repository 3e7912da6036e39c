// usage: salvo_fuzz --target=NAME [libFuzzer's arguments]
//        salvo_fuzz --write-seeds=FOLDER      makes a folder there for each target
#include <google/protobuf/stubs/logging.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "tests/fuzz/harness.h"

namespace salvo::fuzz {
namespace {

const Target* const kTargets[] = {
    &kCallsTarget, &kFlightTarget,    &kCheckpointTarget, &kRecordingTarget, &kMeshTarget,
    &kGltfTarget,  &kCharacterTarget, &kObjTarget,        &kCsvTarget,       &kJsonTarget};
const Target* chosen_target = nullptr;

void write_seeds(const std::filesystem::path& folder) {
  for (const Target* target : kTargets) {
    std::filesystem::create_directories(folder / target->name);
    int count = 0;
    for (const std::string& seed : target->seeds())
      std::ofstream(folder / target->name / std::to_string(++count), std::ios::binary) << seed;
  }
}

}  // namespace
}  // namespace salvo::fuzz

// libFuzzer leaves the arguments that start with two dashes to us.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  using namespace salvo::fuzz;
  google::protobuf::SetLogHandler(nullptr);  // It logs each string that is not UTF-8.
  for (const std::string argument : std::span(*arguments, *count)) {
    if (argument.starts_with("--write-seeds=")) {
      write_seeds(argument.substr(argument.find('=') + 1));
      std::exit(0);
    }
    for (const Target* target : kTargets) {
      if (argument == std::string("--target=") + target->name) chosen_target = target;
    }
  }
  if (chosen_target != nullptr) return 0;
  std::cerr << "Give one of:";
  for (const Target* target : kTargets) std::cerr << " --target=" << target->name;
  std::cerr << '\n';
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  salvo::fuzz::chosen_target->run({data, data + size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  using namespace salvo::fuzz;
  Random random(seed);
  std::string input(data, data + size);
  if (random() % 8 == 0) {
    mutate_bytes(input);
  } else {
    chosen_target->mutate(input, random);
  }
  size = std::min(input.size(), max_size);
  std::memcpy(data, input.data(), size);
  return size;
}
