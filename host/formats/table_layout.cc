#include "host/formats/table_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

constexpr size_t kRowsSearchedForHeader = 100;

/// The first rows, as one delimiter splits them.
struct TableSample {
  char delimiter = ',';
  std::vector<CsvRow> rows;
  size_t header_row = 0;  ///< The first of those that name the most columns.
  size_t columns_named = 0;
  size_t numbers = 0;
};

/// "# O_X (m)" gives "ox".
std::string column_key(std::string_view name) {
  std::string key = to_lower(name.substr(0, name.find_first_of("([")));
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '#'; });
  return key;
}

std::vector<size_t> fields_named(const CsvRow& row, std::string_view column) {
  const std::string key = column_key(column);
  std::vector<size_t> found;
  for (size_t field = 0; field < row.fields.size(); ++field) {
    if (column_key(row.fields[field]) == key) found.push_back(field);
  }
  return found;
}

size_t count_numbers(const CsvRow& row) {
  return std::count_if(row.fields.begin(), row.fields.end(),
                       [](std::string_view field) { return parse_cell(field).has_value(); });
}

size_t count_filled(const CsvRow& row) {
  return row.fields.size() - std::count(row.fields.begin(), row.fields.end(), std::string_view());
}

TableSample sample_table(std::string_view text, char delimiter,
                         const std::vector<std::string>& columns) {
  TableSample sample{.delimiter = delimiter};
  CsvReader reader(text, delimiter);
  for (CsvRow row; sample.rows.size() < kRowsSearchedForHeader && reader.next(row);) {
    size_t named = 0;
    for (const std::string& column : columns) named += !fields_named(row, column).empty();
    if (named > sample.columns_named) {
      sample.columns_named = named;
      sample.header_row = sample.rows.size();
    }
    sample.numbers += count_numbers(row);
    sample.rows.push_back(row);
  }
  return sample;
}

TableSample best_sample(std::string_view text, const std::vector<std::string>& columns) {
  const auto merit = [](const TableSample& sample) {
    return std::pair(sample.columns_named, sample.numbers);
  };
  TableSample best = sample_table(text, ',', columns);
  for (const char delimiter : {';', '\t', '|', ' '}) {
    TableSample sample = sample_table(text, delimiter, columns);
    // Spaces split a title such as "x y z of the eyes" too, so they must split the numbers as well.
    if (delimiter == ' ' && sample.numbers < best.numbers) continue;
    if (merit(sample) > merit(best)) best = std::move(sample);
  }
  return best;
}

std::string list_columns(const std::vector<std::string>& columns) {
  std::string list;
  for (const std::string& column : columns) list += (list.empty() ? "" : ", ") + column;
  return list;
}

TableLayout layout_from_header(const TableSample& sample, std::string_view file_name,
                               const std::vector<std::string>& columns) {
  const CsvRow& header = sample.rows[sample.header_row];
  TableLayout layout{sample.delimiter, header.line + 1, header.fields, header.fields.size()};
  for (const std::string& column : columns) {
    const std::vector<size_t> fields = fields_named(header, column);
    if (fields.size() != 1) {
      throw FileError(
          file_name, header.line,
          fmt::format("the header has {} column {}; it needs one each of {}",
                      fields.empty() ? "no" : "more than one", column, list_columns(columns)));
    }
    layout.field_of_column.push_back(fields[0]);
  }
  for (size_t above = 0; above < sample.header_row; ++above) {
    const CsvRow& row = sample.rows[above];
    if (count_numbers(row) >= columns.size() && !is_comment_row(row, layout.width)) {
      throw FileError(file_name, row.line, "this row of numbers is above the header");
    }
  }
  return layout;
}

TableLayout layout_without_header(const TableSample& sample, std::string_view file_name,
                                  const std::vector<std::string>& columns) {
  TableLayout layout{.delimiter = sample.delimiter, .width = columns.size()};
  for (size_t field = 0; field < columns.size(); ++field) layout.field_of_column.push_back(field);
  for (const CsvRow& row : sample.rows) {
    if (is_comment_row(row, layout.width)) continue;
    // A damaged first row must not pass for a title, so a row that may be data is read as data.
    const size_t filled = count_filled(row);
    const size_t numbers = count_numbers(row);
    const bool is_full = filled >= columns.size();
    if (2 * numbers > filled || parse_cell(row.fields[0]) ||
        (is_full && numbers > 0 && sample.delimiter != ' ')) {
      layout.first_line = row.line;
      return layout;
    }
    if (numbers == 0 && (filled == columns.size() || (is_full && sample.delimiter != ' '))) {
      throw FileError(file_name, row.line,
                      "the header does not name the columns " + list_columns(columns));
    }
  }
  throw FileError(file_name, "found neither numbers nor a header with " + list_columns(columns));
}

}  // namespace

TableLayout find_table_layout(std::string_view text, std::string_view file_name,
                              const std::vector<std::string>& columns) {
  const TableSample sample = best_sample(text, columns);
  return sample.columns_named > 0 ? layout_from_header(sample, file_name, columns)
                                  : layout_without_header(sample, file_name, columns);
}

std::optional<float> parse_cell(std::string_view cell) {
  if (const std::optional<float> value = parse_real<float>(cell)) return value;
  constexpr std::string_view kTypesetMinus = "\u2212";
  std::string plain(cell);
  if (cell.starts_with(kTypesetMinus)) plain.replace(0, kTypesetMinus.size(), 1, '-');
  std::replace(plain.begin(), plain.end(), ',', '.');
  return parse_real<float>(plain);
}

bool is_comment_row(const CsvRow& row, size_t width) {
  const std::string_view text = trim(row.text);
  return text.starts_with("# ") ||
         (text.starts_with('#') && count_filled(row) < width && count_numbers(row) == 0);
}

}  // namespace salvo
