#include "service/recording/recorded_shot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <set>

#include "host/backends/reference/reference_backend.h"
#include "service/engine/write_result.h"
#include "service/recording/followed_shot.h"

namespace salvo {
namespace {

bool fits(const ShotChoice& choice, const v1::PlayRequest& request, const v1::Shot& shot) {
  return shot.id() == choice.id && choice.shooter.value_or(shot.shooter()) == shot.shooter() &&
         choice.tick.value_or(request.tick()) == request.tick();
}

template <class Numbers>
std::string some_of(const Numbers& numbers) {
  constexpr size_t kMostListed = 12;
  const auto end = std::next(numbers.begin(), std::min(numbers.size(), kMostListed));
  return fmt::format("{}{}", fmt::join(numbers.begin(), end, ", "),
                     end != numbers.end() ? ", ..." : "");
}

/// The number of ticks up to the last one with a matching shot. Corruption after that is ignored.
size_t ticks_to_replay(const std::filesystem::path& path, const ShotChoice& choice,
                       const std::function<void(double)>& show_progress) {
  RecordingReader reader(path);
  std::set<uint32_t> shooters;
  size_t count = 0;
  size_t needed = 0;
  try {
    for (RecordedTick tick; reader.next(tick);) {
      ++count;
      for (const v1::Shot& shot : tick.request.shots()) {
        // The ticks that follow a checkpoint were fired on the stream before.
        const bool was_fired = tick.failed() || !tick.response.results().empty();
        if (!was_fired || !fits(choice, tick.request, shot)) continue;
        shooters.insert(shot.shooter());
        needed = count;
      }
      if (show_progress) show_progress(reader.records().fraction_read() / 2);
    }
  } catch (const DamagedFile&) {
    // Unless both shooter and tick are given, the unreadable rest could hold another match.
    if (shooters.empty() || !choice.shooter || !choice.tick) throw;
  }
  if (shooters.size() > 1) {
    throw FileError(path.string(),
                    fmt::format("{} shooters have a shot {}: choose one of {} with --shooter",
                                shooters.size(), choice.id, some_of(shooters)));
  }
  if (!shooters.empty()) return needed;
  std::string problem = fmt::format("there is no shot {}", choice.id);
  if (choice.shooter) problem += fmt::format(" by shooter {}", *choice.shooter);
  if (choice.tick) problem += fmt::format(" in tick {}", *choice.tick);
  if (!reader.why_incomplete().empty()) problem += ", but " + reader.why_incomplete();
  throw FileError(path.string(), problem);
}

/// For each valid shot, the burst that it carried on, if any. `memory` is from before the tick.
std::vector<RecoilState> bursts_continued(const Job& job, RecoilMemory memory) {
  const Setup& setup = job.scene.setup();
  std::vector<RecoilState> states;
  job.fire.for_each_report([&](const ShotReport& report) {
    const Shot& shot = report.shot;
    const std::string& weapon = setup.weapon_name(shot.weapon);
    const RecoilState found = memory.find(shot.shooter, weapon);
    const Recoil& recoil = weapon_of(setup.view(), shot).recoil;
    const bool carries_on = recoil.enabled && shot.continues && !shot.state_given &&
                            recoil_at(recoil, found, shot.time).in_burst;
    states.push_back(carries_on ? found : RecoilState{});
    if (report.outcome.state.exists != 0)
      memory.keep(shot.shooter, weapon, report.outcome.state, 0);
  });
  return states;
}

/// Replays ticks, and holds the shots that fit a choice until their projectiles have landed.
class ShotCollector {
 public:
  ShotCollector(Playhead& playhead, const ShotChoice& choice)
      : playhead_(playhead), choice_(choice) {}

  [[nodiscard]] bool is_waiting() const { return !shots_.empty(); }

  void play(RecordedTick& tick) {
    const auto is_wanted = [&](const v1::Shot& shot) { return fits(choice_, tick.request, shot); };
    const bool has_wanted = std::ranges::any_of(tick.request.shots(), is_wanted);
    if (tick.failed()) {
      if (has_wanted) shots_.emplace_back(RecordedShot{tick.request.tick(), tick.response.error()});
      return;
    }

    // These do not affect shots.
    tick.request.clear_sight();
    tick.request.clear_casts();
    std::vector<RecoilState> bursts;
    std::vector<FollowUps> follow_ups;
    const v1::PlayResponse response = playhead_.play(tick, [&](const Job& job) {
      if (!has_wanted) return;
      bursts = bursts_continued(job, playhead_.match().recoil);
      follow_ups = job.follow_ups_of_shots;
      follow_ups.resize(bursts.size());
    });
    const RecordReader& records = playhead_.reader().records();
    if (response.results_size() != tick.response.results_size())
      records.report_damage("does not have a result for each shot");
    if (response.flights_size() != tick.response.flights_size())
      records.report_damage("does not list each flight");
    for (FollowedShot& shot : shots_) {
      if (!shot.is_in_flight()) continue;
      shot.add_world(tick.request, response, playhead_.match());
      shot.add_flights(tick, response);
    }
    if (!has_wanted) return;

    size_t valid = 0;
    for (int i = 0; i < response.results_size(); ++i) {
      const bool is_valid = response.results(i).status() != v1::STATUS_INVALID;
      if (is_wanted(tick.request.shots(i))) {
        add_shot(tick, response, i, is_valid ? bursts[valid] : RecoilState{},
                 is_valid ? follow_ups[valid].flights : IndexRange{});
      }
      valid += is_valid ? 1 : 0;
    }
  }

  /// In the order that they were fired.
  void hand_over(const std::function<void(RecordedShot&)>& visit, bool even_in_flight) {
    for (; is_waiting() && (even_in_flight || !shots_.front().is_in_flight()); shots_.pop_front()) {
      RecordedShot found = shots_.front().finish(playhead_.context(), playhead_.backend());
      visit(found);
    }
  }

