#include <fmt/chrono.h>

#include <charconv>
#include <iostream>

#include "host/backends/dispatch/select_backend.h"
#include "host/conformance/conformance_run.h"
#include "tools/cli/commands.h"
#include "tools/cli/placement.h"
#include "tools/explain/explain_shot.h"
#include "tools/text/progress.h"
#include "tools/verify/difference.h"

namespace salvo {
namespace {

struct ReplayArguments {
  Placement placement;
  std::string file;
  std::optional<uint64_t> shot;
  ShotChoice choice;
};

/// CLI11 would take -1 for the highest id, and 010 for 8.
std::string to_plain_decimal(std::string& text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    return "must be a whole number from 0 to 18446744073709551615, not " + text;
  text = std::to_string(value);
  return "";
}

std::unique_ptr<Backend> replay_backend(const Placement& placement) {
  return make_backend(
      backend_name(placement), {.threads = thread_count(placement)},
      [](const std::string& warning) { std::cerr << "salvo: " << warning << '\n'; });
}

/// Says so if the recording is from a Salvo whose results may differ.
void note_other_results_version(const RecordingStart& start) {
  if (start.results_version == kResultsVersion) return;
  std::cout << fmt::format(
      "This match has results version {} and this Salvo has {}, so some results may differ.\n"
      "Salvo {} recorded it, and would replay it exactly.\n",
      start.results_version, kResultsVersion, start.salvo_version);
}

/// The first difference between a tick's replay and its record, if any.
std::optional<std::string> tick_difference(const RecordedTick& tick, const v1::PlayResponse& got) {
  const v1::PlayResponse& recorded = tick.response;
  if (got.code() != 0) return "it fails now: " + got.error();
  if (got.SerializeAsString() == recorded.SerializeAsString()) return std::nullopt;
  for (int i = 0; i < std::min(got.results_size(), recorded.results_size()); ++i) {
    if (const auto difference = first_difference(got.results(i), recorded.results(i))) {
      return fmt::format("for shot {} by shooter {}, {} as recorded", tick.request.shots(i).id(),
                         tick.request.shots(i).shooter(), *difference);
    }
  }
  return first_difference(got, recorded).value_or("a field differs") + " as recorded";
}

std::optional<std::string> shot_difference(const RecordedShot& shot) {
  if (auto difference = first_difference(shot.replayed, shot.recorded)) return difference;
  for (size_t n = 0; n < shot.replayed_flights.size(); ++n) {
    const v1::Flight& flight = shot.replayed_flights[n];
    if (const auto difference = first_difference(flight, shot.recorded_flights[n]))
      return fmt::format("in its flight at {:.4f} s, {}", flight.time(), *difference);
  }
  return std::nullopt;
}

int confirm_match(const std::string& file, Backend& backend) {
  RecordingReader reader(file);
  const RecordingStart& start = reader.start();
  note_other_results_version(start);
  Replay replay(start, backend);
  size_t ticks = 0;
  size_t failed_ticks = 0;
  size_t shots = 0;
  std::string problem;
  try {
    Progress progress("Replaying");
    for (RecordedTick tick; reader.next(tick);) {
      progress.show(reader.records().fraction_read());
      if (tick.failed()) {
        ++failed_ticks;
        continue;
      }
      if (const auto difference = tick_difference(tick, replay.play(tick))) {
        problem = fmt::format("{}: tick {} differs: {}", file, tick.request.tick(), *difference);
        break;
      }
      ++ticks;
      shots += tick.request.shots_size();
    }
  } catch (const DamagedFile& damage) {
    problem = damage.what();
  }

  std::cout << fmt::format("recorded  {:%F %T} UTC, by Salvo {}\n",
                           fmt::gmtime(start.unix_microseconds / 1'000'000), start.salvo_version)
            << fmt::format("replayed  on {} ({})\n", backend.name(), backend.device())
            << fmt::format("ticks     {}\nshots     {}\n", ticks, shots);
  if (failed_ticks > 0)
    std::cout << fmt::format("failed    {} more, which the server refused\n", failed_ticks);
  if (!problem.empty()) {
    std::cout << "Every byte is the same up to there.\n" << std::flush;
    throw FileError(problem);
  }
  std::cout << "Every byte is the same.\n";
  if (!reader.why_incomplete().empty())
    std::cout << "The recording is incomplete: " << reader.why_incomplete() << ".\n";
  return 0;
}

int explain_shots(const std::string& file, const ShotChoice& choice, Backend& backend) {
  note_other_results_version(RecordingReader(file).start());
  const Limits limits = highest_limits();
  MeshStore meshes(limits, [](const SharedMesh& /*mesh*/) {});
  std::string text;
  int status = 0;
  const auto explain = [&](const RecordedShot& shot) {
    if (!text.empty()) text += "\n----\n\n";
    text += explain_shot(shot, {limits, meshes}, backend);
    if (shot.tick_error) return;
    const auto difference = shot_difference(shot);
    text += difference
                ? "\nThis is NOT what the server answered: " + *difference + " as recorded.\n"
                : "\nThis is what the server answered, to the byte.\n";
    if (difference) status = 1;
  };
  {
    Progress progress("Replaying");
    for_each_recorded_shot(file, choice, backend, explain,
                           {limits, [&](double fraction) { progress.show(fraction); }});
  }
  std::cout << text;
  return status;
}

}  // namespace

void add_replay_command(CommandLine& line) {
  const auto given = std::make_shared<ReplayArguments>();
  CLI::App& command = line.add("replay", "Recompute a recorded match, or explain one of its shots",
                               "match.salvo --shot 41", [given] {
                                 const std::unique_ptr<Backend> backend =
                                     replay_backend(given->placement);
                                 if (!given->shot) return confirm_match(given->file, *backend);
                                 given->choice.id = *given->shot;
                                 return explain_shots(given->file, given->choice, *backend);
                               });
  command.add_option("FILE", given->file, "A file that salvo serve --record wrote")->required();
  const auto add_id = [&](const char* flag, auto& value, const char* meaning) {
    return command.add_option(flag, value, meaning)
        ->transform(CLI::Validator(to_plain_decimal, ""));
  };
  CLI::Option* shot = add_id("--shot", given->shot, "Explain the shot with this id");
  add_id("--shooter", given->choice.shooter, "Only this shooter's")->needs(shot);
  add_id("--tick", given->choice.tick, "Only in this tick")->needs(shot);
  add_backend_flags(command, given->placement);
}

}  // namespace salvo
