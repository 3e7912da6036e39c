// The JSON that `salvo hitboxes` writes: a Body, and the bone of each of its parts.
#pragma once

#include "kernels/scene/frame.h"
#include "salvo/v1/service.pb.h"
#include "tools/hitboxes/character.h"

namespace salvo {

[[nodiscard]] std::string hitbox_file_text(const std::vector<BoneHitbox>& hitboxes, Space space);

struct HitboxFile {
  v1::Space space;
  v1::Body body;
  std::vector<float> part_poses;
};

/// Whether JSON is meant as such a file, and not as a request.
[[nodiscard]] bool is_hitbox_file(std::string_view text);

/// Checks only its form. Throws FileError.
[[nodiscard]] HitboxFile read_hitbox_file(std::string_view text, const std::string& file_name);

}  // namespace salvo
