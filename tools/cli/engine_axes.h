// Between glTF's axes and unit and each engine's own.
#pragma once

#include "kernels/scene/frame.h"
#include "tools/cli/command_line.h"

namespace salvo {

/// Undoes what an engine's glTF exporter does to a point.
struct EngineAxes {
  Vec3 (*turn)(Vec3);
  float units_per_metre;
  Space space;  ///< glTF is right-handed, so `turn` mirrors for a left-handed one.

  [[nodiscard]] Vec3 from_gltf(Vec3 point) const {
    return without_negative_zero(turn(point) * units_per_metre);
  }
};

[[nodiscard]] inline const std::map<std::string, EngineAxes>& axes_by_engine() {
  static const std::map<std::string, EngineAxes> all{
      {"godot", {[](Vec3 p) { return p; }, 1, {false, false}}},
      {"unity", {[](Vec3 p) { return Vec3{-p.x, p.y, p.z}; }, 1, {false, true}}},
      {"unreal", {[](Vec3 p) { return Vec3{p.x, p.z, p.y}; }, 100, {true, true}}}};
  return all;
}

inline void add_engine_flag(CLI::App& command, std::string& engine) {
  command.add_option("--engine", engine, "The one that exported it (default: change nothing)")
      ->check(CLI::IsMember({"unreal", "unity", "godot"}));
}

}  // namespace salvo
