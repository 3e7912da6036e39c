#include "host/formats/obj_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "host/formats/polygon.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

/// Statements that add no surface. Any other is refused: a damaged "v" that was skipped would shift
/// every later index.
constexpr auto kIgnoredStatements = std::to_array<std::string_view>(
    {"vt",       "vn",       "vp",         "vc",        "vw",     "s",   "mg",    "l",
     "p",        "t",        "mtllib",     "maplib",    "usemap", "lod", "bevel", "ctech",
     "c_interp", "d_interp", "shadow_obj", "stech",     "cstype", "deg", "bmat",  "step",
     "curv",     "curv2",    "parm",       "trace_obj", "sp",     "end"});

/// Takes the next word off a statement. Empty at its end or at a comment.
std::string_view take_word(std::string_view& words) {
  words = trim(words);
  size_t length = 0;
  while (length < words.size() && words[length] != ' ' && words[length] != '\t' &&
         words[length] != '#') {
    ++length;
  }
  const std::string_view word = words.substr(0, length);
  words.remove_prefix(length);
  return word;
}

/// The rest of an "o" or "g" statement. "# " starts a comment, but "Box #2" is a name.
std::string_view name_in(std::string_view words) { return trim(words.substr(0, words.find("# "))); }

class ObjReader {
 public:
  explicit ObjReader(std::string file_name) : file_name_(std::move(file_name)) {}

  LevelScene read(std::string_view text) {
    std::string continued;
    for (size_t line = 1; !text.empty(); ++line) {
      const size_t length = std::min(text.find('\n'), text.size());
      const std::string_view content = trim(text.substr(0, length));
      text.remove_prefix(std::min(length + 1, text.size()));
      if (continued.empty()) line_ = line;
      // A comment may end in a Windows path's backslash, which is not a line continuation.
      if (content.ends_with('\\') && content.find('#') == std::string_view::npos && !text.empty()) {
        continued.append(content.substr(0, content.size() - 1)).push_back(' ');
        continue;
      }
      read_statement(continued.empty() ? content : std::string_view(continued.append(content)));
      continued.clear();
    }
    cut_faces();
    return std::move(scene_);
  }

 private:
  struct Face {
    size_t line;
    uint32_t corner_count;
    uint32_t material;
    uint32_t node;
  };

  [[noreturn]] void fail(std::string_view cause) const {
    throw FileError(file_name_, line_, cause);
  }

  void read_statement(std::string_view words) {
    const std::string_view written = take_word(words);
    const std::string keyword = to_lower(written);
    if (keyword == "v") {
      read_vertex(words);
    } else if (keyword == "f" || keyword == "fo") {
      read_face(words);
    } else if (keyword == "usemtl") {
      // The whole rest of the line, since 3ds Max writes names like "Material #25".
      mesh_.materials.emplace_back(trim(words));
    } else if (keyword == "o") {
      start_object(name_in(words));
    } else if (keyword == "g") {
      start_group(name_in(words));
    } else if (keyword == "surf") {
      fail("free-form surfaces are not read; export the level as polygons");
    } else if (!keyword.empty() && std::find(kIgnoredStatements.begin(), kIgnoredStatements.end(),
                                             keyword) == kIgnoredStatements.end()) {
      fail(excerpt(written) + " is not an OBJ statement");
    }
  }

  void start_object(std::string_view name) {
    // Some exporters name the group just before its object.
    const LevelNode& last = scene_.nodes[node_];
    const std::string group = last.is_group && !group_has_faces_ ? last.name : "";
    object_ = static_cast<uint32_t>(scene_.nodes.size());
    scene_.nodes.push_back({.name = std::string(name)});
    groups_.clear();
    start_group(group);
  }

  void start_group(std::string_view name) {
    node_ = object_;
    group_has_faces_ = false;
    if (name.empty()) return;
    const auto [entry, is_new] =
        groups_.try_emplace(std::string(name), static_cast<uint32_t>(scene_.nodes.size()));
    node_ = entry->second;
    if (!is_new) return;
    LevelNode group{.name = entry->first, .parent = object_, .is_group = true};
    // By the specification each word is a group, but exporters also write one name with spaces.
    for (auto word = take_word(name); !word.empty(); word = take_word(name))
      group.aliases.emplace_back(word);
    scene_.nodes.push_back(std::move(group));
  }

