// Clients that misbehave, for scripts/chaos-check.
// usage: chaos_nuisances ADDRESS TOKEN SECONDS
#include <fmt/format.h>

#include "tests/ops/greedy.h"
#include "tests/ops/served.h"

namespace salvo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Target {
  std::string address;
  ClientAccess access;
};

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
void send_heavy_assisted_ticks(const Target& server, const std::stop_token& stop) {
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

  PlayStream stream(server.address, server.access);
  if (stream.ask(first).code() != 0) return pause_for(100ms, stop);
  for (int n = 0; n < 3; ++n) (void)stream.call->Write(shots);
  pause_for(3s, stop);
  stream.context.TryCancel();
}

void hoard(const Target& server, const std::stop_token& stop) {
  PlayStream stream(server.address, server.access);
  (void)stream.ask(hoarders_setup());
  v1::PlayRequest tick = tick_of_men(1000);
  for (int n = 0; n < 600 && !stop.stop_requested(); ++n) {
    (void)stream.ask(advanced(tick));
    std::this_thread::sleep_for(15ms);
  }
  pause_for(5s, stop);
}

/// Asks for several megabytes, and reads none of it until the server gives up on it.
void stall(const Target& server, const std::stop_token& stop) {
  PlayStream stream(server.address, server.access);
  v1::PlayRequest tick = tick_of(kRangeSetup);
  add_rays_along_z(*tick.add_casts(), 100000);
  std::jthread writer([&] {
    while (stream.call->Write(tick)) continue;
  });
  pause_for(30s, stop);
  stream.context.TryCancel();
}

void connect_without_tokens(const Target& server, const std::stop_token& stop) {
  std::vector<int> links(300);
  for (int& link : links) {
    link = connect_to(server.address);
    std::this_thread::sleep_for(1ms);
  }
  (void)call_with_bytes(open_channel(server.address), "Fire", "", "Bearer stale");
  pause_for(1s, stop);
  for (const int link : links) close(link);
}

void ask_for_too_much(const Target& server, const std::stop_token& stop) {
  (void)refusal_of(
      [&] { return Client(server.address, server.access).fire(shots_through_smoke(16)); });
  pause_for(2s, stop);
}

void pester(const Target& server, Clock::duration time) {
  std::deque<Nuisance> nuisances;
  const auto add = [&](const char* name, void (*round)(const Target&, const std::stop_token&)) {
    nuisances.emplace_back(name, [&, round](const std::stop_token& stop) { round(server, stop); });
  };
  for (int n = 0; n < 2; ++n) add("heavy assisted ticks", send_heavy_assisted_ticks);
  add("a hoarding stream", hoard);
  add("a reader that stalls", stall);
  add("connections without tokens", connect_without_tokens);
  add("requests for millions of hits", ask_for_too_much);
  std::this_thread::sleep_for(time);
}

}  // namespace
}  // namespace salvo

int main(int count, char** arguments) {
  if (count != 4) return 2;
  salvo::pester({arguments[1], {.token = arguments[2]}},
                std::chrono::seconds(std::stoi(arguments[3])));
}
