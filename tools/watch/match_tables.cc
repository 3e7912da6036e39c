#include "tools/watch/match_tables.h"

#include <fmt/format.h>

namespace salvo {
namespace {

/// A player who flicks now and then is not flagged for it.
constexpr size_t kLeastSnaps = 3;
constexpr size_t kHitsPerSnap = 5;

Json rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  if (!std::isfinite(value * scale)) return nullptr;
  value = std::round(value * scale) / scale;
  return std::abs(value) < 1e15 && value == std::round(value) ? Json(static_cast<int64_t>(value))
                                                              : Json(value);
}

bool passes(const ShotFilter& filter, const LoggedShot& shot) {
  return filter.shooter.value_or(shot.shooter) == shot.shooter &&
         (!filter.victim ||
          std::ranges::count(shot.harms, *filter.victim, &LoggedHarm::victim) > 0);
}

struct PlayerTally {
  uint32_t team = 0;
  size_t hits = 0;
  size_t criticals = 0;
  double damage = 0;
  float least_interval_seconds = kUnknown;
  float most_muzzle_distance = kUnknown;
  std::vector<float> rewinds;
  std::array<size_t, kFlagCount> flagged{};

  void add(const LoggedShot& shot, std::optional<uint32_t> victim) {
    team = shot.team;
    hits += shot.hit_a_player() ? 1 : 0;
    criticals += shot.was_critical() ? 1 : 0;
    for (const LoggedHarm& harm : shot.harms) {
      if (victim ? harm.victim == *victim : harm.is_player) damage += harm.stale ? 0 : harm.damage;
    }
    least_interval_seconds = std::fmin(least_interval_seconds, shot.seconds_since_last);
    most_muzzle_distance = std::fmax(most_muzzle_distance, shot.muzzle_distance);
    rewinds.push_back(shot.rewind_seconds);
    for (size_t flag = 0; flag < kFlagCount; ++flag) flagged[flag] += shot.flags[flag] ? 1 : 0;
  }

