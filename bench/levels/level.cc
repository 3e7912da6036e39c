#include "bench/levels/level.h"

#include "bench/levels/valley.h"
#include "host/conformance/arena.h"

#if defined(SALVO_LEVEL_FILES)
#include "host/formats/level_file.h"
#include "host/formats/number_table.h"
#endif

namespace salvo::bench {
namespace {

constexpr size_t kEyeCount = 256;

std::vector<Vec3> find_eyes(const Mesh& level) {
  SeededRandom random(1);
  std::vector<Vec3> eyes(kEyeCount);
  for (Vec3& eye : eyes) eye = find_standing_place(level, random) + Vec3{0, kPlayerEyeHeight, 0};
  return eyes;
}

}  // namespace

Level make_arena_level() {
  const auto mesh = std::make_shared<const Mesh>(make_arena());
  return {"arena", mesh, find_eyes(*mesh)};
}

Level make_valley_level() {
  SeededRandom random(1);
  std::vector<Vec3> eyes(kEyeCount);
  for (Vec3& eye : eyes) {
    eye = random.within(kValleyHalfSize - 8);
    eye.y = valley_height(eye.x, eye.z) + kPlayerEyeHeight;
  }
  return {"valley", std::make_shared<const Mesh>(make_valley()), eyes};
}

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
  const auto mesh = std::make_shared<const Mesh>(read_level(path));
  const auto listed = std::filesystem::path(path).replace_extension(".eyes.csv");
  return {path.stem().string(), mesh,
          std::filesystem::exists(listed) ? read_eyes(listed) : find_eyes(*mesh)};
}

#else

Level load_level(const std::filesystem::path& path) {
  throw std::runtime_error(path.string() +
                           ": this build reads no level files (SALVO_SERVICE is off)");
}

#endif

}  // namespace salvo::bench
