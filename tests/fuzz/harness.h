// What all fuzz targets share.
#pragma once

#include <filesystem>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "service/engine/limits.h"

namespace salvo::fuzz {

using Random = std::minstd_rand;
using Seeds = std::vector<std::string>;

struct Target {
  const char* name;
  void (*run)(const std::string& input);
  /// A change that knows the input's structure. libFuzzer's own make the rest.
  void (*mutate)(std::string& input, Random& random);
  Seeds (*seeds)();
};

extern const Target kCallsTarget;
extern const Target kFlightTarget;
extern const Target kCheckpointTarget;
extern const Target kRecordingTarget;
extern const Target kMeshTarget;
extern const Target kGltfTarget;
extern const Target kCharacterTarget;
extern const Target kObjTarget;
extern const Target kCsvTarget;
extern const Target kJsonTarget;

/// Stops the run with a finding.
[[noreturn]] void report(const std::string& problem);
inline void require(bool holds, const char* promise) {
  if (!holds) report(promise);
}

/// So low that no input is slow.
[[nodiscard]] Limits small_limits();

/// This process's own. It is removed at exit.
[[nodiscard]] const std::filesystem::path& scratch_folder();
std::filesystem::path write_scratch(const std::filesystem::path& name, const std::string& bytes);

/// The files in a folder of the project that have this extension.
[[nodiscard]] Seeds files_of(const char* folder, const char* extension);

/// While it lives, no file outside the scratch folder can be read, since a level may name any path;
/// and memory runs out early, since a few bytes of one may rightly ask for gigabytes.
class Confinement {
 public:
  Confinement();
  ~Confinement();
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
};

/// One of libFuzzer's mutations.
void mutate_bytes(std::string& bytes);

template <class Items>
[[nodiscard]] auto& pick(Items& items, Random& random) {
  return items[random() % std::size(items)];
}

}  // namespace salvo::fuzz
