#include "bench/gpu/reports.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "bench/gpu/contenders.h"
#include "bench/gpu/whole_work.h"
#include "host/backends/reference/reference_backend.h"

namespace salvo {
namespace {

double seconds_to_run(Backend& backend, const Batch& batch) {
  return seconds_of([&] { backend.run(batch); });
}

/// A workload's rays in a scene without entities, and room for their results.
class WorkloadCast {
 public:
  WorkloadCast(const bench::Level& level, const bench::Workload& workload)
      : scene_(std::make_shared<const Setup>(SetupSpec{.level = level.mesh})),
        workload_(&workload),
        numbers_(4 * workload.ranges.size()),
        indices_(3 * workload.ranges.size()) {}

  [[nodiscard]] Batch batch(size_t first, size_t count) {
    const size_t all = workload_->ranges.size();
    const CastColumns columns{&workload_->rays[6 * first],
                              &workload_->ranges[first],
                              &numbers_[first],
                              &indices_[first],
                              &indices_[all + first],
                              &indices_[2 * all + first],
                              &numbers_[all + 3 * first]};
    const CastQuery query{scene_.moment_at(scene_.locate({})), {}, 0, 0, workload_->any_hit};
    return {.casts = {{&scene_, query, columns, static_cast<uint32_t>(count)}}};
  }

  [[nodiscard]] Batch batch() { return batch(0, workload_->ranges.size()); }

  void require_same(const WorkloadCast& other, const std::string& kernel) const {
    if (indices_ != other.indices_ ||
        !std::ranges::equal(std::as_bytes(std::span(numbers_)),
                            std::as_bytes(std::span(other.numbers_)))) {
      throw std::runtime_error(kernel + " differs from the reference on " + workload_->name);
    }
  }

 private:
  Scene scene_;
  const bench::Workload* workload_;
  std::vector<float> numbers_;
  std::vector<uint32_t> indices_;
};

/// One workload as the baseline and our kernel cast it.
struct CastPair {
  WorkloadCast baseline, salvo;

