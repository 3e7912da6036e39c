#include "host/formats/obj_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "host/formats/polygon.h"
#include "host/formats/text_file.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

/// Statements that add no surface. Any other is refused: a damaged "v" that was skipped would shift
/// every later index.
constexpr auto kIgnoredStatements = std::to_array<std::string_view>(
    {"vt",    "vn",    "vp",       "vc",       "vw",         "g",         "o",      "s",
     "mg",    "l",     "p",        "t",        "mtllib",     "maplib",    "usemap", "lod",
     "bevel", "ctech", "c_interp", "d_interp", "shadow_obj", "stech",     "cstype", "deg",
     "bmat",  "step",  "curv",     "curv2",    "parm",       "trace_obj", "sp",     "end"});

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

class ObjReader {
 public:
  explicit ObjReader(std::string file_name) : file_name_(std::move(file_name)) {}

  MeshData read(std::string_view text) {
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
    return std::move(mesh_);
  }

 private:
  struct Face {
    size_t line;
    uint32_t corner_count;
    uint32_t material;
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
    } else if (keyword == "surf") {
      fail("free-form surfaces are not read; export the level as polygons");
    } else if (!keyword.empty() && std::find(kIgnoredStatements.begin(), kIgnoredStatements.end(),
                                             keyword) == kIgnoredStatements.end()) {
      fail(excerpt(written) + " is not an OBJ statement");
    }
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
    if (count < 3) fail("a face needs at least three vertices");
    faces_.push_back({line_, count, static_cast<uint32_t>(mesh_.materials.size() - 1)});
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
    }
  }

  std::string file_name_;
  size_t line_ = 1;
  MeshData mesh_{.materials = {""}};
  std::vector<Face> faces_;
  std::vector<uint32_t> corners_;
};

}  // namespace

MeshData read_obj(const std::filesystem::path& path) {
  const std::string file_name = display_name(path);
  return ObjReader(file_name).read(
      decode_text(read_bytes(path), file_name, LegacyText::kReadAsWindows1252));
}

}  // namespace salvo
