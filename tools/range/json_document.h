// Changes single values of a JSON text, and leaves every other byte alone: comments, spacing, line
// ends, a byte order mark.
#pragma once

#include <optional>

#include "tools/web/json.h"

namespace salvo {

class JsonDocument {
 public:
  /// From the root, each step is the place of a member or an entry, in the text's order.
  using Path = std::vector<size_t>;

  /// `read_json` must have accepted the text.
  explicit JsonDocument(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] std::optional<size_t> find(const Path& object, std::string_view key) const;

  void replace(const Path& value, const Json& json);
  /// In the manner of its neighbours: on a line of its own, or on theirs.
  void add_member(const Path& object, const std::string& key, const Json& json);
  void insert_entry(const Path& list, size_t place, const Json& json);
  /// Only the comments inside it go with it.
  void remove(const Path& container, size_t place);

 private:
  /// A member or an entry. Each is an offset into the text.
  struct Item {
    size_t begin;
    size_t value;
    size_t end;
    std::optional<size_t> comma;
  };

  struct Container {
    size_t open;
    size_t close;
    std::vector<Item> items;
  };

  [[nodiscard]] size_t skip_blanks(size_t at) const;
  [[nodiscard]] size_t end_of_value(size_t at) const;
  [[nodiscard]] Container container_at(size_t open) const;
  [[nodiscard]] size_t value_at(const Path& path) const;
  /// The line end and the indentation before an offset; a space if more than that is on its line.
  [[nodiscard]] std::string gap_before(size_t at) const;
  void insert(const Container& container, size_t place, const std::string& item);
  void erase_with_empty_line(size_t begin, size_t end);

  std::string text_;
};

}  // namespace salvo
