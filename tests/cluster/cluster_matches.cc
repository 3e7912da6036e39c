// Plays matches of bots through a proxy in real time, and then again on an engine that nothing
// disturbs. It prints a line for each match, which scripts/cluster-check judges.
// usage: cluster_matches MATCHES SECONDS CA_FILE TOKEN PROXY REPLICA...
#include <absl/synchronization/mutex.h>
#include <fmt/format.h>
#include <grpcpp/grpcpp.h>

#include <future>
#include <iostream>

#include "examples/game_loop/match_link.h"
#include "host/backends/cpu/cpu_backend.h"
#include "host/formats/text_file.h"
#include "salvo/v1/service.grpc.pb.h"
#include "service/engine/engine.h"
#include "tools/demo/example_weapons.h"
#include "tools/load/bot_match.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr BotOptions kBots{.players = 10, .obstacles = 50, .life_seconds = 20};

struct Played {
  std::vector<std::string> answers;
  int moves = 0;  ///< Ticks that needed a new stream, the first aside.
  double longest_move_ms = 0;
  double longest_other_ms = 0;
};

BotMatch match_number(int number) {
  static const auto arena = std::make_shared<const Mesh>(make_arena());
  return {arena, example_setup(mesh_id(arena->data()), 0), number + uint64_t{1}, kBots};
}

v1::PlayRequest in_full_detail(v1::PlayRequest tick) {
  tick.set_detail(v1::DETAIL_HITS);
  return tick;
}

Played play_live(int number, int ticks, const game::LinkOptions& options) {
  BotMatch bots = match_number(number);
  game::MatchLink link(options);
  Played played;
  const Clock::time_point start = Clock::now();
  for (int n = 0; n < ticks; ++n) {
    const v1::PlayRequest tick = in_full_detail(bots.next_tick());
    std::this_thread::sleep_until(start + std::chrono::duration<double>(n / kBots.tick_rate));
    const size_t streams = link.streams_opened();
    const Clock::time_point sent = Clock::now();
    v1::PlayResponse answer = link.tick(tick);
    const double pause_ms = Milliseconds(Clock::now() - sent).count();

    const bool moved = n > 0 && link.streams_opened() > streams;
    played.moves += moved ? 1 : 0;
    double& longest_ms = moved ? played.longest_move_ms : played.longest_other_ms;
    longest_ms = std::max(longest_ms, pause_ms);
    answer.clear_draining();  // That one field is about the server, and not about the match.
    played.answers.push_back(answer.SerializeAsString());
  }
  return played;
}

void compare_and_print(Engine& undisturbed, int number, const Played& played) {
  BotMatch bots = match_number(number);
  Match match;
  int same = 0;
  int hits = 0;
  for (const std::string& answer : played.answers) {
    const v1::PlayResponse expected = undisturbed.play(match, in_full_detail(bots.next_tick()));
    same += expected.code() == 0 && expected.SerializeAsString() == answer ? 1 : 0;
    for (const v1::ShotResult& result : expected.results()) hits += result.damage_size();
  }
  std::cout << fmt::format("{:5} {:8} {:10} {:5} {:5} {:15.1f} {:16.1f}\n", number,
                           played.answers.size(), same, hits, played.moves, played.longest_move_ms,
                           played.longest_other_ms);
}

void upload_arena(const std::string& replica, const game::LinkOptions& options) {
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + options.token);
  v1::PutMeshResponse response;
  const grpc::Status status =
      v1::SalvoService::NewStub(grpc::CreateChannel(replica, options.credentials))
          ->PutMesh(&context, upload_of(make_arena()), &response);
  if (!status.ok()) throw std::runtime_error(replica + ": " + status.error_message());
}

void run(const std::vector<std::string>& arguments) {
  const int matches = std::stoi(arguments.at(1));
  const auto ticks = static_cast<int>(std::stod(arguments.at(2)) * kBots.tick_rate);
  const game::LinkOptions options{
      .addresses = {arguments.at(5)},
      .credentials = grpc::SslCredentials({.pem_root_certs = read_bytes(arguments.at(3))}),
      .token = arguments.at(4)};
  for (size_t n = 6; n < arguments.size(); ++n) upload_arena(arguments[n], options);

  std::vector<std::future<Played>> running;
  for (int n = 0; n < matches; ++n) {
    running.push_back(std::async(std::launch::async, play_live, n, ticks, options));
    // Real matches neither begin nor tick in step.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  for (const auto& match : running) match.wait();

  Engine undisturbed(make_cpu_backend());
  (void)undisturbed.put_mesh(upload_of(make_arena()));
  std::cout << "match answered same_bytes  hits moves longest_move_ms longest_other_ms\n";
  for (int n = 0; n < matches; ++n) compare_and_print(undisturbed, n, running[n].get());
}

}  // namespace
}  // namespace salvo

int main(int count, char** arguments) {
  try {
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    salvo::run({arguments, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "cluster_matches: " << error.what() << '\n';
    return 1;
  }
}
