// What one thread of the cpu backend does with one piece of a batch. There is a kind of worker for
// each instruction set, compiled with that set's flags.
#pragma once

#include "kernels/pipeline/steps.h"
#include "kernels/query/cast.h"
#include "kernels/query/sight.h"

namespace salvo {

/// Where a worker leaves hits, one shot after another. It is virtual so that no container's code
/// is compiled for an instruction set that the CPU may lack.
class HitSink {
 public:
  virtual ~HitSink();

  virtual void add(Span<const Hit> hits) = 0;
  /// Runs `finish_shot` on the hits since the last call.
  virtual void finish(ShotOutcome& outcome) = 0;
};

struct CastPiece {
  const SceneView* scene;
  CastQuery query;
  CastColumns columns;
  uint32_t first_ray;
  uint32_t ray_count;
};

/// Shots whose recoil is done.
struct FirePiece {
  const SceneView* scene;
  Span<const Shot> shots;
  ShotOutcome* outcomes;
  Detail detail;
  RayOutcome* rays;  ///< Null for Detail::kDamage.
  HitSink* sink;
};

inline constexpr uint32_t kMaxPieceViewers = 16;
inline constexpr uint32_t kMaxPieceTargets = 32;

struct SightPiece {
  const SceneView* scene;
  SightQuery query;  ///< It lists only this piece's viewers and targets.
  uint8_t* seen;
  uint32_t row_length;  ///< From one viewer's answers to the next one's.

  [[nodiscard]] SALVO_HD uint8_t& answer(uint32_t viewer, uint32_t target) const {
    return seen[uint64_t{viewer} * row_length + target];
  }
};

/// Holds its own working memory, so it serves one thread at a time.
class Worker {
 public:
  virtual ~Worker();

  /// For one ray at a time.
  [[nodiscard]] virtual MeshSearch search() const = 0;

  virtual void cast(const CastPiece& piece) = 0;
  virtual void fire(const FirePiece& piece) = 0;
  virtual void sight(const SightPiece& piece) = 0;
};

// Each exists only in builds for its architecture. The caller owns the result.
// clang-format off
namespace scalar { [[nodiscard]] Worker* new_worker(); }
namespace neon { [[nodiscard]] Worker* new_worker(); }
namespace avx2 { [[nodiscard]] Worker* new_worker(); }
namespace avx512 { [[nodiscard]] Worker* new_worker(); }
// clang-format on

}  // namespace salvo
