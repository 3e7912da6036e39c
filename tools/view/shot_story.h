// Whom a shot was meant for, and what became of its rays.
#pragma once

#include <optional>
#include <span>

#include "kernels/geometry/approach.h"
#include "salvo/v1/service.pb.h"
#include "tools/view/scenery.h"

namespace salvo::view {

enum class Fate : uint8_t {
  kHit,    ///< It damaged a hitbox.
  kShort,  ///< It ended before it came level with the target.
  kWide,
};

struct FatedRay {
  Ray ray;
  Fate fate;
};

/// The hitbox that the rays came nearest to.
struct NearestPass {
  Piece piece;
  int ray;
  Approach approach;
};

struct ShotStory {
  Vec3 origin;
  Vec3 direction;
  std::vector<FatedRay> rays;  ///< None for a shot that was not fired.
  std::vector<Vec3> hits;
  std::optional<NearestPass> nearest;  ///< On the target; empty if the shot has none.
  std::string summary;
  std::string verdict;
};

[[nodiscard]] inline Vec3 vector_of(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

/// `result` has all detail. If `target` is 0 it is the shot's own, or else whoever was hit, or else
/// whoever the rays came nearest to.
[[nodiscard]] ShotStory story_of(const v1::Shot& shot, const v1::ShotResult& result,
                                 const Scenery& scenery, uint32_t target);

}  // namespace salvo::view
