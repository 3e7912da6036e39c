#include "host/formats/collision_names.h"

#include "host/formats/tokens.h"

namespace salvo {
namespace {

/// Godot takes "-hint" or "_hint" at the end, before a duplicate's number, and "$hint" anywhere.
bool has_godot_hint(std::string_view name, const std::string& hint) {
  std::string lower = to_lower(name);
  lower.erase(lower.find_last_not_of("0123456789._ \t") + 1);
  return lower.ends_with("-" + hint) || lower.ends_with("_" + hint) ||
         lower.find("$" + hint) != std::string::npos;
}

Collider collider_of_name(std::string_view name) {
  // Maya puts a namespace and a colon before the name.
  const std::string bare = to_lower(name.substr(name.rfind(':') + 1));
  if (bare.starts_with("ucx_") || bare.starts_with("mcdcx_")) return Collider::kHullPerIsland;
  for (const char* prefix : {"ubx_", "usp_", "ucp_"}) {
    if (bare.starts_with(prefix)) return Collider::kHull;
  }
  for (const char* hint : {"convcolonly", "convcol", "rigid"}) {
    if (has_godot_hint(name, hint)) return Collider::kHull;
  }
  return has_godot_hint(name, "colonly") || has_godot_hint(name, "col") ? Collider::kTriangles
                                                                        : Collider::kAbsent;
}

}  // namespace

Collider collider_by_name(const LevelNode& node) {
  if (node.has_physics) return Collider::kAbsent;
  Collider collider = collider_of_name(node.name);
  if (collider != Collider::kAbsent || is_helper_mesh(node)) return collider;
  for (size_t n = 0; n < node.aliases.size() && collider == Collider::kAbsent; ++n)
    collider = collider_of_name(node.aliases[n]);
  return collider;
}

bool is_never_imported(const LevelNode& node) { return has_godot_hint(node.name, "noimp"); }

bool is_helper_mesh(const LevelNode& node) {
  return has_godot_hint(node.name, "navmesh") || has_godot_hint(node.name, "occonly");
}

}  // namespace salvo
