#include "service/recording/recorded_shot.h"

#include <fmt/format.h>

#include <set>

#include "host/backends/reference/reference_backend.h"
#include "service/engine/write_result.h"
#include "service/recording/sent_world.h"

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
        if (!fits(choice, tick.request, shot)) continue;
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

}  // namespace

void for_each_recorded_shot(const std::filesystem::path& recording, const ShotChoice& choice,
                            Backend& backend, const std::function<void(RecordedShot&)>& visit,
                            const ShotSearch& search) {
  const size_t tick_count = ticks_to_replay(recording, choice, search.show_progress);
  RecordingReader reader(recording);
  Replay replay(reader.start(), backend, search.limits);
  SentWorld world;
  RecordedTick tick;
  for (size_t done = 0; done < tick_count && reader.next(tick); ++done) {
    if (search.show_progress)
      search.show_progress(0.5 + 0.5 * static_cast<double>(done) / static_cast<double>(tick_count));
    const auto is_wanted = [&](const v1::Shot& shot) { return fits(choice, tick.request, shot); };
    const bool has_wanted = std::ranges::any_of(tick.request.shots(), is_wanted);
    if (tick.failed()) {
      RecordedShot lost{tick.request.tick(), tick.response.error()};
      if (has_wanted) visit(lost);
      continue;
    }

    // These do not affect shots.
    tick.request.clear_sight();
    tick.request.clear_casts();
    std::vector<RecoilState> bursts;
    const v1::PlayResponse response = replay.play(tick, [&](const Job& job) {
      if (has_wanted) bursts = bursts_continued(job, replay.match().recoil);
    });
    if (response.code() != 0)
      reader.records().report_damage("cannot be played: " + response.error());
    if (response.results_size() != tick.response.results_size())
      reader.records().report_damage("does not have a result for each shot");
    world.add(tick.request, response, replay.match());
    if (!has_wanted) continue;

    auto burst = bursts.begin();
    for (int i = 0; i < response.results_size(); ++i) {
      const RecoilState state =
          response.results(i).status() != v1::STATUS_INVALID ? *burst++ : RecoilState{};
      if (!is_wanted(tick.request.shots(i))) continue;
      RecordedShot found{tick.request.tick(), std::nullopt,
                         world.as_request(replay.match().history, replay.context().meshes),
                         tick.response.results(i), response.results(i)};
      v1::Shot& shot = *found.request.add_shots() = tick.request.shots(i);
      if (state.exists != 0) write(state, *shot.mutable_state());
      found.request.set_detail(v1::DETAIL_HITS);
      visit(found);
    }
  }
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
  if (best->replayed.SerializeAsString() != best->recorded.SerializeAsString())
    refuse("does not give its recorded result: salvo replay says why");
  return std::move(best->request);
}

v1::FireRequest request_for_recorded_shot(const std::filesystem::path& recording,
                                          uint64_t shot_id) {
  return request_for_recorded_shot(recording, ShotChoice{shot_id});
}

}  // namespace salvo
