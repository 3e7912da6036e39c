// Runs a conformance scene on a backend, and compares or hashes every byte that comes back.
#pragma once

#include "host/conformance/conformance_scene.h"
#include "host/pipeline/results_version.h"

namespace salvo {

/// What `results_digest` gives for kResultsVersion. A change to one is a change to both.
inline constexpr ConformanceSize kPinnedSize{.shots = 2000, .rays = 2000};
inline constexpr uint64_t kPinnedDigest = 17455534289701277304U;

/// A conformance scene as a job, with room for its results. The conformance scene must outlive it.
class ConformanceRun {
 public:
  explicit ConformanceRun(const ConformanceScene& conformance, Detail detail = Detail::kHits);
  ConformanceRun(const ConformanceRun&) = delete;
  ConformanceRun& operator=(const ConformanceRun&) = delete;

  /// Run it with `job().run(backend)`, or take its slices into a batch with others.
  [[nodiscard]] Job& job() { return job_; }
  [[nodiscard]] const Job& job() const { return job_; }

  /// FNV-1a over all results.
  [[nodiscard]] uint64_t digest() const;

  /// Says where the results of two runs of one conformance scene first differ, if they do.
  [[nodiscard]] std::optional<std::string> first_difference(const ConformanceRun& other) const;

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

/// Of every variant of the conformance scene in the arena.
[[nodiscard]] uint64_t results_digest(Backend& backend, const ConformanceSize& size);

/// Throws BackendError unless a small conformance scene gives the digest that it gives everywhere
/// else.
void check_backend(Backend& backend);

}  // namespace salvo
