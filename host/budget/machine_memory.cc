#include "host/budget/machine_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace salvo {
namespace {

/// The least number in the files of this name, from a cgroup up to where cgroups are mounted.
size_t least_limit(const std::filesystem::path& mount, std::filesystem::path group,
                   const char* name) {
  size_t least = SIZE_MAX;
  for (;; group = group.parent_path()) {
    size_t bytes = 0;
    if (std::ifstream(mount / group / name) >> bytes) least = std::min(least, bytes);
    if (group.empty()) return least;
  }
}

size_t cgroup_limit(const std::filesystem::path& root) {
  const std::filesystem::path mount = root / "sys/fs/cgroup";
  size_t least = SIZE_MAX;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    const std::filesystem::path below = std::filesystem::path(group).relative_path();
    if (controllers.empty()) least = std::min(least, least_limit(mount, below, "memory.max"));
    if (controllers == "memory")
      least = std::min(least, least_limit(mount / "memory", below, "memory.limit_in_bytes"));
  }
  return least;
}

}  // namespace

size_t available_memory_bytes(const std::filesystem::path& root) {
  size_t least = std::min<size_t>(cgroup_limit(root), sysconf(_SC_PHYS_PAGES) * getpagesize());
  for (const auto resource : {RLIMIT_DATA, RLIMIT_AS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) least = std::min<size_t>(least, limit.rlim_cur);
  }
  return least;
}

size_t default_memory_bytes() {
  static const size_t bytes = available_memory_bytes() / 4 * 3;
  return bytes;
}

size_t resident_bytes() {
  size_t all_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace salvo
