#include "tools/load/bot_match.h"

#include "service/engine/read_weapon.h"
#include "service/engine/write_result.h"
#include "tools/verify/describe.h"

namespace salvo {
namespace {

constexpr float kBotSpeed = 4.5F;
constexpr uint32_t kStrideTicks = 48;
constexpr double kBotShotsPerSecond = 5;

const std::vector<Pose>& stride_at(uint64_t tick) {
  static const auto strides = [] {
    std::vector<std::vector<Pose>> all(kStrideTicks);
    for (uint32_t n = 0; n < kStrideTicks; ++n)
      all[n] = stride_moves(static_cast<float>(n) * 360 / kStrideTicks);
    return all;
  }();
  return strides[tick % kStrideTicks];
}

}  // namespace

BotMatch::BotMatch(SharedMesh level, v1::Setup setup, uint64_t seed, const BotOptions& options)
    : level_(std::move(level)),
      options_(options),
      random_(seed),
      barrage_(level_, options.projectiles, ~seed) {
  setup.set_seed(seed);
  for (size_t n = 0; n < kGunNames.size(); ++n) {
    if (const auto gun = setup.weapons().find(kGunNames[n]); gun != setup.weapons().end())
      cadences_[n] = read_weapon(gun->second, Field().field("weapon")).cadence;
  }
  if (options.projectiles > 0) Barrage::add_weapons(setup);
  const PartSpec crate{
      .shape = box_shape({0, 0.2F, 0}, splat(0.2F)), .role = Role::kObstacle, .material = "wood"};
  add_body("crate", Body({crate}), setup);
  *request_.mutable_setup() = std::move(setup);
  for (uint32_t n = 0; n < options.players; ++n) bots_.push_back(spawn());
}

BotMatch::Bot BotMatch::spawn() {
  Bot bot{++last_id_, 2 + random_.below(kTrailTicks - 4), random_.between(0, 1),
          random_.between(0, 360)};
  std::ranges::fill(bot.trail, find_standing_place(*level_, random_));
  return bot;
}

void BotMatch::add_obstacles(v1::Snapshot& snapshot) {
  for (uint32_t n = 0; n < options_.obstacles; ++n) {
    EntitySpec crate{++last_id_};
    crate.pose = {find_standing_place(*level_, random_),
                  rotation_about({0, 1, 0}, random_.between(0, 90))};
    crate.persistent = true;
    describe(crate, "crate", *snapshot.add_entities());
  }
}

void BotMatch::walk(Bot& bot) {
  const Vec3 here = bot.trail[(tick_ + kTrailTicks - 1) % kTrailTicks];
  const Vec3 ahead = rotate(rotation_about({0, 1, 0}, bot.heading_degrees), Vec3{0, 0, -1});
  const auto step = static_cast<float>(kBotSpeed / options_.tick_rate);
  constexpr Vec3 kKnee{0, 0.5F, 0};
  const float drop = clear_distance(*level_, here + kKnee + ahead * step, {0, -1, 0}, 1);
  const bool blocked =
      drop == 1 || clear_distance(*level_, here + kKnee, ahead, step + 0.4F) < step + 0.4F;
  bot.heading_degrees =
      std::fmod(bot.heading_degrees + (blocked ? 20 : random_.between(-2, 2)), 360.0F);
  bot.trail[tick_ % kTrailTicks] =
      blocked ? here : here + ahead * step + Vec3{0, kKnee.y - drop + 0.01F, 0};
}

uint64_t BotMatch::tick_seen_by(const Bot& bot) const {
  return tick_ - std::min<uint64_t>(tick_, bot.lag_ticks);
}

Vec3 BotMatch::eye_of(const Bot& bot) const {
  return bot.trail[tick_ % kTrailTicks] + Vec3{0, kPlayerEyeHeight, 0};
}

v1::Shot& BotMatch::begin_shot(Bot& bot, double time) {
  v1::Shot& shot = *request_.add_shots();
  shot.set_id(++bot.shots_fired);
  shot.set_shooter(bot.id);
  shot.set_time(time);
  shot.set_view_time(std::min(
      time, (static_cast<double>(tick_seen_by(bot)) + bot.view_fraction) / options_.tick_rate));
  return shot;
}

Gunner BotMatch::add_gunner(double time) {
  Bot& bot = bots_[random_.below(options_.players)];
  const Bot* enemy = &bot;
  // There may be no enemy at all.
  for (int attempt = 0; attempt < 16 && enemy->id % 2 == bot.id % 2; ++attempt)
    enemy = &bots_[random_.below(options_.players)];
  const uint64_t seen_tick = tick_seen_by(bot);
  v1::Shot& shot = begin_shot(bot, time);
  const Vec3 eye = eye_of(bot);
  return {&shot, eye, enemy->trail[seen_tick % kTrailTicks] + kPlayerChest - eye};
}

void BotMatch::fire_guns(Bot& bot, double time) {
  if (random_.between(0, 1) * options_.tick_rate < kBotShotsPerSecond) {
    const uint32_t pick = random_.below(20);
    ++bot.guns[pick < 2 ? 1 + pick : 0].rounds_wanted;
  }
  for (size_t n = 0; n < bot.guns.size(); ++n) {
    Gun& gun = bot.guns[n];
    if (gun.rounds_wanted == 0 || time < gun.ready_time) continue;
    --gun.rounds_wanted;
    ++gun.rounds_fired;
    gun.ready_time = time + seconds_to_round(cadences_[n], gun.rounds_fired) -
                     seconds_to_round(cadences_[n], gun.rounds_fired - 1);
    add_shot(bot, kGunNames[n], time);
  }
}

void BotMatch::add_shot(Bot& bot, const char* weapon, double time) {
  const Vec3 eye = eye_of(bot);
  const uint64_t seen_tick = tick_seen_by(bot);
  Vec3 aim{0, 0, -kMaxCoordinate};
  for (const Bot& other : bots_) {
    const Vec3 toward = other.trail[seen_tick % kTrailTicks] + kPlayerChest - eye;
    if (other.id % 2 != bot.id % 2 && dot(toward, toward) < dot(aim, aim)) aim = toward;
  }
  v1::Shot& shot = begin_shot(bot, time);
  shot.set_weapon(weapon);
  write(eye, *shot.mutable_origin());
  write(aim + random_.within(0.3F), *shot.mutable_aim());
  shot.set_continues(true);
}

const v1::PlayRequest& BotMatch::next_tick() {
  if (tick_ == 1) request_ = v1::PlayRequest();
  request_.clear_snapshots();
  request_.clear_shots();
  request_.set_tick(tick_);
  if (options_.sight) {
    v1::SightQuery& sight = *request_.mutable_sight();
    sight.set_margin(options_.sight_margin);
    sight.set_eye_margin(options_.eye_margin);
    sight.set_enemies_only(options_.enemies_only);
  }
  const double time = static_cast<double>(tick_) / options_.tick_rate;
  v1::Snapshot& snapshot = *request_.add_snapshots();
  snapshot.set_time(time);

  EntitySpec player;
  player.speed = kBotSpeed;
  for (Bot& bot : bots_) {
    if (options_.life_seconds > 0 &&
        random_.between(0, 1) * options_.life_seconds * options_.tick_rate < 1)
      bot = spawn();
    walk(bot);
    player.id = bot.id;
    player.team = 1 + bot.id % 2;
    player.pose = {bot.trail[tick_ % kTrailTicks], rotation_about({0, 1, 0}, bot.heading_degrees)};
    player.part_moves = stride_at(tick_ + bot.id);
    describe(player, "player", *snapshot.add_entities());
  }
  if (tick_ == 0) add_obstacles(snapshot);
  for (Bot& bot : bots_) fire_guns(bot, time);
  if (options_.projectiles > 0) barrage_.fire(time, [&] { return add_gunner(time); });
  ++tick_;
  return request_;
}

}  // namespace salvo
