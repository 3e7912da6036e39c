#include "host/formats/number_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/formats/table_layout.h"
#include "host/formats/tokens.h"
#include "kernels/math/scalar.h"

namespace salvo {
namespace {

/// Makes sure that no point or comma of a table separates thousands: "1,234" is read only where
/// the rest of the file shows which it is.
class DecimalMark {
 public:
  explicit DecimalMark(std::string_view file_name) : file_name_(file_name) {}

  void see(std::string_view number, size_t line) {
    const size_t at = number.find_first_of(".,");
    if (at == std::string_view::npos) return;
    if (mark_ == 0) {
      mark_ = number[at];
      first_number_ = number;
      first_line_ = line;
    }
    if (number[at] != mark_) {
      throw FileError(file_name_, line,
                      fmt::format("{} and {} on line {} mix points and commas; use one decimal "
                                  "mark and no thousands separators",
                                  excerpt(number), excerpt(first_number_), first_line_));
    }
    proven_ = proven_ || !may_group_thousands(number, at);
  }

  void check(char delimiter) const {
    const char usual_mark = delimiter == ';' ? ',' : '.';
    if (mark_ == 0 || mark_ == usual_mark || proven_) return;
    throw FileError(file_name_, first_line_,
                    fmt::format("{} is ambiguous: its '{}' may separate thousands or decimals; "
                                "write decimals with '{}' and no thousands separators",
                                excerpt(first_number_), mark_, usual_mark));
  }

 private:
  static bool may_group_thousands(std::string_view number, size_t mark_at) {
    const size_t first_digit = number.find_first_of("0123456789");
    return first_digit < mark_at && mark_at - first_digit <= 3 && number[first_digit] != '0' &&
           number.size() - mark_at == 4 && number.find_first_of("eE") == std::string_view::npos;
  }

  std::string_view file_name_;
  char mark_ = 0;
  bool proven_ = false;
  std::string_view first_number_;
  size_t first_line_ = 0;
};

void check_row_width(const CsvRow& row, const TableLayout& layout, std::string_view file_name) {
  size_t width = row.fields.size();
  while (row.fields[width - 1].empty()) --width;
  if (width <= layout.width) return;
  throw FileError(
      file_name, row.line,
      layout.header.empty()
          ? fmt::format("the row has {} fields, not {}; with more, the table needs a header", width,
                        layout.width)
          : fmt::format("the row has {} fields, but the header has {}", width, layout.width));
}

float read_cell(std::string_view cell, std::string_view column, std::string_view file_name,
                size_t line) {
  if (cell.empty()) throw FileError(file_name, line, fmt::format("{} is missing", column));
  const std::optional<float> value = parse_cell(cell);
  if (value && std::isfinite(*value)) return *value;
  const bool grouped =
      std::count(cell.begin(), cell.end(), ',') + std::count(cell.begin(), cell.end(), '.') > 1;
  throw FileError(file_name, line,
                  fmt::format("{} is {}, which is not a {}number{}", column, excerpt(cell),
                              value ? "finite " : "",
                              grouped ? "; write it without thousands separators" : ""));
}

struct NumberTable {
  std::vector<float> values;
  std::vector<size_t> line_of_row;
};

NumberTable read_table(const std::filesystem::path& path, const std::vector<std::string>& columns) {
  const std::string file_name = display_name(path);
  const std::string text = decode_text(read_bytes(path), file_name, LegacyText::kReadAsWindows1252);
  const TableLayout layout = find_table_layout(text, file_name, columns);

  NumberTable table;
  DecimalMark mark(file_name);
  CsvReader reader(text, layout.delimiter);
  for (CsvRow row; reader.next(row);) {
    if (row.line < layout.first_line || row.fields == layout.header) continue;
    if (row.has_unclosed_quote) throw FileError(file_name, row.line, "a quote is not closed");
    if (is_comment_row(row, layout.width)) continue;
    check_row_width(row, layout, file_name);
    row.fields.resize(layout.width);
    for (size_t column = 0; column < columns.size(); ++column) {
      const std::string_view cell = row.fields[layout.field_of_column[column]];
      table.values.push_back(read_cell(cell, columns[column], file_name, row.line));
      mark.see(cell, row.line);
    }
    table.line_of_row.push_back(row.line);
  }
  mark.check(layout.delimiter);
  return table;
}

}  // namespace

std::vector<float> read_number_table(const std::filesystem::path& path,
                                     const std::vector<std::string>& columns) {
  return read_table(path, columns).values;
}

std::vector<float> read_ray_table(const std::filesystem::path& path) {
  const std::vector<std::string> columns = {"ox", "oy", "oz", "dx", "dy", "dz"};
  NumberTable table = read_table(path, columns);
  for (size_t row = 0; row < table.line_of_row.size(); ++row) {
    const float* origin = &table.values[row * columns.size()];
    const float* direction = origin + 3;
    for (size_t axis = 0; axis < 3; ++axis) {
      if (std::abs(origin[axis]) <= kMaxCoordinate) continue;
      throw FileError(display_name(path), table.line_of_row[row],
                      fmt::format("{} is {}, past the largest coordinate, {}", columns[axis],
                                  origin[axis], kMaxCoordinate));
    }
    if (direction[0] == 0 && direction[1] == 0 && direction[2] == 0) {
      throw FileError(display_name(path), table.line_of_row[row],
                      "the direction (dx, dy, dz) is zero");
    }
  }
  return std::move(table.values);
}

std::string csv_field(std::string_view text) {
  // Quotes do not stop a spreadsheet from running a formula; a leading apostrophe does.
  const size_t first = text.find_first_not_of(" \t\r\n");
  const bool is_formula = first != std::string_view::npos && text.find_first_of("=+-@") == first;
  const bool needs_quotes =
      text.find_first_of(",;\"\t\r\n") != std::string_view::npos || trim(text) != text;
  std::string field = is_formula ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return needs_quotes ? '"' + field + '"' : field;
}

}  // namespace salvo
