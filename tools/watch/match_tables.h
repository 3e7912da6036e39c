// A match's shots and players, as rows for a terminal, a spreadsheet, a program or the page.
#pragma once

#include <ostream>

#include "tools/watch/shot_log.h"
#include "tools/web/json.h"

namespace salvo {

struct ShotFilter {
  std::optional<uint32_t> shooter;
  std::optional<uint32_t> victim;
};

/// Its rows are made anew each time, since a long match's would not fit in memory.
struct MatchTable {
  std::vector<std::string> columns;
  std::function<void(const std::function<void(const Json& cells)>&)> for_each_row;
};

/// A row for each victim of each shot, and one for a shot that had none. The log must outlive it.
[[nodiscard]] MatchTable shots_table(const ShotLog& log, const ShotFilter& filter);

/// A row for each shooter. With a victim, only the shots that harmed it count.
[[nodiscard]] MatchTable players_table(const ShotLog& log, const ShotFilter& filter);

enum class TableFormat : uint8_t { kText, kCsv, kJson };

void write_table(const MatchTable& table, TableFormat format, std::ostream& out);

/// Its cells by the names of their columns.
[[nodiscard]] Json row_object(const MatchTable& table, const Json& cells);

}  // namespace salvo