  void require_reference_results(const bench::Level& level, const bench::Workload& workload) const {
    WorkloadCast expected(level, workload);
    ReferenceBackend().run(expected.batch());
    baseline.require_same(expected, "the baseline");
    salvo.require_same(expected, "the trace kernel");
  }
};

}  // namespace

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void print_cell(const BenchOptions& options, double value) {
  if (options.prints_times) {
    std::printf(" %.4g |", value);
  } else {
    std::printf(" - |");
  }
}

void require_same_scene(const ConformanceRun& run, const ConformanceRun& expected) {
  if (const auto difference = run.first_difference(expected)) {
    throw std::runtime_error("the GPU and the CPU differ in " + *difference);
  }
}

void report_agreement(const bench::Level& level, uint32_t shots) {
  DeviceBackend gpu(make_cuda_device(), {kBlockForEachArray});
  ReferenceBackend reference;
  for (uint32_t variant = 0; variant < kConformanceVariants; ++variant) {
    const ConformanceScene conformance =
        make_conformance_scene(level.mesh, variant, {.shots = shots, .rays = shots});
    ConformanceRun run(conformance);
    ConformanceRun expected(conformance);
    run.job().run(gpu);
    expected.job().run(reference);
    require_same_scene(run, expected);
  }
  std::printf(
      "%s on %s: %u conformance scenes of %u shots, as many rays and a sight query equal the "
      "reference.\n",
      level.name.c_str(), gpu.device().c_str(), kConformanceVariants, shots);
}

void report_rays(const bench::Level& level, const BenchOptions& options) {
  Contender baseline(make_baseline_launcher(*level.mesh));
  Contender salvo(make_trace_launcher());
  std::printf(
      "\n### %s (%u triangles): millions of rays a second\n\n"
      "| workload | rays | kernel alone | baseline alone | with copies | baseline with copies |\n"
      "|---|---|---|---|---|---|\n",
      level.name.c_str(), level.mesh->view().triangle_count);
  for (const bench::Workload& workload : bench::make_workloads(level, options.rays)) {
    CastPair casts{{level, workload}, {level, workload}};
    std::vector<double> seconds[4];
    for (uint32_t round = 0; round < options.rounds; ++round) {
      seconds[2].push_back(seconds_to_run(salvo.backend(), casts.salvo.batch()));
      seconds[0].push_back(salvo.kernel_seconds());
      seconds[3].push_back(seconds_to_run(baseline.backend(), casts.baseline.batch()));
      seconds[1].push_back(baseline.kernel_seconds());
    }
    casts.require_reference_results(level, workload);
    std::printf("| %s | %zu |", workload.name.c_str(), workload.ranges.size());
    for (const std::vector<double>& column : seconds) {
      print_cell(options, static_cast<double>(workload.ranges.size()) / median_of(column) / 1e6);
    }
    std::printf("\n");
  }
}

void report_shots(const bench::Level& level, const BenchOptions& options) {
  DeviceBackend salvo(make_cuda_device());
  DeviceBackend baseline(make_cuda_device(make_baseline_launcher(*level.mesh)));
  const std::unique_ptr<Backend> cpu = make_host_backend();
  std::printf(
      "\n### %s: shotguns of 20 pellets among 100 players\n\nThe CPU runs the %s backend "
      "(%s).\n\n"
      "| shots | cuda, ms | with the baseline kernel, ms | CPU, ms | cuda, thousand shots a "
      "second |\n"
      "|---|---|---|---|---|\n",
      level.name.c_str(), cpu->name().c_str(), cpu->device().c_str());
  const ConformanceScene all = make_weapon_scene(level, "shotgun", options.shots);
  uint32_t crossover = 0;
  for (uint32_t shots = 1; shots <= options.shots; shots *= 4) {
    ConformanceScene conformance = all;
    conformance.shots.resize(shots);
    Backend* const backends[] = {&salvo, &baseline, cpu.get()};
    ConformanceRun runs[] = {ConformanceRun(conformance, Detail::kDamage),
                             ConformanceRun(conformance, Detail::kDamage),
                             ConformanceRun(conformance, Detail::kDamage)};
    double seconds[3];
    std::printf("| %u |", shots);
    for (size_t n = 0; n < 3; ++n) {
      Batch batch;
      runs[n].job().take_slice(runs[n].job().cost_left(), batch);
      std::vector<double> rounds(options.rounds);
      for (double& round : rounds) round = seconds_to_run(*backends[n], batch);
      seconds[n] = median_of(rounds);
      print_cell(options, seconds[n] * 1e3);
    }
    print_cell(options, shots / seconds[0] / 1e3);
    std::printf("\n");
    require_same_scene(runs[0], runs[2]);
    require_same_scene(runs[1], runs[2]);
    if (seconds[0] >= seconds[2]) {
      crossover = 0;
    } else if (crossover == 0) {
      crossover = shots;
    }
  }
  if (!options.prints_times) return;
  if (crossover == 0) {
    std::printf("\nThe CPU is the faster at the largest of these sizes.\n");
  } else {
    std::printf("\nThe GPU is the faster from %u shots a batch.\n", crossover);
  }
}

void list_counted_launches(const bench::Level& level, uint32_t rays, uint32_t rays_a_launch) {
  DeviceBackend baseline(make_cuda_device(make_baseline_launcher(*level.mesh)));
  DeviceBackend salvo(make_cuda_device());
  for (const bench::Workload& workload : bench::make_workloads(level, rays)) {
    CastPair casts{{level, workload}, {level, workload}};
    for (size_t first = 0; first < workload.ranges.size(); first += rays_a_launch) {
      const size_t count = std::min<size_t>(rays_a_launch, workload.ranges.size() - first);
      baseline.run(casts.baseline.batch(first, count));
      salvo.run(casts.salvo.batch(first, count));
      std::printf("%s %s %zu\n", level.name.c_str(), workload.name.c_str(), count);
    }
    casts.require_reference_results(level, workload);
  }
}

}  // namespace salvo
