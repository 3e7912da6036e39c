// The names by which Godot's and Unreal's importers find collision geometry.
#pragma once

#include "host/formats/level_scene.h"

namespace salvo {

[[nodiscard]] Collider collider_by_name(const LevelNode& node);

/// Whether Godot drops the node and all below it.
[[nodiscard]] bool is_never_imported(const LevelNode& node);

/// Whether Godot makes it a navigation mesh or an occluder, which is neither drawn nor solid.
[[nodiscard]] bool is_helper_mesh(const LevelNode& node);

}  // namespace salvo
