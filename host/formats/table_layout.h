#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/csv_reader.h"

namespace salvo {

/// Where a table's numbers are.
struct TableLayout {
  char delimiter = ',';
  size_t first_line = 1;                 ///< Above it are only titles and the header.
  std::vector<std::string_view> header;  ///< Empty if there is none.
  size_t width = 0;                      ///< The fields that a row may fill.
  std::vector<size_t> field_of_column;
};

/// Works the layout out from the first rows, or throws FileError.
[[nodiscard]] TableLayout find_table_layout(std::string_view text, std::string_view file_name,
                                            const std::vector<std::string>& columns);

/// A number with a decimal point or a decimal comma.
[[nodiscard]] std::optional<float> parse_cell(std::string_view cell);

/// Whether a row is a comment, as opposed to a full row whose first field is "#12" or "#N/A".
[[nodiscard]] bool is_comment_row(const CsvRow& row, size_t width);

}  // namespace salvo
