#include "tools/range/json_document.h"

namespace salvo {
namespace {

constexpr const char* kJsonSpaces = " \t\r\n";

/// On one line, with a space after each comma and colon.
std::string spaced(const Json& json) {
  if (!json.is_structured()) return text_of(json);
  std::string text;
  for (const auto& [key, value] : json.items())
    text +=
        (text.empty() ? "" : ", ") + (json.is_object() ? text_of(key) + ": " : "") + spaced(value);
  return json.is_object() ? '{' + text + '}' : '[' + text + ']';
}

}  // namespace

size_t JsonDocument::skip_blanks(size_t at) const {
  while (true) {
    at = text_.find_first_not_of(kJsonSpaces, at);
    if (text_.at(at) != '/') return at;
    at = text_.at(at + 1) == '/' ? text_.find_first_of("\r\n", at) : text_.find("*/", at + 2) + 2;
  }
}

size_t JsonDocument::end_of_value(size_t at) const {
  const char first = text_.at(at);
  if (first == '{' || first == '[') return container_at(at).close + 1;
  if (first != '"') return text_.find_first_of(",]}/ \t\r\n", at);
  for (++at; text_.at(at) != '"';) at += text_[at] == '\\' ? 2 : 1;
  return at + 1;
}

JsonDocument::Container JsonDocument::container_at(size_t open) const {
  const bool is_object = text_.at(open) == '{';
  Container container{open, skip_blanks(open + 1)};
  for (size_t& at = container.close; text_[at] != '}' && text_[at] != ']';) {
    Item item{at, is_object ? skip_blanks(skip_blanks(end_of_value(at)) + 1) : at};
    item.end = end_of_value(item.value);
    at = skip_blanks(item.end);
    if (text_[at] == ',') {
      item.comma = at;
      at = skip_blanks(at + 1);
    }
    container.items.push_back(item);
  }
  return container;
}

size_t JsonDocument::value_at(const Path& path) const {
  size_t at = skip_blanks(text_.find_first_of("{/"));
  for (const size_t place : path) at = container_at(at).items.at(place).value;
  return at;
}

std::optional<size_t> JsonDocument::find(const Path& object, std::string_view key) const {
  const Container container = container_at(value_at(object));
  for (size_t place = 0; place < container.items.size(); ++place) {
    const size_t begin = container.items[place].begin;
    const Json name = Json::parse(text_.substr(begin, end_of_value(begin) - begin));
    if (name.get<std::string>() == key) return place;
  }
  return std::nullopt;
}

void JsonDocument::replace(const Path& value, const Json& json) {
  const size_t begin = value_at(value);
  text_.replace(begin, end_of_value(begin) - begin, spaced(json));
}

void JsonDocument::add_member(const Path& object, const std::string& key, const Json& json) {
  const Container container = container_at(value_at(object));
  insert(container, container.items.size(), text_of(key) + ": " + spaced(json));
}

void JsonDocument::insert_entry(const Path& list, size_t place, const Json& json) {
  insert(container_at(value_at(list)), place, spaced(json));
}

std::string JsonDocument::gap_before(size_t at) const {
  size_t start = text_.find_last_not_of(" \t", at - 1);
  if (text_[start] != '\n' && text_[start] != '\r') return " ";
  if (text_[start] == '\n' && text_[start - 1] == '\r') --start;
  return text_.substr(start, at - start);
}

void JsonDocument::insert(const Container& container, size_t place, const std::string& item) {
  if (container.items.empty()) {
    text_.insert(container.open + 1, item);
  } else if (place < container.items.size()) {
    const size_t begin = container.items[place].begin;
    text_.insert(begin, item + ',' + gap_before(begin));
  } else if (const Item& last = container.items.back(); gap_before(last.begin) == " ") {
    text_.insert(last.end, ", " + item);
  } else {
    // After any comment on the last one's line, which belongs to that.
    text_.insert(text_.find_last_not_of(kJsonSpaces, container.close - 1) + 1,
                 gap_before(last.begin) + item + (last.comma ? "," : ""));
    if (!last.comma) text_.insert(last.end, ",");
  }
}

void JsonDocument::remove(const Path& container, size_t place) {
  const std::vector<Item> items = container_at(value_at(container)).items;
  const Item& item = items.at(place);
  if (item.comma) text_.erase(*item.comma, 1);
  erase_with_empty_line(item.begin, item.end);
  if (const auto comma = place > 0 ? items[place - 1].comma : std::nullopt; comma && !item.comma)
    text_.erase(*comma, 1);
}

void JsonDocument::erase_with_empty_line(size_t begin, size_t end) {
  const size_t next = text_.find_first_not_of(" \t", end);
  const bool ends_line = text_[next] == '\r' || text_[next] == '\n';
  if (const std::string gap = gap_before(begin); gap != " ") {
    if (ends_line) begin -= gap.size();
  } else if (ends_line || text_[next] == '}' || text_[next] == ']') {
    begin = text_.find_last_not_of(" \t", begin - 1) + 1;
  }
  text_.erase(begin, next - begin);
}

}  // namespace salvo
