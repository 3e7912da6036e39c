#include "tools/watch/match_viewer.h"

#include "tools/watch/match_tables.h"
#include "tools/watch/shot_verdict.h"
#include "tools/web/scene_json.h"

namespace salvo {
namespace {

constexpr uint32_t kFramesPerSecond = 32;
constexpr uint32_t kRewindFrames = 16;
/// A reel also has what happened this long before it, which is still fading out.
constexpr double kAfterglowSeconds = 0.5;

std::pair<double, double> time_span(const RecordedMatch& match) {
  double from = HUGE_VAL;
  double to = -HUGE_VAL;
  for (const RecordedMatch::File& file : match.files()) {
    from = std::min(from, file.from_time);
    to = std::max(to, file.to_time);
  }
  return from <= to ? std::pair(from, to) : std::pair(0.0, 0.0);
}

Json match_opening(const RecordedMatch& match) {
  const auto [from, to] = time_span(match);
  Json opening{{"mode", "watch"},        {"name", match.files().front().match_name},
               {"notes", match.notes()}, {"from_time", from},
               {"to_time", to},          {"players", Json::array()}};
  for (const RecordedMatch::File& file : match.files())
    opening["files"].push_back(file.path.filename().string());
  for (const FlagWords& flag : kFlagWords)
    opening["flags"].push_back({{"key", flag.key}, {"evidence", flag.evidence}});
  const MatchTable players = players_table(match.log(), {});
  players.for_each_row(
      [&](const Json& cells) { opening["players"].push_back(row_object(players, cells)); });

  std::vector<float> seconds;
  std::vector<uint32_t> shooters;
  std::vector<uint8_t> outcomes;
  std::vector<uint16_t> flags;
  for (const LoggedShot& shot : match.log().shots) {
    seconds.push_back(static_cast<float>(std::clamp(shot.time, from, to) - from));
    shooters.push_back(shot.shooter);
    outcomes.push_back(shot.was_critical() ? 2 : shot.hit_a_player() ? 1 : 0);
    flags.push_back(static_cast<uint16_t>(shot.flags.to_ulong()));
  }
  opening["shots"] = {{"seconds", packed(seconds)},
                      {"shooters", packed(shooters)},
                      {"outcomes", packed(outcomes)},
                      {"flags", packed(flags)}};
  return opening;
}

/// One second of the match.
class Reel {
 public:
  Reel(const RecordedMatch& match, double from_time) : match_(match), from_time_(from_time) {
    const std::vector<RecordedMatch::File>& files = match.files();
    uint32_t last = 0;
    for (uint32_t file = 0; file < files.size(); ++file) {
      if (files[file].to_time > files[last].to_time) last = file;
    }
    for (uint32_t file = 0; file <= last && !is_full(); ++file) {
      if (files[file].to_time >= next_time() || file == last) film(file, file == last);
    }
  }

  [[nodiscard]] Json json() const {
    Json reel{{"stage", stage_}, {"footage", footage_.json()}, {"blasts", blasts_}};
    reel["flights"] = Json::array();
    for (const auto& [key, path] : flights_) reel["flights"].push_back(path);
    reel["tracers"] = Json::array();
    const std::deque<LoggedShot>& shots = match_.log().shots;
    for (auto shot = first_shot_from(from_time_ - kAfterglowSeconds);
         shot != shots.end() && shot->time <= from_time_ + 1; ++shot) {
      reel["tracers"].push_back({{"shot", shot - shots.begin()},
                                 {"from", json_of(shot->origin)},
                                 {"to", json_of(shot->end)}});
    }
    return reel;
  }

 private:
  [[nodiscard]] bool is_full() const { return footage_.frame_count() > kFramesPerSecond; }
  [[nodiscard]] double next_time() const {
    return from_time_ + static_cast<double>(footage_.frame_count()) / kFramesPerSecond;
  }
  [[nodiscard]] std::deque<LoggedShot>::const_iterator first_shot_from(double time) const {
    return std::ranges::lower_bound(match_.log().shots, time, {}, &LoggedShot::time);
  }

  void film(uint32_t file, bool is_last) {
    const auto playhead = match_.playhead_before(file, from_time_ - kAfterglowSeconds);
    const auto add_frames_until = [&](double time) {
      const Match& match = playhead->match();
      if (!match.loaded || is_full() || next_time() > time) return;
      Scene scene(match.loaded->setup(), match.history);
      if (stage_.is_null()) stage_ = stage_json(scene.setup(), playhead->world().setup().level());
      while (!is_full() && next_time() <= time) footage_.add_frame(scene, next_time());
    };
    for (RecordedTick tick; !is_full() && playhead->reader().next_undamaged(tick);) {
      playhead->follow_world(tick);
      const double time = playhead->match().history.newest_time().value_or(-HUGE_VAL);
      if (time >= from_time_ - kAfterglowSeconds) add_projectiles(tick.response, time);
      add_frames_until(time);
    }
    if (is_last) add_frames_until(HUGE_VAL);
  }