  void read_vertex(std::string_view words) {
    std::array<float, 3> position{};
    size_t count = 0;
    for (auto word = take_word(words); !word.empty(); word = take_word(words), ++count) {
      const std::optional<float> value = parse_real<float>(word);
      if (!value) {
        const bool has_comma = word.find(',') != std::string_view::npos;
        fail(fmt::format("{} is not a number{}", excerpt(word),
                         has_comma ? "; OBJ has decimal points and no commas" : ""));
      }
      if (count >= position.size()) continue;  // A weight or a colour.
      if (!(std::abs(*value) <= kMaxCoordinate)) {
        fail(fmt::format("{} is not a finite coordinate within {}", excerpt(word), kMaxCoordinate));
      }
      position[count] = *value;
    }
    if (count < position.size()) fail("a vertex needs three coordinates");
    mesh_.positions.push_back({position[0], position[1], position[2]});
  }

  [[nodiscard]] uint32_t read_corner(std::string_view word) const {
    const size_t slash = std::min(word.find('/'), word.size());
    int32_t number = 0;
    const char* digits = word.data();
    const auto [end, error] = std::from_chars(digits, digits + slash, number);
    if (error != std::errc() || end != digits + slash ||
        word.find_first_not_of("/-0123456789", slash) != std::string_view::npos) {
      fail(excerpt(word) + " is not a vertex number");
    }
    if (number == 0) fail("there is no vertex 0; OBJ counts from 1");
    if (number > 0) return number - 1;
    const int64_t index = std::ssize(mesh_.positions) + number;
    if (index < 0) fail(fmt::format("vertex {} lies before the first vertex", number));
    return static_cast<uint32_t>(index);
  }

  void read_face(std::string_view words) {
    uint32_t count = 0;
    for (auto word = take_word(words); !word.empty(); word = take_word(words), ++count) {
      corners_.push_back(read_corner(word));
    }
    if (count < 3) {  // A point or a line, which has no surface.
      corners_.resize(corners_.size() - count);
      return;
    }
    group_has_faces_ = true;
    faces_.push_back({line_, count, static_cast<uint32_t>(mesh_.materials.size() - 1), node_});
    if (corners_.size() - 2 * faces_.size() > kMaxMeshTriangles) {
      fail(fmt::format("the level has more than {} triangles", kMaxMeshTriangles));
    }
  }

  /// Comes last, because a face may precede its vertices.
  void cut_faces() {
    PolygonCutter cutter;
    std::span<const uint32_t> rest = corners_;
    for (const Face& face : faces_) {
      line_ = face.line;
      const std::span<const uint32_t> polygon = rest.first(face.corner_count);
      rest = rest.subspan(face.corner_count);
      const uint32_t highest = *std::max_element(polygon.begin(), polygon.end());
      if (highest >= mesh_.positions.size()) {
        fail(fmt::format("there is no vertex {}; the file has {}", highest + 1,
                         mesh_.positions.size()));
      }
      if (!cutter.cut(polygon, mesh_.positions, mesh_.indices)) {
        fail("the concave faces have too many corners; export the level as triangles");
      }
      mesh_.material_indices.resize(mesh_.indices.size() / 3, face.material);
      scene_.end_run(face.node);
    }
  }

  std::string file_name_;
  size_t line_ = 1;
  LevelScene scene_{.mesh = {.materials = {""}}, .nodes = {LevelNode()}};
  MeshData& mesh_ = scene_.mesh;
  uint32_t object_ = 0;
  uint32_t node_ = 0;  ///< The object, or a group of it.
  bool group_has_faces_ = false;
  std::map<std::string, uint32_t> groups_;  ///< Those of the object.
  std::vector<Face> faces_;
  std::vector<uint32_t> corners_;
};

}  // namespace

LevelScene read_obj(std::string bytes, const std::string& file_name) {
  return ObjReader(file_name).read(
      decode_text(std::move(bytes), file_name, LegacyText::kReadAsWindows1252));
}

}  // namespace salvo
