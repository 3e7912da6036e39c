#include "tests/fuzz/harness.h"

#include <fstream>
#include <iostream>
#include <set>

#include "host/formats/text_file.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace salvo::fuzz {
namespace {

constexpr size_t kMostConfinedBytes = size_t{4} << 20U;
thread_local bool is_confined = false;

}  // namespace

void report(const std::string& problem) {
  std::cerr << "broken promise: " << problem << '\n';
  std::abort();
}

Limits small_limits() {
  Limits limits;
  limits.nested_messages = 4096;
  limits.shots = 32;
  limits.rays = 256;
  limits.hits = 2048;
  limits.sight_pairs = 64;
  limits.snapshots = 6;
  limits.entities = 24;
  limits.history_poses = 256;
  limits.parts = 24;
  limits.names = 32;
  limits.triangles = 512;
  limits.mesh_store_bytes = size_t{1} << 20U;
  limits.trials = 16;
  limits.work = size_t{1} << 15U;
  return limits;
}

const std::filesystem::path& scratch_folder() {
  static const struct Folder {
    std::filesystem::path path;
    Folder() {
      std::string pattern = std::filesystem::temp_directory_path() / "salvo-fuzz-XXXXXX";
      require(mkdtemp(pattern.data()) != nullptr, "a scratch folder can be made");
      path = pattern;
    }
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  } folder;
  return folder.path;
}

std::filesystem::path write_scratch(const std::filesystem::path& name, const std::string& bytes) {
  std::filesystem::path path = scratch_folder() / name;
  // Some file systems flush a file that is written over, but not a new one.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

Seeds files_of(const char* folder, const char* extension) {
  const std::filesystem::directory_iterator listing(std::filesystem::path(SALVO_SOURCE_DIR) /
                                                    folder);
  Seeds seeds;
  for (const auto& path : std::set<std::filesystem::path>(begin(listing), end(listing))) {
    if (path.extension() == extension) seeds.push_back(read_bytes(path));
  }
  return seeds;
}

Confinement::Confinement() { is_confined = true; }
Confinement::~Confinement() { is_confined = false; }

void mutate_bytes(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

}  // namespace salvo::fuzz

extern "C" std::FILE* __real_fopen(const char* path, const char* mode);

extern "C" std::FILE* __wrap_fopen(const char* path, const char* mode) {
  using namespace salvo::fuzz;
  if (is_confined && std::filesystem::path(path).parent_path() != scratch_folder()) {
    errno = EACCES;
    return nullptr;
  }
  return __real_fopen(path, mode);
}

void* operator new(size_t bytes) {
  using namespace salvo::fuzz;
  void* memory = is_confined && bytes > kMostConfinedBytes ? nullptr : std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void* operator new(size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  return std::malloc(bytes);
}

void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
