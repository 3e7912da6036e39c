// The helper of `salvo convert`. It prints a level as OBJ, or with exit status 1 what is wrong.
#include <sys/resource.h>

#include <iostream>
#include <map>

#include "host/formats/level_file.h"
#include "host/formats/obj_writer.h"
#include "host/formats/point.h"
#include "tools/import/assimp_scene.h"
#include "tools/import/cut_short.h"

namespace salvo {
namespace {

/// Some damaged files make Assimp loop or allocate without end.
void limit_resources(uint64_t file_bytes) {
  const auto lower = [](auto resource, rlim_t most) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) return;
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    setrlimit(resource, &limit);
  };
  lower(RLIMIT_CORE, 0);
  lower(RLIMIT_CPU, 10 + 2 * (file_bytes >> 20U));
#if !defined(SALVO_SANITIZED)  // A sanitizer reserves terabytes.
  lower(RLIMIT_AS, (uint64_t{4} << 30U) + 200 * file_bytes);
#endif
}

/// Assimp gives each corner a vertex of its own, and its own welding also moves near ones.
void weld_equal_vertices(MeshData& mesh) {
  std::map<Point, uint32_t> first_at;
  for (uint32_t& index : mesh.indices)
    index = first_at.try_emplace(to_point(mesh.positions[index]), index).first->second;
}

/// Returns its size.
size_t check_whole(const std::string& file) {
  const std::string bytes = read_bytes(file);
  if (bytes.empty()) throw FileError(file, "the file is empty");
  if (is_cut_short(bytes)) throw FileError(file, "the file is cut short, or its counts are wrong");
  return bytes.size();
}

void print_level(const std::string& file, const Selection& selection) {
  limit_resources(check_whole(file));
  LevelScene scene = import_scene(file);
  weld_equal_vertices(scene.mesh);
  const auto warn = [](const std::string& warning) {
    std::cerr << "salvo: warning: " << warning << '\n';
  };
  std::cout << obj_text(make_level(std::move(scene), file, selection, warn), file);
}

}  // namespace
}  // namespace salvo

int main(int count, char** arguments) {
  if (count < 2) {
    std::cerr << "salvo-import is a part of salvo convert; run that\n";
    return 2;
  }
  try {
    salvo::Selection selection;
    for (const std::string_view flag : std::span(arguments + 2, arguments + count)) {
      const std::string_view value = flag.substr(flag.find('=') + 1);
      if (flag == "--collision") selection.collision = true;
      if (flag.starts_with("--include=")) selection.include.emplace_back(value);
      if (flag.starts_with("--exclude=")) selection.exclude.emplace_back(value);
    }
    salvo::print_level(arguments[1], selection);
    return std::cout.flush() ? 0 : 2;
  } catch (const salvo::FileError& error) {
    std::cout << error.what();
  } catch (const std::exception& error) {
    std::cout << arguments[1] << ": cannot be imported: " << error.what();
  }
  return 1;
}