  [[nodiscard]] Json row(uint32_t player) {
    const size_t snaps = flagged[static_cast<size_t>(Flag::kAimSnap)];
    Json flags = Json::object();
    for (size_t flag = 0; flag < kFlagCount; ++flag) {
      if (flagged[flag] > 0) flags[kFlagWords[flag].key] = flagged[flag];
    }
    if (snaps < kLeastSnaps || snaps * kHitsPerSnap < hits) flags.erase("aim_snap");
    return {player,
            team,
            rewinds.size(),
            hits,
            rounded(static_cast<double>(hits) / static_cast<double>(rewinds.size()), 3),
            criticals,
            rounded(damage, 1),
            rounded(1000.0 * least_interval_seconds, 1),
            rounded(1000.0 * median_of(rewinds), 1),
            rounded(1000.0 * std::ranges::max(rewinds), 1),
            rounded(most_muzzle_distance, 2),
            snaps,
            flags};
  }
};

/// Flags are a list for a shot, and counts for a player.
std::string cell_text(const Json& cell) {
  if (cell.is_null()) return "";
  if (cell.is_string()) return cell;
  if (!cell.is_structured()) return text_of(cell);
  std::string text;
  for (const auto& [key, value] : cell.items())
    text += (text.empty() ? "" : " ") + (cell.is_object() ? key + ':' : "") + cell_text(value);
  return text;
}

std::string csv_cell(const Json& cell) {
  std::string text = cell_text(cell);
  if (!cell.is_string() || text.empty()) return text;
  // A spreadsheet would run it as a formula.
  const size_t first = std::min(text.find_first_not_of(' '), text.size() - 1);
  if (std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos)
    text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// A name could hold a terminal's commands.
std::string terminal_cell(const Json& cell) {
  std::string text = cell_text(cell);
  if (text.empty()) return "-";
  if (!cell.is_string()) return text;
  const std::string quoted = in_quotes(text);
  return quoted.size() == text.size() + 2 ? text : quoted;
}

void write_aligned(const MatchTable& table, std::ostream& out) {
  std::vector<size_t> widths(table.columns.size());
  std::vector<bool> is_number(widths.size());
  const auto measure = [&](const Json& cells) {
    for (size_t n = 0; n < widths.size(); ++n) {
      widths[n] = std::max(widths[n], terminal_cell(cells[n]).size());
      is_number[n] = is_number[n] || cells[n].is_number();
    }
  };
  const auto write = [&](const Json& cells) {
    std::string line;
    for (size_t n = 0; n < widths.size(); ++n) {
      const std::string text = terminal_cell(cells[n]);
      line += is_number[n] ? fmt::format("{:>{}}  ", text, widths[n])
                           : fmt::format("{:<{}}  ", text, widths[n]);
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  };
  measure(table.columns);
  table.for_each_row(measure);
  write(table.columns);
  table.for_each_row(write);
}

}  // namespace

MatchTable shots_table(const ShotLog& log, const ShotFilter& filter) {
  return {{"time", "tick", "shooter", "shot", "weapon", "victim", "part", "damage", "critical",
           "stale", "interval_ms", "rewind_ms", "muzzle_distance", "turn_degrees", "flags"},
          [&log, filter](const auto& visit) {
            for (const LoggedShot& shot : log.shots) {
              if (!passes(filter, shot)) continue;
              Json flags = Json::array();
              for (size_t flag = 0; flag < kFlagCount; ++flag) {
                if (shot.flags[flag]) flags.push_back(kFlagWords[flag].key);
              }
              const auto visit_row = [&](const LoggedHarm* harm) {
                const bool harms = harm != nullptr;
                visit(Json{rounded(shot.time, 4), shot.tick, shot.shooter, shot.id,
                           log.names[shot.weapon_name], harms ? Json(harm->victim) : Json(),
                           harms ? Json(log.names[harm->part_name]) : Json(),
                           json_of(harms ? harm->damage : 0), harms && harm->critical,
                           harms && harm->stale, rounded(1000.0 * shot.seconds_since_last, 1),
                           rounded(1000.0 * shot.rewind_seconds, 1),
                           rounded(shot.muzzle_distance, 2), rounded(shot.turn_degrees, 1), flags});
              };
              if (shot.harms.empty()) visit_row(nullptr);
              for (const LoggedHarm& harm : shot.harms) {
                if (filter.victim.value_or(harm.victim) == harm.victim) visit_row(&harm);
              }
            }
          }};
}

MatchTable players_table(const ShotLog& log, const ShotFilter& filter) {
  return {
      {"player", "team", "shots", "hits", "accuracy", "criticals", "damage", "least_interval_ms",
       "rewind_ms", "most_rewind_ms", "muzzle_distance", "aim_snaps", "flags"},
      [&log, filter](const auto& visit) {
        std::map<uint32_t, PlayerTally> players;
        for (const LoggedShot& shot : log.shots) {
          if (passes(filter, shot)) players[shot.shooter].add(shot, filter.victim);
        }
        for (auto& [player, tally] : players) visit(tally.row(player));
      }};
}

Json row_object(const MatchTable& table, const Json& cells) {
  Json row;
  for (size_t n = 0; n < table.columns.size(); ++n) row[table.columns[n]] = cells[n];
  return row;
}

void write_table(const MatchTable& table, TableFormat format, std::ostream& out) {
  if (format == TableFormat::kText) return write_aligned(table, out);
  if (format == TableFormat::kJson) {
    const char* separator = "\n";
    out << '[';
    table.for_each_row([&](const Json& cells) {
      out << std::exchange(separator, ",\n") << text_of(row_object(table, cells));
    });
    out << "\n]\n";
    return;
  }
  const auto write = [&](const Json& cells) {
    for (size_t n = 0; n < cells.size(); ++n) out << (n > 0 ? "," : "") << csv_cell(cells[n]);
    out << '\n';
  };
  write(table.columns);
  table.for_each_row(write);
}

}  // namespace salvo
