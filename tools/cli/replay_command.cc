#include <fmt/chrono.h>

#include <charconv>
#include <iostream>

#include "host/conformance/conformance_run.h"
#include "tools/cli/commands.h"
#include "tools/cli/placement.h"
#include "tools/text/progress.h"
#include "tools/verify/difference.h"
#include "tools/watch/match_tables.h"
#include "tools/watch/recorded_match.h"
#include "tools/watch/shot_verdict.h"

namespace salvo {
namespace {

struct ReplayArguments {
  Placement placement;
  std::vector<std::string> files;
  std::optional<uint64_t> shot;
  std::optional<uint64_t> tick;
  ShotFilter filter;
  bool lists_shots = false;
  bool lists_players = false;
  bool csv = false;
  bool json = false;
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
      shots += tick.response.results_size();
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
    const ShotVerdict verdict = verdict_on(shot, {limits, meshes}, backend);
    text += verdict.text;
    if (verdict.differs) status = 1;
  };
  {
    Progress progress("Replaying");
    for_each_recorded_shot(file, choice, backend, explain,
                           {limits, [&](double fraction) { progress.show(fraction); }});
  }
  std::cout << text;
  return status;
}

int list_match(const ReplayArguments& given, Backend& backend) {
  std::optional<Progress> progress("Reading");
  const RecordedMatch match(given.files, backend,
                            [&](double fraction) { progress->show(fraction); });
  progress.reset();
  write_table((given.lists_shots ? shots_table : players_table)(match.log(), given.filter),
              given.csv    ? TableFormat::kCsv
              : given.json ? TableFormat::kJson
                           : TableFormat::kText,
              std::cout);
  for (const std::string& note : match.notes()) std::cerr << "salvo: " << note << '\n';
  return match.is_damaged() ? 1 : 0;
}

int replay(const ReplayArguments& given) {
  const bool lists = given.lists_shots || given.lists_players;
  if (!lists && (given.csv || given.json || given.filter.victim))
    throw CLI::ValidationError("--csv, --json and --victim need --shots or --players");
  if (!lists && !given.shot && given.filter.shooter)
    throw CLI::ValidationError("--shooter requires --shot, --shots or --players");
  if (!lists && given.files.size() > 1)
    throw CLI::ValidationError("only --shots and --players take several files");
  const std::unique_ptr<Backend> backend = make_local_backend(given.placement);
  if (lists) return list_match(given, *backend);
  if (!given.shot) return confirm_match(given.files[0], *backend);
  return explain_shots(given.files[0], {*given.shot, given.filter.shooter, given.tick}, *backend);
}

}  // namespace

void add_replay_command(CommandLine& line) {
  const auto given = std::make_shared<ReplayArguments>();
  CLI::App& command =
      line.add("replay", "Recompute a recorded match, list its shots or players, or explain a shot",
               "match.salvo --shot 41", [given] { return replay(*given); });
  command
      .add_option("FILE", given->files,
                  "A file that salvo serve --record wrote; for a list, all those of one match")
      ->required();
  const auto add_id = [&](const char* flag, auto& value, const char* meaning) {
    return command.add_option(flag, value, meaning)
        ->transform(CLI::Validator(to_plain_decimal, ""));
  };
  CLI::Option* shot = add_id("--shot", given->shot, "Explain the shot with this id");
  add_id("--tick", given->tick, "Only in this tick")->needs(shot);
  CLI::Option* shots =
      command.add_flag("--shots", given->lists_shots, "List the shots")->excludes(shot);
  command.add_flag("--players", given->lists_players, "List each shooter's figures and flags")
      ->excludes(shot, shots);
  add_id("--shooter", given->filter.shooter, "Only this shooter's shots");
  add_id("--victim", given->filter.victim, "Only shots that harmed this entity");
  CLI::Option* csv = command.add_flag("--csv", given->csv, "List as CSV");
  command.add_flag("--json", given->json, "List as JSON")->excludes(csv);
  add_backend_flags(command, given->placement);
}

}  // namespace salvo
