// Live matches on one server, beside everything that should not be able to hurt them.
#include <fcntl.h>
#include <fmt/core.h>

#include <csignal>

#include "tests/ops/greedy.h"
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
  std::vector<CpuTime> waits;  ///< In the server's CPU time, on all of its threads.
};

void play_match(const Served& server, int match, int ticks, Played& played) {
  BotMatch bots = bots_of(match);
  PlayStream stream(server.address, kChaosAccess);
  const Clock::time_point start = Clock::now() + match * 700us;
  for (int n = 0; n < ticks; ++n) {
    const v1::PlayRequest& tick = bots.next_tick();
    std::this_thread::sleep_until(start + n * (1'000'000us / kTickRate));
    const CpuTime before = server.cpu_time();
    const v1::PlayResponse response = stream.ask(tick);
    played.waits.push_back(server.cpu_time() - before);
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

/// Does one kind of harm again and again, on a thread of its own.
class Nuisance {
 public:
  using Round = std::function<void(const std::stop_token&)>;

  Nuisance(std::string name, Round round)
      : name_(std::move(name)),
        thread_([this, own = std::move(round)](const std::stop_token& stop) {
          for (; !stop.stop_requested(); ++rounds_) {
            try {
              own(stop);
            } catch (const std::runtime_error&) {
              continue;  // The server may end it, and it comes back.
            }
          }
        }) {}

  ~Nuisance() {
    thread_.request_stop();
    thread_.join();
    fmt::print("{}: {} rounds\n", name_, rounds_);
  }

  Nuisance(const Nuisance&) = delete;
  Nuisance& operator=(const Nuisance&) = delete;

 private:
  std::string name_;
  size_t rounds_ = 0;
  std::jthread thread_;
};

void pause_for(Clock::duration time, const std::stop_token& stop) {
  for (const auto end = Clock::now() + time; Clock::now() < end && !stop.stop_requested();)
    std::this_thread::sleep_for(20ms);
}

/// Each pellet is assisted, toward a crowd behind a wall of small tiles. The stream is new each
/// time, so the server has learnt nothing about it, and it is closed in the middle of a tick.
void send_heavy_assisted_ticks(const Served& server, const std::stop_token& stop) {
  v1::PlayRequest first = hoarders_setup();
  first.mutable_setup()->MergeFrom(from_json<v1::Setup>(R"({"weapons": {"gun": {
      "range": 200, "damage": 1, "pellets": 12, "spread": {"cone": {"half_angle_degrees": 3}},
      "assist": {"critical_degrees": 1, "hit_degrees": 3, "pull_degrees": 6,
                 "effective_range": 100, "per_ray": true}}}})"));
  MeshData tiles;
  for (int n = 0; n < 10000; ++n) {
    const std::div_t place = std::div(n, 100);
    const Vec3 middle{static_cast<float>(place.rem - 50), static_cast<float>(place.quot - 50),
                      -400};
    add_box(tiles, {middle * 0.05F, no_rotation()}, splat(0.03F), "stone");
  }
  *first.mutable_setup()->add_meshes() = upload_of(tiles).mesh();
  first.mutable_setup()->set_level(mesh_id(tiles));
  *first.mutable_snapshots() = tick_of_men(300).snapshots();
  v1::PlayRequest shots;
  for (int n = 0; n < 36; ++n) *shots.add_shots() = tick_of(one_shot()).shots(0);

  PlayStream stream(server.address, kChaosAccess);
  if (stream.ask(first).code() != 0) return pause_for(100ms, stop);
  for (int n = 0; n < 3; ++n) (void)stream.call->Write(shots);
  pause_for(3s, stop);
  stream.context.TryCancel();
}

void hoard(const Served& server, const std::stop_token& stop) {
  PlayStream stream(server.address, kChaosAccess);
  (void)stream.ask(hoarders_setup());
  v1::PlayRequest tick = tick_of_men(1000);
  for (int n = 0; n < 600 && !stop.stop_requested(); ++n) {
    (void)stream.ask(advanced(tick));
    std::this_thread::sleep_for(15ms);
  }
  pause_for(5s, stop);
}

/// Asks for several megabytes, and reads none of it until the server gives up on it.
void stall(const Served& server, const std::stop_token& stop) {
  PlayStream stream(server.address, kChaosAccess);
  v1::PlayRequest tick = tick_of(kRangeSetup);
  add_rays_along_z(*tick.add_casts(), 100000);
  std::jthread writer([&] {
    while (stream.call->Write(tick)) continue;
  });
  pause_for(30s, stop);
  stream.context.TryCancel();
}

void connect_without_tokens(const Served& server, const std::stop_token& stop) {
  std::vector<int> links(300);
  for (int& link : links) {
    link = connect_to(server.address);
    std::this_thread::sleep_for(1ms);
  }
  (void)call_with_bytes(open_channel(server.address), "Fire", "", "Bearer stale");
  pause_for(1s, stop);
  for (const int link : links) close(link);
}

void ask_for_too_much(const Served& server, const std::stop_token& stop) {
  (void)refusal_of(
      [&] { return Client(server.address, kChaosAccess).fire(shots_through_smoke(16)); });
  pause_for(2s, stop);
}

TEST(Chaos, TwentyMatchesKeepTheirTicksWhateverOthersDo) {
  const int ticks = kTickRate * std::stoi(setting("SALVO_CHAOS_SECONDS", "120"));
  int log[2] = {};
  ASSERT_EQ(pipe2(log, O_CLOEXEC), 0);
  ASSERT_GT(fcntl(log[1], F_SETPIPE_SZ, 4096), 0);
  const std::filesystem::path tokens = save_file("tokens", kChaosAccess.token);
  Served server({"--max-memory-bytes=" + std::to_string(kChaosMemoryBytes), "--token-file", tokens,
                 "--record", tokens.parent_path() / "matches", "--mesh-dir",
                 tokens.parent_path() / "meshes", "--log-level=debug"},
                {}, {.log_descriptor = log[1]});
  server.limit_file_bytes(kMebibyte);

  std::deque<Nuisance> nuisances;
  const auto add = [&](const char* name, void (*round)(const Served&, const std::stop_token&)) {
    nuisances.emplace_back(name, [&, round](const std::stop_token& stop) { round(server, stop); });
  };
  for (int n = 0; n < 2; ++n) add("heavy assisted ticks", send_heavy_assisted_ticks);
  add("a hoarding stream", hoard);
  add("a reader that stalls", stall);
  add("connections without tokens", connect_without_tokens);
  add("requests for millions of hits", ask_for_too_much);
  const std::vector<Played> played = play_matches(server, 20, ticks);
  nuisances.clear();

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

  std::vector<CpuTime> waits;
  for (const Played& each : played) waits.insert(waits.end(), each.waits.begin(), each.waits.end());
  std::ranges::sort(waits);
  ASSERT_FALSE(waits.empty());
  const auto milliseconds_at = [&](double rank) {
    return waits[static_cast<size_t>(rank * static_cast<double>(waits.size() - 1))] / 1.0ms;
  };
  fmt::print(
      "the server's CPU time during a tick: median {:.2f} ms, 99% {:.2f}, 99.9% {:.2f}, most "
      "{:.2f}\n",
      milliseconds_at(0.5), milliseconds_at(0.99), milliseconds_at(0.999), milliseconds_at(1));
  EXPECT_LE(waits.back().count(), kLongestWait.count());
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
