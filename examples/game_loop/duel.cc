#include "examples/game_loop/duel.h"

#include <cmath>
#include <thread>

namespace game {
namespace {

constexpr double kTickSeconds = 1.0 / 64;
constexpr double kSecondsBetweenShots = 0.1;
constexpr uint32_t kShooter = 1;
constexpr uint32_t kRunner = 2;
constexpr uint32_t kGround = 3;
constexpr float kRunnerZ = -20;
constexpr float kFullHealth = 100;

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
  bool throws_grenade;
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
    ++shots_;
    return FireCommand{
        shots_, std::lerp(updates_[0].runner_x, updates_[1].runner_x, fraction),
        std::lerp(updates_[0].time, updates_[1].time, double{fraction}) + clock_error_seconds_,
        shots_ % 24 == 4};
  }

 private:
  double clock_error_seconds_;
  std::deque<StateUpdate> updates_;
  int frames_ = 0;
  uint64_t shots_ = 0;
};

v1::Weapon hand_grenade() {
  v1::Weapon grenade;
  grenade.set_range(200);
  grenade.set_radius(0.03F);
  v1::Projectile& flight = *grenade.mutable_projectile();
  flight.set_speed(14);
  flight.set_gravity(9.81F);
  flight.set_lifetime_seconds(2.5F);  // The fuse.
  v1::Bounce& bounce = *flight.mutable_bounce();
  bounce.set_restitution(0.3F);
  bounce.set_friction(0.5F);
  bounce.set_damping(0.5F);
  bounce.set_off_hitboxes(true);
  grenade.mutable_blast()->set_radius(8);
  grenade.mutable_blast()->set_damage(120);
  return grenade;
}

v1::Setup duel_setup() {
  v1::Setup setup;
  setup.set_seed(1);  // A real game draws one for each match, and keeps it secret.
  setup.set_max_rewind_seconds(0.25F);
  v1::Weapon& rifle = (*setup.mutable_weapons())["rifle"];
  rifle.set_range(200);
  rifle.set_damage(25);
  (*setup.mutable_bodies())["runner"].add_parts()->mutable_sphere()->set_radius(0.1F);
  (*setup.mutable_weapons())["grenade"] = hand_grenade();
  v1::Part& slab = *(*setup.mutable_bodies())["ground"].add_parts();
  slab.set_role(v1::ROLE_OBSTACLE);
  v1::Vec3& half = *slab.mutable_box()->mutable_half_extents();
  half.set_x(50);
  half.set_y(1);
  half.set_z(50);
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

/// It is persistent, so one snapshot has it for the whole match.
void add_ground(v1::Snapshot& snapshot) {
  v1::Entity& ground = *snapshot.add_entities();
  ground.set_id(kGround);
  ground.set_body("ground");
  ground.set_persistent(true);
  ground.mutable_pose()->mutable_position()->set_y(-1.2F);
}

/// The game must check what Salvo cannot know. The server also supplies the origin.
class Trigger {
 public:
  void pull(const FireCommand& command, double now, v1::PlayRequest& request) {
    // A shot's id selects its spread, so the client may only use the next one.
    if (command.number != last_number_ + 1) return;
    last_number_ = command.number;
    int& supply = command.throws_grenade ? grenades_ : rounds_;
    if (now < ready_time_ || supply == 0) return;
    ready_time_ = now + kSecondsBetweenShots;
    --supply;

    v1::Shot& shot = *request.add_shots();
    shot.set_id(command.number);
    shot.set_shooter(kShooter);
    shot.set_weapon(command.throws_grenade ? "grenade" : "rifle");
    shot.mutable_aim()->set_x(command.aim_x);
    if (command.throws_grenade) shot.mutable_aim()->set_y(11.5F);  // 30 degrees up.
    shot.mutable_aim()->set_z(kRunnerZ);
    shot.set_time(now);
    shot.set_view_time(command.view_time);
    shot.set_continues(true);
  }

 private:
  uint64_t last_number_ = 0;
  double ready_time_ = 0;
  int rounds_ = 1000;
  int grenades_ = 3;
};

/// Salvo says what damage was done. Health, deaths and the score are the game's.
class Referee {
 public:
  void apply(const v1::PlayRequest& request, const v1::PlayResponse& response) {
    for (int i = 0; i < response.results_size(); ++i) {
      if (request.shots(i).weapon() != "rifle") continue;
      ++score_.shots;
      score_.hits += harm_runner(response.results(i).damage()) > 0 ? 1 : 0;
    }
    // A grenade's damage comes in its flight, many ticks after the throw. Until then each response
    // has its position, for the clients to draw.
    for (const v1::Flight& flight : response.flights()) {
      score_.explosions += flight.explosions_size();
      score_.grenade_damage += harm_runner(flight.damage());
    }
  }

  [[nodiscard]] const DuelScore& score() const { return score_; }

 private:
  float harm_runner(const google::protobuf::RepeatedPtrField<v1::Damage>& damages) {
    float amount = 0;
    for (const v1::Damage& damage : damages)
      amount += damage.entity() == kRunner ? damage.amount() : 0;
    health_ -= amount;
    if (health_ <= 0) {
      ++score_.kills;
      health_ = kFullHealth;
    }
    return amount;
  }

  DuelScore score_;
  float health_ = kFullHealth;
};

}  // namespace

DuelScore play_duel(MatchLink& salvo, const DuelOptions& options) {
  Network<StateUpdate> down(options.one_way_ticks);
  Network<FireCommand> up(options.one_way_ticks);
  LaggingClient client(options.clock_error_ticks);
  Trigger trigger;
  Referee referee;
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
    if (tick == 0) add_ground(*request.mutable_snapshots(0));
    if (const auto command = up.pass(client.frame(down.pass(state))))
      trigger.pull(*command, now, request);

    const v1::PlayResponse response = salvo.tick(request);
    if (response.code() != 0) throw std::runtime_error(response.error());
    referee.apply(request, response);
  }
  return referee.score();
}

}  // namespace game
