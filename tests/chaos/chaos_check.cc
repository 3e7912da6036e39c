// Live matches on one server, beside everything that should not be able to hurt them.
#include <absl/synchronization/mutex.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <future>

#include "tests/ops/served.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"

namespace salvo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t kChaosMemoryBytes = 256 * kMebibyte;
constexpr CpuTime kLongestWait = 20ms;
constexpr int kTickRate = 64;
const ClientAccess kChaosAccess{.token = "a-token-of-some-length"};

std::string setting(const char* name, const char* usual) {
  const char* const given = std::getenv(name);
  return given != nullptr ? given : usual;
}

/// Ten bots. Every fourth match has projectiles, and every fourth asks who sees whom.
BotMatch bots_of(int match) {
  return {arena_level(),
          example_setup(mesh_id(arena_level()->data()), match),
          static_cast<uint64_t>(match),
          {.sight = match % 4 == 1, .projectiles = match % 4 == 2 ? 25U : 0U}};
}

size_t digest_of(const v1::PlayResponse& response) {
  return std::hash<std::string>()(response.SerializeAsString());
}

struct Played {
  std::vector<size_t> digests;
  /// The server's CPU time during each round trip, on all of its cores.
  std::vector<CpuTime> server_times;
  /// No more of that than the round trip itself: work on another core was not waited for.
  std::vector<CpuTime> waits;
};

void play_match(const Served& server, int match, int ticks, Played& played) {
  BotMatch bots = bots_of(match);
  PlayStream stream(server.address, kChaosAccess);
  const Clock::time_point start = Clock::now() + match * 700us;
  for (int n = 0; n < ticks; ++n) {
    const v1::PlayRequest& tick = bots.next_tick();
    std::this_thread::sleep_until(start + n * (1'000'000us / kTickRate));
    const CpuTime before = server.cpu_time();
    const Clock::time_point sent = Clock::now();
    const v1::PlayResponse response = stream.ask(tick);
    played.server_times.push_back(server.cpu_time() - before);
    played.waits.push_back(std::min<CpuTime>(played.server_times.back(), Clock::now() - sent));
    played.digests.push_back(digest_of(response));
  }
}

std::vector<Played> play_matches(const Served& server, int matches, int ticks) {
  (void)Client(server.address, kChaosAccess).put_mesh(upload_of(arena_level()->data()));
  std::vector<Played> played(matches);
  std::vector<std::jthread> threads;
  threads.reserve(matches);
  for (int match = 0; match < matches; ++match)
    threads.emplace_back(
        [&, match] { EXPECT_NO_THROW(play_match(server, match, ticks, played[match])); });
  threads.clear();
  return played;
}

void expect_undisturbed_bytes(const std::vector<Played>& played, size_t ticks) {
  Engine engine(make_cpu_backend());
  (void)engine.put_mesh(upload_of(arena_level()->data()));
  size_t same = 0;
  for (size_t index = 0; index < played.size(); ++index) {
    BotMatch bots = bots_of(static_cast<int>(index));
    Match match;
    for (const size_t digest : played[index].digests) {
      const v1::PlayResponse response = engine.play(match, bots.next_tick());
      same += response.code() == 0 && digest == digest_of(response) ? 1 : 0;
    }
  }
  fmt::print("{} of {} ticks have the undisturbed bytes\n", same, played.size() * ticks);
  EXPECT_EQ(same, played.size() * ticks);
}

/// Returns the longest.
CpuTime print_times(const char* name, const std::vector<Played>& played,
                    std::vector<CpuTime> Played::* list) {
  std::vector<CpuTime> all;
  for (const Played& each : played) all.insert(all.end(), (each.*list).begin(), (each.*list).end());
  std::ranges::sort(all);
  const auto at = [&](double rank) {
    return all.at(static_cast<size_t>(rank * (static_cast<double>(all.size()) - 1)));
  };
  fmt::print("{}: median {:.2f} ms, 99% {:.2f}, 99.9% {:.2f}, most {:.2f}; {} over {} ms\n", name,
             at(0.5) / 1.0ms, at(0.99) / 1.0ms, at(0.999) / 1.0ms, at(1) / 1.0ms,
             all.end() - std::ranges::upper_bound(all, kLongestWait), kLongestWait / 1ms);
  return at(1);
}

