#include "host/formats/csv_reader.h"

#include <algorithm>

#include "host/formats/tokens.h"

namespace salvo {

bool CsvReader::ends_field(char c) const {
  return c == delimiter_ || c == '\n' || (delimiter_ == ' ' && c == '\t');
}

void CsvReader::skip_padding() {
  while (rest_.starts_with(' ') || (delimiter_ != '\t' && rest_.starts_with('\t'))) {
    rest_.remove_prefix(1);
  }
}

std::string_view CsvReader::take_plain_field() {
  size_t length = 0;
  while (length < rest_.size() && !ends_field(rest_[length])) ++length;
  const std::string_view field = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return trim(field);
}

std::string_view CsvReader::take_field(CsvRow& row) {
  skip_padding();
  if (!rest_.starts_with('"')) return take_plain_field();

  size_t close = rest_.find('"', 1);
  while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) {
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    row.has_unclosed_quote = true;
    return take_plain_field();
  }
  const std::string_view start = rest_;
  const std::string_view inside = rest_.substr(1, close - 1);
  const auto line_breaks = std::count(inside.begin(), inside.end(), '\n');
  rest_.remove_prefix(close + 1);
  line_ += line_breaks;
  if (take_plain_field().empty()) return trim(inside);

  // Text follows the closing quote. Within one line that is plain text, but across lines it means
  // that a stray quote has swallowed rows.
  row.has_unclosed_quote |= line_breaks > 0;
  return start.substr(0, start.size() - rest_.size());
}

bool CsvReader::next(CsvRow& row) {
  while (!rest_.empty()) {
    const std::string_view start = rest_;
    row.line = line_;
    row.fields.clear();
    row.has_unclosed_quote = false;
    bool blank = true;
    for (bool more = true; more;) {
      row.fields.push_back(take_field(row));
      blank &= row.fields.back().empty();
      row.text = start.substr(0, start.size() - rest_.size());
      more = !rest_.empty() && rest_.front() != '\n';
      if (!rest_.empty()) rest_.remove_prefix(1);
    }
    ++line_;
    if (!blank) return true;
  }
  return false;
}

}  // namespace salvo
