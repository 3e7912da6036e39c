#pragma once

#include <string_view>
#include <vector>

namespace salvo {

struct CsvRow {
  size_t line = 0;
  std::string_view text;
  /// Trimmed, and without their outer quotes. Doubled quotes stay doubled: no number has any.
  std::vector<std::string_view> fields;
  bool has_unclosed_quote = false;
};

/// Splits text into rows of fields. A space as the delimiter stands for any run of blanks.
class CsvReader {
 public:
  CsvReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// Reads the next row that has anything in it. False at the end.
  [[nodiscard]] bool next(CsvRow& row);

 private:
  [[nodiscard]] bool ends_field(char c) const;
  void skip_padding();
  [[nodiscard]] std::string_view take_plain_field();
  [[nodiscard]] std::string_view take_field(CsvRow& row);

  std::string_view rest_;
  char delimiter_;
  size_t line_ = 1;
};

}  // namespace salvo
