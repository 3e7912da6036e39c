// Which of a file's triangles make the level.
#pragma once

#include <functional>

#include "host/formats/level_scene.h"
#include "host/formats/text_file.h"

namespace salvo {

/// Patterns are shell wildcards, in any letter case. One matches a triangle by its material, its
/// node or any node above that.
struct Selection {
  bool collision = false;
  std::vector<std::string> include;  ///< None for everything.
  std::vector<std::string> exclude;

  [[nodiscard]] bool takes_all() const { return !collision && include.empty() && exclude.empty(); }
};

/// The file has triangles, and the selection leaves none.
class EmptySelection : public FileError {
 public:
  using FileError::FileError;
};

/// Takes a message that names the file. It may be null.
using OnWarning = std::function<void(const std::string&)>;

/// For each triangle, whether the patterns keep it. Warns of a pattern that matches nothing, and
/// throws EmptySelection.
[[nodiscard]] std::vector<bool> match_patterns(const LevelScene& scene, const Selection& selection,
                                               const std::string& file_name, const OnWarning& warn);

/// The selected triangles in file order, with a convex hull in the place of its first triangle.
[[nodiscard]] MeshData select_triangles(LevelScene scene, const Selection& selection,
                                        const std::string& file_name, const OnWarning& warn);

}  // namespace salvo