  void add_projectiles(const v1::PlayResponse& response, double time) {
    const auto point = [&](const v1::Vec3& position) {
      return Json{{"seconds", time - from_time_}, {"position", json_of(vector_of(position))}};
    };
    for (const v1::Flight& flight : response.flights()) {
      flights_[{flight.shooter(), flight.shot(), flight.ray()}].push_back(point(flight.position()));
      for (const v1::Explosion& blast : flight.explosions()) {
        blasts_.emplace_back(point(blast.position()))["radius"] =
            blast_radius(flight.shot(), flight.shooter(), time);
      }
    }
    for (const v1::ShotResult& result : response.results()) {
      for (const v1::Explosion& blast : result.explosions())
        blasts_.emplace_back(point(blast.position()))["radius"] =
            blast_radius(result.id(), {}, time);
    }
  }

  /// Of the latest such shot. A result does not name its shooter.
  [[nodiscard]] float blast_radius(uint64_t id, std::optional<uint32_t> shooter,
                                   double time) const {
    const std::deque<LoggedShot>& shots = match_.log().shots;
    const auto found =
        std::find_if(std::reverse_iterator(first_shot_from(std::nextafter(time, HUGE_VAL))),
                     shots.rend(), [&](const LoggedShot& shot) {
                       return shot.id == id && shot.blast_radius > 0 &&
                              shooter.value_or(shot.shooter) == shot.shooter;
                     });
    return found != shots.rend() ? found->blast_radius : 0;
  }

  const RecordedMatch& match_;
  double from_time_;
  Json stage_;
  Footage footage_;
  std::map<std::tuple<uint32_t, uint64_t, uint32_t>, Json> flights_;
  Json blasts_ = Json::array();
};

/// The first frame is what the shot saw, and the last is the newest snapshot of its tick.
Json rewind_footage(const RecordedMatch& match, const RecordedShot& shot) {
  const v1::FireRequest& request = shot.at_launch ? *shot.at_launch : shot.request;
  v1::FireResponse unused;
  FireCall call(match.context(), request, unused);
  Job& job = call.job();
  if (job.fire.shot_count() == 0) throw std::runtime_error(unused.results(0).error());
  Footage footage;
  const SceneView view = job.scene.view();
  footage.add_frame(filter_of(view, job.fire.last_shot()));
  const double seen = job.fire.last_instant().time;
  const double newest = job.scene.history().newest_time().value_or(seen);
  for (uint32_t n = 1; n <= kRewindFrames; ++n)
    footage.add_frame(job.scene, std::lerp(seen, newest, static_cast<double>(n) / kRewindFrames));
  return footage.json();
}

Json shot_detail(const RecordedMatch& match, size_t index) {
  const LoggedShot& logged = match.log().shots.at(index);
  const RecordedShot shot = match.replay(logged);
  const FireFunction fire = fire_function(match.context(), match.backend());
  const ShotVerdict verdict = verdict_on(shot, match.context(), match.backend());
  Json footage = rewind_footage(match, shot);
  Json detail = shot_json(fire, shot.request, fire(shot.request), logged.blast_radius);
  detail.update({{"id", std::to_string(logged.id)},
                 {"weapon", match.log().names[logged.weapon_name]},
                 {"rewind_seconds", json_of(logged.rewind_seconds)},
                 {"explanation", verdict.text},
                 {"differs", verdict.differs},
                 {"harms", Json::array()},
                 {"footage", std::move(footage)}});
  for (const LoggedHarm& harm : logged.harms) {
    detail["harms"].push_back({{"victim", harm.victim},
                               {"part", match.log().names[harm.part_name]},
                               {"damage", json_of(harm.damage)},
                               {"critical", harm.critical}});
  }
  return detail;
}

}  // namespace

PageCalls viewer_calls(const RecordedMatch& match) {
  return {
      {"open", [&match](const Json&) { return match_opening(match); }},
      {"mesh",
       [&match](const Json& call) {
         return mesh_json(match.context().meshes.get(call.at("id"), Field().field("id"))->data());
       }},
      {"reel",
       [&match](const Json& call) {
         return Reel(match, time_span(match).first + call.at("second").get<double>()).json();
       }},
      {"shot", [&match](const Json& call) { return shot_detail(match, call.at("shot")); }}};
}

}  // namespace salvo
