// Runs a mix on a backend, and compares or hashes every byte that comes back.
#pragma once

#include "host/conformance/conformance_scene.h"
#include "host/pipeline/results_version.h"

namespace salvo {


/// What `results_digest` gives for kResultsVersion. A change to one is a change to both.
inline constexpr MixSize kPinnedSize{.shots = 2000, .rays = 2000};
inline constexpr uint64_t kPinnedDigest = 11805652544033605012U;

/// A mix as a job, with room for its results. The mix must outlive it.
class MixRun {
 public:
  explicit MixRun(const Mix& mix, Detail detail = Detail::kHits);
  MixRun(const MixRun&) = delete;
  MixRun& operator=(const MixRun&) = delete;

  /// Run it with `job().run(backend)`, or take its slices into a batch with others.
  [[nodiscard]] Job& job() { return job_; }
  [[nodiscard]] const Job& job() const { return job_; }

  /// FNV-1a over all results.
  [[nodiscard]] uint64_t digest() const;

  /// Says where the results of two runs of one mix first differ, if they do.
  [[nodiscard]] std::optional<std::string> first_difference(const MixRun& other) const;

 private:
  struct Record {
    const char* kind;
    size_t index;
    std::span<const std::byte> bytes;
  };

  [[nodiscard]] std::vector<Record> records() const;

  Job job_;
  std::vector<float> distances_;
  std::vector<uint32_t> entities_;
  std::vector<uint32_t> parts_;
  std::vector<uint32_t> triangles_;
  std::vector<float> normals_;
};

/// Of every variant of the mix in the arena.
[[nodiscard]] uint64_t results_digest(Backend& backend, const MixSize& size);

/// Throws BackendError unless a small mix gives the digest that it gives everywhere else.
void check_backend(Backend& backend);

}  // namespace salvo
