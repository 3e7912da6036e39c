#include "host/formats/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "host/formats/collision_mesh.h"
#include "host/formats/collision_names.h"
#include "host/formats/tokens.h"

namespace salvo {
namespace {

/// Marks the triangles that a pattern matches. False if it matches no name at all.
bool mark_matches(const LevelScene& scene, const std::string& pattern, std::vector<bool>& marks) {
  bool has_match = false;
  const auto matches = [&](const std::string& name) {
    // A name with brackets or backslashes can be given as it is.
    const bool found = !name.empty() && (name == pattern ||
                                         fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0);
    has_match = has_match || found;
    return found;
  };
  std::vector<bool> by_node;
  by_node.reserve(scene.nodes.size());
  for (const LevelNode& node : scene.nodes) {
    by_node.push_back((node.parent != kNoNode && by_node[node.parent]) || matches(node.name) ||
                      std::ranges::any_of(node.aliases, matches));
  }
  std::vector<bool> by_material;
  by_material.reserve(scene.mesh.materials.size());
  for (const std::string& name : scene.mesh.materials) by_material.push_back(matches(name));

  uint32_t triangle = 0;
  for (const TriangleRun& run : scene.runs) {
    for (; triangle < run.end; ++triangle) {
      if (by_node[run.node] || by_material[scene.mesh.material_indices[triangle]])
        marks[triangle] = true;
    }
  }
  return has_match;
}

/// Why the file's author would not want all that is drawn to stop shots; or empty.
std::string collision_advice(const LevelScene& scene, const std::vector<bool>& kept) {
  const auto label = [](const LevelNode& node) {
    const std::string& name =
        node.name.empty() && !node.aliases.empty() ? node.aliases[0] : node.name;
    return name.empty() ? "an unnamed node" : excerpt(name);
  };
  // A node counts if it has triangles that are kept, itself or below it.
  std::vector<bool> is_used(scene.nodes.size());
  auto first = kept.begin();
  for (const TriangleRun& run : scene.runs) {
    const auto last = kept.begin() + run.end;
    if (std::find(first, last, true) != last) is_used[run.node] = true;
    first = last;
  }
  for (size_t n = scene.nodes.size(); n-- > 0;) {
    if (is_used[n] && scene.nodes[n].parent != kNoNode) is_used[scene.nodes[n].parent] = true;
  }
  if (const LevelNode* node = find_collision_node(scene)) {
    return fmt::format(
        "it has collision geometry, such as {}, but every mesh is read; pass --collision to take "
        "only that",
        label(*node));
  }
  for (size_t n = 0; n < scene.nodes.size(); ++n) {
    const LevelNode& node = scene.nodes[n];
    if (!is_used[n] || !(is_never_imported(node) || is_helper_mesh(node))) continue;
    return fmt::format(
        "{} is not solid in Godot, but is read; the file marks nothing for --collision to take, so "
        "leave it out with --exclude",
        label(node));
  }
  return "";
}

MeshData keep_triangles(MeshData mesh, const std::vector<bool>& kept) {
  size_t count = 0;
  for (size_t triangle = 0; triangle < kept.size(); ++triangle) {
    if (!kept[triangle]) continue;
    for (size_t n = 0; n < 3; ++n) mesh.indices[3 * count + n] = mesh.indices[3 * triangle + n];
    mesh.material_indices[count++] = mesh.material_indices[triangle];
  }
  mesh.indices.resize(3 * count);
  mesh.material_indices.resize(count);
  return mesh;
}

}  // namespace

std::vector<bool> match_patterns(const LevelScene& scene, const Selection& selection,
                                 const std::string& file_name, const OnWarning& warn) {
  const auto mark = [&](const char* flag, const std::vector<std::string>& patterns, bool initial) {
    std::vector<bool> marks(scene.mesh.material_indices.size(), initial);
    for (const std::string& pattern : patterns) {
      if (!mark_matches(scene, pattern, marks) && warn)
        warn(fmt::format("{}: {} {} matches no node or material", file_name, flag,
                         excerpt(pattern)));
    }
    return marks;
  };
  std::vector<bool> kept = mark("--include", selection.include, selection.include.empty());
  const bool includes_some = std::ranges::find(kept, true) != kept.end();
  const std::vector<bool> excluded = mark("--exclude", selection.exclude, false);
  for (size_t n = 0; n < kept.size(); ++n) kept[n] = kept[n] && !excluded[n];
  if (!kept.empty() && std::ranges::find(kept, true) == kept.end()) {
    throw EmptySelection(file_name,
                         fmt::format("{} leaves none of its {} triangles",
                                     includes_some ? "--exclude" : "--include", kept.size()));
  }
  return kept;
}

MeshData select_triangles(LevelScene scene, const Selection& selection,
                          const std::string& file_name, const OnWarning& warn) {
  const std::vector<bool> kept = match_patterns(scene, selection, file_name, warn);
  if (!selection.collision) {
    if (const std::string advice = collision_advice(scene, kept); warn && !advice.empty())
      warn(file_name + ": " + advice);
    return keep_triangles(std::move(scene.mesh), kept);
  }
  const bool has_collision = find_collision_node(scene) != nullptr;
  if (kept.empty() && !has_collision) return {};
  MeshData mesh = collision_mesh(std::move(scene), kept, file_name);
  if (!mesh.indices.empty()) return mesh;
  throw EmptySelection(
      file_name, has_collision ? "--collision leaves no triangles: its collision geometry is all "
                                 "triggers, without area, or left out by a pattern"
                               : "--collision leaves no triangles: nothing has a suffix such as "
                                 "-col, a prefix such as UCX_, or an OMI physics shape");
}

}  // namespace salvo
