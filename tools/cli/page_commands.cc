// The commands that serve a page to a browser.
#include <csignal>
#include <iostream>

#include "tools/cli/commands.h"
#include "tools/cli/level_flags.h"
#include "tools/cli/placement.h"
#include "tools/range/firing_range.h"
#include "tools/text/progress.h"
#include "tools/watch/match_viewer.h"

namespace salvo {
namespace {

struct PageArguments {
  Placement placement;
  std::vector<std::string> files;
  int port = 0;
  LevelArgument level;
  std::string unit = "m";
};

const std::map<std::string, float>& units_per_metre() {
  static const std::map<std::string, float> units{
      {"m", 1}, {"cm", 100}, {"in", 1 / 0.0254F}, {"ft", 1 / 0.3048F}};
  return units;
}

/// Nothing needs tidying up, so a signal may simply end the program.
[[noreturn]] void serve_page(PageCalls calls, int port) {
  const PageServer server(std::move(calls), port);
  std::cout << "Open " << server.address() << " in a browser. Ctrl+C stops it.\n" << std::flush;
  while (true) pause();
}

[[noreturn]] void open_range(const PageArguments& given) {
  const std::unique_ptr<Engine> engine = make_engine(given.placement);
  FiringRange range(*engine, std::vector<WeaponFile>(given.files.begin(), given.files.end()),
                    level_or_arena(given.level), {given.unit, units_per_metre().at(given.unit)});
  serve_page(range.calls(), given.port);
}

[[noreturn]] void watch_match(const PageArguments& given) {
  const std::unique_ptr<Backend> backend = make_local_backend(given.placement);
  std::optional<Progress> progress("Reading");
  const RecordedMatch match(given.files, *backend,
                            [&](double fraction) { progress->show(fraction); });
  progress.reset();
  for (const std::string& note : match.notes()) print_warning(note);
  serve_page(viewer_calls(match), given.port);
}

}  // namespace

void add_page_commands(CommandLine& line) {
  const auto given = std::make_shared<PageArguments>();
  CLI::App& range = line.add("range", "Shoot and tune weapons in a browser", "weapons.json",
                             [given]() -> int { open_range(*given); });
  range.add_option("WEAPONS", given->files, "Files to edit (default: the example weapons)");
  range.add_option("--level", given->level.file,
                   "A level in metres with Y up (default: the built-in arena)");
  add_selection_flags(range, given->level.selection);
  range.add_option("--unit", given->unit, "Of the lengths in the weapon files")
      ->check(CLI::IsMember({"m", "cm", "in", "ft"}))
      ->capture_default_str();

  CLI::App& watch = line.add("watch", "Watch a recorded match in a browser", "match.salvo",
                             [given]() -> int { watch_match(*given); });
  watch.add_option("RECORDING", given->files, "The files of one match, in any order")->required();

  for (CLI::App* command : {&range, &watch}) {
    add_number(*command, "--port", given->port, "On 127.0.0.1; 0 for any that is free", 0, 65535);
    add_backend_flags(*command, given->placement);
  }
}

}  // namespace salvo