TEST(Chaos, TwentyMatchesKeepTheirTicksWhateverOthersDo) {
  const int ticks = kTickRate * std::stoi(setting("SALVO_CHAOS_SECONDS", "120"));
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As in `salvo`.
  int log[2] = {};
  ASSERT_EQ(pipe2(log, O_CLOEXEC), 0);
  ASSERT_GT(fcntl(log[1], F_SETPIPE_SZ, 4096), 0);
  const std::filesystem::path tokens = save_file("tokens", kChaosAccess.token);
  Served server({"--max-memory-bytes=" + std::to_string(kChaosMemoryBytes), "--token-file", tokens,
                 "--record", tokens.parent_path() / "matches", "--mesh-dir",
                 tokens.parent_path() / "meshes", "--log-level=debug"},
                {}, {.log_descriptor = log[1]});
  server.limit_file_bytes(kMebibyte);

  // They stand for clients on other machines. In this process their threads would poll the
  // matches' sockets too, and at its priority they would take the server's cores.
  auto nuisances = std::async(std::launch::async, [&] {
    return std::system(fmt::format("nice -n 19 '{}' {} {} {}", SALVO_NUISANCES, server.address,
                                   kChaosAccess.token, ticks / kTickRate + 1)
                           .c_str());
  });
  const std::vector<Played> played = play_matches(server, 20, ticks);
  EXPECT_EQ(nuisances.get(), 0);

  // Each nuisance must have been one.
  for (const char* series :
       {R"(salvo_slow_jobs_total{kind="tick"})", "salvo_trimmed_histories_total",
        "salvo_evictions_total", "salvo_dropped_log_lines_total", "salvo_refused_connections_total",
        R"(salvo_storage_errors_total{kind="record"})",
        R"(salvo_requests_total{code="RESOURCE_EXHAUSTED",method="Fire"})"}) {
    fmt::print("{} {}\n", series, server.metric(series));
    EXPECT_GT(server.metric(series), 0) << series;
  }
  fmt::print("resident memory peaked at {} MiB of {}\n", server.peak_resident_bytes() / kMebibyte,
             kChaosMemoryBytes / kMebibyte);
  EXPECT_LT(server.peak_resident_bytes(), kChaosMemoryBytes);
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait(), 0);

  (void)print_times("the server's CPU time during a tick", played, &Played::server_times);
  EXPECT_LE(print_times("a tick's wait", played, &Played::waits) / 1.0ms, kLongestWait / 1.0ms);
  expect_undisturbed_bytes(played, ticks);
}

TEST(Chaos, TheBytesHoldOnGpusThatFailHangAndVanish) {
  const std::string emulator = setting("SALVO_CHAOS_EMULATOR", "");
  if (emulator.empty()) GTEST_SKIP() << "this build has no CUDA";
  constexpr int kTicks = 200;
  for (const std::string backend : {"auto", "cuda"}) {
    // A self-check takes under a thousand launches. Each GPU has one at the start, and one after a
    // fault, so these all fall on ticks.
    const Served server({"--backend=" + backend, "--gpu-min-rays=1", "--gpu-deadline-seconds=1"},
                        {},
                        {.launcher = {emulator, "--devices", "3", "--fail", "launch:4000", "--fail",
                                      "lost:7000", "--fail", "hang:10000"}});
    expect_undisturbed_bytes(play_matches(server, 4, kTicks), kTicks);
    fmt::print("{}: {} faults and {} failovers, and {} GPU of 3 is left\n", backend,
               server.metric("salvo_gpu_faults_total"), server.metric("salvo_failovers_total"),
               server.metric("salvo_gpus"));
    EXPECT_GE(server.metric("salvo_gpu_faults_total"), 3);
    EXPECT_EQ(server.metric("salvo_gpus"), 1) << server.log();
    EXPECT_EQ(health_of(open_channel(server.health_address), "liveness"), "SERVING");
  }
}

}  // namespace
}  // namespace salvo