 private:
  void add_shot(const RecordedTick& tick, const v1::PlayResponse& response, int index,
                const RecoilState& state, IndexRange flights) {
    const History& history = playhead_.match().history;
    RecordedShot found{tick.request.tick(), std::nullopt,
                       playhead_.world().as_request(history, playhead_.context().meshes),
                       tick.response.results(index), response.results(index)};
    v1::Shot& shot = *found.request.add_shots() = tick.request.shots(index);
    if (state.exists != 0) write(state, *shot.mutable_state());
    found.request.set_detail(v1::DETAIL_HITS);
    if (flights.count == 0) {
      shots_.emplace_back(std::move(found));
    } else {
      shots_.emplace_back(std::move(found), flights, playhead_.world(), history)
          .add_flights(tick, response);
    }
  }

  Playhead& playhead_;
  const ShotChoice& choice_;
  std::deque<FollowedShot> shots_;
};

/// Leaves a tick with its world, and with the flights of one shot.
void drop_other_shots(const v1::Shot& shot, RecordedTick& tick) {
  tick.request.clear_shots();
  tick.request.clear_flights();
  tick.response.clear_results();
  auto& flights = *tick.response.mutable_flights();
  flights.erase(std::remove_if(flights.begin(), flights.end(),
                               [&](const v1::Flight& flight) {
                                 return flight.shooter() != shot.shooter() ||
                                        flight.shot() != shot.id();
                               }),
                flights.end());
}

}  // namespace

RecordedShot recorded_shot_at(Playhead& playhead, const ShotPlace& place) {
  RecordingReader& reader = playhead.reader();
  RecordedTick tick;
  while (reader.records().place().offset < place.tick_offset && reader.next(tick))
    playhead.follow_world(tick);
  if (!reader.next(tick) ||
      place.index >= std::min(tick.request.shots_size(), tick.response.results_size()))
    reader.records().report_damage("no longer has the shot");

  v1::Shot shot = tick.request.shots(place.index);
  const v1::ShotResult result = tick.response.results(place.index);
  if (place.continued.exists != 0) write(place.continued, *shot.mutable_state());
  drop_other_shots(shot, tick);
  *tick.request.add_shots() = shot;
  *tick.response.add_results() = result;

  const ShotChoice choice{shot.id(), shot.shooter()};
  ShotCollector collector(playhead, choice);
  RecordedShot found;
  const auto take = [&](RecordedShot& followed) { found = std::move(followed); };
  collector.play(tick);
  for (collector.hand_over(take, false); collector.is_waiting() && reader.next_undamaged(tick);
       collector.hand_over(take, false)) {
    drop_other_shots(shot, tick);
    collector.play(tick);
  }
  collector.hand_over(take, true);
  return found;
}

void for_each_recorded_shot(const std::filesystem::path& recording, const ShotChoice& choice,
                            Backend& backend, const std::function<void(RecordedShot&)>& visit,
                            const ShotSearch& search) {
  const size_t tick_count = ticks_to_replay(recording, choice, search.show_progress);
  Playhead playhead(recording, backend, search.limits);
  RecordingReader& reader = playhead.reader();
  ShotCollector collector(playhead, choice);
  RecordedTick tick;
  for (size_t done = 0; done < tick_count && reader.next(tick); ++done) {
    if (search.show_progress)
      search.show_progress(0.5 + 0.5 * static_cast<double>(done) / static_cast<double>(tick_count));
    collector.play(tick);
    collector.hand_over(visit, false);
  }
  while (collector.is_waiting() && reader.next_undamaged(tick)) {
    collector.play(tick);
    collector.hand_over(visit, false);
  }
  collector.hand_over(visit, true);
}

v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                          const ShotChoice& choice) {
  const auto refuse = [&](const std::string& problem) {
    throw FileError(recording.string(), fmt::format("shot {} {}", choice.id, problem));
  };
  // Lower is preferred: a whole shot, then a segment, then a dry shot, then a failed tick.
  const auto rank_of = [](const RecordedShot& found) {
    if (found.tick_error) return 3;
    const v1::Shot& shot = found.request.shots(0);
    return shot.dry() ? 2 : shot.has_segment() ? 1 : 0;
  };
  ReferenceBackend backend;
  std::optional<RecordedShot> best;
  std::set<uint64_t> ticks;
  for_each_recorded_shot(recording, choice, backend, [&](RecordedShot& found) {
    if (!best || rank_of(found) < rank_of(*best)) {
      ticks = {found.tick};
      best = std::move(found);
    } else if (rank_of(found) == rank_of(*best)) {
      ticks.insert(found.tick);
    }
  });
  if (!best) refuse("is no longer in the file");
  if (best->tick_error)
    refuse(
        fmt::format("is in tick {}, which failed: {}", best->tick, printable(*best->tick_error)));
  if (ticks.size() > 1)
    refuse(
        fmt::format("is in {} ticks: choose one of {} with --tick", ticks.size(), some_of(ticks)));
  const auto same_bytes = [](const auto& a, const auto& b) {
    return a.SerializeAsString() == b.SerializeAsString();
  };
  if (!same_bytes(best->replayed, best->recorded) ||
      !std::ranges::equal(best->replayed_flights, best->recorded_flights, same_bytes))
    refuse("does not give its recorded result: salvo replay says why");
  if (!best->stands_alone)
    refuse("flies differently in a request of its own, as when the setup changes under a flight");
  return std::move(best->request);
}

v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                          uint64_t shot_id) {
  return request_for_recorded_shot(recording, ShotChoice{shot_id});
}

}  // namespace salvo
