// Gives the Python benchmarks the levels and eye points that the others use.
#include <cstdio>

#include "bench/levels/level.h"
#include "host/conformance/arena.h"

namespace salvo::bench {
namespace {

constexpr const char* kLevelUsage =
    "usage: salvo_bench_level arena       print the built-in arena as OBJ\n"
    "       salvo_bench_level eyes LEVEL  print a level's eye points as CSV\n";

void print_obj(const MeshData& mesh) {
  for (const Vec3 p : mesh.positions) std::printf("v %.9g %.9g %.9g\n", p.x, p.y, p.z);
  for (uint32_t triangle = 0; triangle < mesh.indices.size() / 3; ++triangle) {
    const uint32_t* corners = &mesh.indices[3 * triangle];
    std::printf("usemtl %s\nf %u %u %u\n", std::string(material_name(mesh, triangle)).c_str(),
                corners[0] + 1, corners[1] + 1, corners[2] + 1);
  }
}

void print_eyes(const Level& level) {
  std::puts("x,y,z");
  for (const Vec3 eye : level.eyes) std::printf("%.9g,%.9g,%.9g\n", eye.x, eye.y, eye.z);
}

}  // namespace
}  // namespace salvo::bench

int main(int argc, char** argv) {
  using namespace salvo::bench;
  try {
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "arena" && argc == 2) {
      print_obj(salvo::make_arena());
    } else if (command == "eyes" && argc == 3) {
      print_eyes(load_level(argv[2]));
    } else {
      std::fputs(kLevelUsage, stderr);
      return 2;
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
