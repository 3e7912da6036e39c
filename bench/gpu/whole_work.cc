#include "bench/gpu/whole_work.h"

#include <future>

#include "bench/gpu/contenders.h"
#include "host/backends/cuda/cuda_backend.h"
#include "host/backends/dispatch/auto_backend.h"
#include "host/backends/dispatch/gpu_pool.h"
#include "host/backends/reference/reference_backend.h"

#if defined(SALVO_CPU_BACKEND)
#include "host/backends/cpu/cpu_backend.h"
#endif

namespace salvo {
namespace {

constexpr uint32_t kConcurrentThreads = 4;

void run_in_slices(Job& job, Backend& backend, size_t slice_cost, bool is_urgent) {
  while (job.cost_left() > 0) {
    Batch batch{.is_urgent = is_urgent};
    job.take_slice(slice_cost, batch);
    if (!batch.empty()) backend.run(batch);
  }
}

void require_right_results(const bench::Level& level, Backend& backend, uint32_t seed,
                           uint32_t shots) {
  const ConformanceScene scene =
      make_conformance_scene(level.mesh, seed, {.shots = shots, .rays = shots});
  ConformanceRun run(scene);
  ConformanceRun expected(scene);
  const bool is_urgent = seed % 2 == 0;
  run_in_slices(run.job(), backend, is_urgent ? 8192 : size_t{1} << 20U, is_urgent);
  ReferenceBackend reference;
  expected.job().run(reference);
  require_same_scene(run, expected);
}

void print_request_row(const std::string& name, const ConformanceScene& scene, Backend& gpu,
                       Backend& cpu, const BenchOptions& options) {
  ConformanceRun expected(scene, Detail::kDamage);
  const double cpu_seconds = seconds_of([&] { expected.job().run(cpu); });
  std::vector<double> rounds(options.rounds);
  for (double& round : rounds) {
    ConformanceRun run(scene, Detail::kDamage);
    round = seconds_of([&] { run.job().run(gpu); });
    require_same_scene(run, expected);
  }
  std::printf("| %s |", name.c_str());
  print_cell(options, median_of(rounds) * 1e3);
  print_cell(options, cpu_seconds * 1e3);
  std::printf("\n");
}

}  // namespace

std::unique_ptr<Backend> make_host_backend() {
#if defined(SALVO_CPU_BACKEND)
  return make_cpu_backend();
#else
  return std::make_unique<ReferenceBackend>();
#endif
}

void report_start(const BenchOptions& options) {
  std::unique_ptr<Backend> gpu;
  const double seconds = seconds_of([&] { check_backend(*(gpu = make_cuda_backend())); });
  std::printf("%s gives the start-up digest", gpu->device().c_str());
  if (!options.prints_times) return void(std::printf(".\n"));
  std::printf(", %.2f s after the first call into CUDA. ", seconds);
  if (results_digest(*gpu, kPinnedSize) != kPinnedDigest)
    throw std::runtime_error("it does not give the committed digest");
  std::printf("It gives the committed digest too, and then %.0f MiB of its memory are in use.\n",
              static_cast<double>(used_device_bytes()) / 0x1p20);
}

void report_serving(const bench::Level& level, uint32_t shots, const BenchOptions& options) {
  const GpuDeadline deadline = std::chrono::seconds(options.prints_times ? 5 : 600);
  std::unique_ptr<Backend> gpu = make_cuda_backend_on(0, deadline);
  std::vector<std::future<void>> threads;
  threads.reserve(kConcurrentThreads);
  for (uint32_t seed = 0; seed < kConcurrentThreads; ++seed) {
    threads.push_back(std::async(std::launch::async,
                                 [&, seed] { require_right_results(level, *gpu, seed, shots); }));
  }
  for (std::future<void>& thread : threads) thread.get();
  std::printf("%u threads with urgent and bulk batches at once equal the reference.\n",
              kConcurrentThreads);

  std::unique_ptr<Backend> host = make_host_backend();
  const size_t crossover = measure_crossover(*host, *gpu);
  std::vector<std::unique_ptr<Backend>> gpus;
  gpus.push_back(std::move(gpu));
  AutoBackend automatic(std::move(host),
                        std::make_unique<GpuPool>(
                            std::move(gpus), GpuPoolOptions{.deadline = deadline}, BackendEvents{}),
                        crossover,
                        [](const std::string& failure) { throw std::runtime_error(failure); });
  for (const uint32_t size : {4U, shots}) require_right_results(level, automatic, 1, size);
  std::printf("So does auto, which chose: %s.\n", automatic.device().c_str());
}

ConformanceScene make_weapon_scene(const bench::Level& level, const std::string& weapon,
                                   uint32_t shots) {
  ConformanceScene scene =
      make_conformance_scene(level.mesh, 0, {.shots = shots, .players = 100, .viewers = 0});
  const uint32_t index = Setup(scene.setup).find_weapon(weapon).value();
  scene.until.reset();
  for (ShotSpec& shot : scene.shots) {
    shot = {.id = shot.id,
            .shooter = shot.shooter,
            .weapon = index,
            .origin = shot.origin,
            .aim = shot.aim.value_or(Vec3{1, 0, 0}),
            .time = shot.time,
            .view_time = shot.view_time};
  }
  return scene;
}

void report_requests(const bench::Level& level, const BenchOptions& options) {
  const std::unique_ptr<Backend> gpu = make_cuda_backend();
  const std::unique_ptr<Backend> cpu = make_host_backend();
  const uint32_t shots = options.shots / 16;
  std::printf(
      "\n### %s: whole requests of %u shots among 100 players\n\n"
      "| request | cuda, ms | %s backend, ms (one run) |\n|---|---|---|\n",
      level.name.c_str(), shots, cpu->name().c_str());
  const std::pair<const char*, const char*> weapons[] = {
      {"rifle", "recoil"},
      {"sniper", "penetration"},
      {"revolver", "aim assist"},
      {"seeker", "aim assist for each pellet"},
      {"sword", "thick rays"},
      {"slug", "flights"},
      {"grenade", "bouncing flights and blasts"}};
  for (const auto& [weapon, title] : weapons)
    print_request_row(title, make_weapon_scene(level, weapon, shots), *gpu, *cpu, options);
  const uint32_t viewers = options.prints_times ? 100 : 2;
  print_request_row("sight, for " + std::to_string(viewers) + " viewers",
                    make_conformance_scene(level.mesh, 0, {.players = 100, .viewers = viewers}),
                    *gpu, *cpu, options);
}

}  // namespace salvo
