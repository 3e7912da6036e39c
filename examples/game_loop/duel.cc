#include "examples/game_loop/duel.h"

#include <cmath>
#include <thread>

namespace game {
namespace {

constexpr double kTickSeconds = 1.0 / 64;
constexpr double kSecondsBetweenShots = 0.1;
constexpr uint32_t kShooter = 1;
constexpr uint32_t kRunner = 2;
constexpr float kRunnerZ = -20;

/// Server to client. `time` is the very stamp that Salvo gets for the same state.
struct StateUpdate {
  double time;
  float runner_x;
};

/// Client to server.
struct FireCommand {
  uint64_t number;
  float aim_x;
  double view_time;
};

/// Delivers each message a fixed number of ticks late.
template <class Message>
class Network {
 public:
  explicit Network(int delay_ticks) : in_flight_(delay_ticks) {}

  /// Sends this tick's message, and returns the one that arrives.
  [[nodiscard]] std::optional<Message> pass(const std::optional<Message>& sent) {
    in_flight_.push_back(sent);
    const std::optional<Message> arrived = in_flight_.front();
    in_flight_.pop_front();
    return arrived;
  }

 private:
  std::deque<std::optional<Message>> in_flight_;
};

/// Draws the runner between the last updates that it has, and aims at what it draws.
class LaggingClient {
 public:
  explicit LaggingClient(int clock_error_ticks)
      : clock_error_seconds_(clock_error_ticks * kTickSeconds) {}

  [[nodiscard]] std::optional<FireCommand> frame(const std::optional<StateUpdate>& update) {
    if (update) updates_.push_back(*update);
    if (updates_.size() > 3) updates_.pop_front();
    if (updates_.size() < 3 || ++frames_ % 8 != 0) return std::nullopt;
    // Frames fall between ticks. The view time is the two stamps interpolated by the same fraction.
    const auto fraction = static_cast<float>(frames_ % 7) / 7;
    return FireCommand{
        ++shots_, std::lerp(updates_[0].runner_x, updates_[1].runner_x, fraction),
        std::lerp(updates_[0].time, updates_[1].time, double{fraction}) + clock_error_seconds_};
  }

 private:
  double clock_error_seconds_;
  std::deque<StateUpdate> updates_;
  int frames_ = 0;
  uint64_t shots_ = 0;
};

v1::Setup duel_setup() {
  v1::Setup setup;
  setup.set_seed(1);  // A real game draws one for each match, and keeps it secret.
  setup.set_max_rewind_seconds(0.25F);
  v1::Weapon& rifle = (*setup.mutable_weapons())["rifle"];
  rifle.set_range(200);
  rifle.set_damage(25);
  (*setup.mutable_bodies())["runner"].add_parts()->mutable_sphere()->set_radius(0.1F);
  return setup;
}

/// To and fro at 9 m/s, which is more than the runner's radius each tick.
float runner_x_at(double time) {
  return static_cast<float>(9 * std::abs(std::fmod(time, 2) - 1) - 4.5);
}

void add_snapshot(const StateUpdate& state, v1::PlayRequest& request) {
  v1::Snapshot& snapshot = *request.add_snapshots();
  snapshot.set_time(state.time);
  v1::Entity& runner = *snapshot.add_entities();
  runner.set_id(kRunner);
  runner.set_body("runner");
  runner.mutable_pose()->mutable_position()->set_x(state.runner_x);
  runner.mutable_pose()->mutable_position()->set_z(kRunnerZ);
}

/// The game must check what Salvo cannot know. The server also supplies the origin.
class Trigger {
 public:
  void pull(const FireCommand& command, double now, v1::PlayRequest& request) {
    // A shot's id selects its spread, so the client may only use the next one.
    if (command.number != last_number_ + 1) return;
    last_number_ = command.number;
    if (now < ready_time_ || rounds_ == 0) return;
    ready_time_ = now + kSecondsBetweenShots;
    --rounds_;

    v1::Shot& shot = *request.add_shots();
    shot.set_id(command.number);
    shot.set_shooter(kShooter);
    shot.set_weapon("rifle");
    shot.mutable_aim()->set_x(command.aim_x);
    shot.mutable_aim()->set_z(kRunnerZ);
    shot.set_time(now);
    shot.set_view_time(command.view_time);
    shot.set_continues(true);
  }

 private:
  uint64_t last_number_ = 0;
  double ready_time_ = 0;
  int rounds_ = 1000;
};

}  // namespace

DuelScore play_duel(MatchLink& salvo, const DuelOptions& options) {
  Network<StateUpdate> down(options.one_way_ticks);
  Network<FireCommand> up(options.one_way_ticks);
  LaggingClient client(options.clock_error_ticks);
  Trigger trigger;
  DuelScore score;
  const auto start = std::chrono::steady_clock::now();
  for (int tick = 0; tick < options.ticks; ++tick) {
    const double now = tick * kTickSeconds;
    if (options.real_time)
      std::this_thread::sleep_until(start + std::chrono::duration<double>(now));
    const StateUpdate state{now, runner_x_at(now)};

    v1::PlayRequest request;
    request.set_tick(tick);
    if (tick == 0) *request.mutable_setup() = duel_setup();
    add_snapshot(state, request);
    if (const auto command = up.pass(client.frame(down.pass(state))))
      trigger.pull(*command, now, request);

    const v1::PlayResponse response = salvo.tick(request);
    if (response.code() != 0) throw std::runtime_error(response.error());
    for (const v1::ShotResult& result : response.results()) {
      ++score.shots;
      for (const v1::Damage& damage : result.damage())
        score.hits += damage.entity() == kRunner ? 1 : 0;
    }
  }
  return score;
}

}  // namespace game
