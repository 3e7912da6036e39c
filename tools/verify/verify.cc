#include "tools/verify/verify.h"

#include <fmt/format.h>

#include "host/backends/cpu/cpu_backend.h"
#include "host/backends/cuda/cuda_backend.h"
#include "host/backends/reference/reference_backend.h"
#include "service/engine/engine.h"
#include "tools/text/progress.h"
#include "tools/verify/describe.h"
#include "tools/verify/difference.h"

namespace salvo {
namespace {

constexpr uint32_t kMostShotsPerScene = 10000;

template <class MakeBackend>
Candidate candidate_for(const std::string& name, MakeBackend make) {
  try {
    return {name, std::make_unique<Engine>(make()), ""};
  } catch (const BackendError& error) {
    return {name, nullptr, error.what()};
  }
}

struct ConformanceAnswers {
  v1::FireResponse fire;
  v1::CastResponse cast;
  v1::SightResponse sight;
  v1::EstimateResponse estimate;
  v1::FireResponse resumed;
};

ConformanceAnswers ask_all(Endpoint& endpoint, const ConformanceRequests& requests) {
  ConformanceAnswers all{endpoint.fire(requests.fire), endpoint.cast(requests.cast),
                         endpoint.sight(requests.sight), endpoint.estimate(requests.estimate)};
  if (requests.fire.has_until()) all.resumed = endpoint.fire(resuming(requests.fire, all.fire));
  return all;
}

std::optional<std::string> compare_answers(const ConformanceAnswers& got,
                                           const ConformanceAnswers& expected,
                                           const v1::FireRequest& request, uint32_t shots_before) {
  for (int i = 0; i < std::min(got.fire.results_size(), expected.fire.results_size()); ++i) {
    if (const auto difference = first_difference(got.fire.results(i), expected.fire.results(i))) {
      return fmt::format("shot {} ({}): {}", shots_before + i, request.shots(i).weapon(),
                         *difference);
    }
  }
  if (const auto difference = first_difference(got.fire, expected.fire))
    return "Fire: " + *difference;
  if (const auto difference = first_difference(got.resumed, expected.resumed))
    return "Resumed flights: " + *difference;
  if (const auto difference = first_difference(got.cast, expected.cast))
    return "Cast: " + *difference;
  if (const auto difference = first_difference(got.sight, expected.sight))
    return "Sight: " + *difference;
  if (const auto difference = first_difference(got.estimate, expected.estimate))
    return "Estimate: " + *difference;
  return std::nullopt;
}

}  // namespace

std::vector<Candidate> local_candidates() {
  std::vector<Candidate> all;
  for (const InstructionSet set : {InstructionSet::kScalar, InstructionSet::kNeon,
                                   InstructionSet::kAvx2, InstructionSet::kAvx512}) {
    all.push_back(candidate_for(fmt::format("cpu {}", name_of(set)),
                                [&] { return make_cpu_backend({set}); }));
  }
  all.push_back(candidate_for("cuda", make_cuda_backend));
  return all;
}

bool verify(const SharedMesh& level, uint32_t shots, const std::vector<Candidate>& candidates,
            std::ostream& out) {
  Engine reference(std::make_unique<ReferenceBackend>());
  const v1::PutMeshRequest upload = upload_of(level->data());
  (void)reference.put_mesh(upload);
  for (const Candidate& candidate : candidates) {
    if (candidate.endpoint) (void)candidate.endpoint->put_mesh(upload);
  }

  const uint32_t per_scene = std::min((shots - 1) / kConformanceVariants + 1, kMostShotsPerScene);
  std::vector<std::optional<std::string>> differences(candidates.size());
  size_t rays = 0;
  size_t hits = 0;
  size_t flights = 0;
  std::optional<Progress> progress("verifying");
  for (uint32_t done = 0, seed = 0; done < shots; done += per_scene, ++seed) {
    progress->show(static_cast<double>(done) / shots);
    const uint32_t count = std::min(per_scene, shots - done);
    const ConformanceRequests requests =
        describe(make_conformance_scene(level, seed, {.shots = count, .rays = count}));
    const ConformanceAnswers expected = ask_all(reference, requests);
    for (const v1::ShotResult& result : expected.fire.results()) {
      rays += result.ray_distances_size();
      hits += result.hits_size();
    }
    flights += expected.fire.flights_size();
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (!candidates[i].endpoint || differences[i]) continue;
      differences[i] = compare_answers(ask_all(*candidates[i].endpoint, requests), expected,
                                       requests.fire, done);
    }
  }
  progress.reset();

  out << fmt::format(
      "{:<12} {} shots with {} rays and {} hits, {} flights, {} raw rays, sight and estimates\n",
      "reference", shots, rays, hits, flights, shots);
  for (size_t i = 0; i < candidates.size(); ++i) {
    std::string verdict = differences[i] ? "DIFFERS at " + *differences[i] : "same bytes";
    if (!candidates[i].endpoint) verdict = "not run: " + candidates[i].why_not;
    out << fmt::format("{:<12} {}\n", candidates[i].name, verdict);
  }
  return std::ranges::none_of(differences,
                              [](const auto& difference) { return difference.has_value(); });
}

}  // namespace salvo
