#include "bench/levels/workloads.h"

#if defined(SALVO_LEVEL_FILES)
#include "host/formats/level_file.h"
#include "host/formats/number_table.h"
#endif

namespace salvo::bench {

#if defined(SALVO_LEVEL_FILES)

namespace {

std::vector<Vec3> read_eyes(const std::filesystem::path& path) {
  const std::vector<float> numbers = read_number_table(path, {"x", "y", "z"});
  std::vector<Vec3> eyes;
  for (size_t at = 0; at < numbers.size(); at += 3) {
    eyes.push_back({numbers[at], numbers[at + 1], numbers[at + 2]});
  }
  if (eyes.empty()) throw std::runtime_error(path.string() + ": has no eye points");
  return eyes;
}

}  // namespace

Level load_level(const std::filesystem::path& path) {
  return {path.stem().string(), std::make_shared<Mesh>(read_level(path)),
          read_eyes(std::filesystem::path(path).replace_extension(".eyes.csv"))};
}

#else

Level load_level(const std::filesystem::path& path) {
  throw std::runtime_error(path.string() +
                           ": this build reads no level files (SALVO_SERVICE is off)");
}

#endif

}  // namespace salvo::bench
