// Compiled once for each instruction set, into the namespace SALVO_SIMD. It must use no template of
// the standard library: the linker would keep one copy of it for all sets.
#include "host/backends/cpu/simd/caster.h"
#include "host/backends/cpu/simd/shooter.h"
#include "host/backends/cpu/simd/watcher.h"

namespace salvo::SALVO_SIMD {
namespace {

class SimdWorker final : public Worker {
 public:
  [[nodiscard]] MeshSearch search() const override { return search_one_ray; }

  void cast(const CastPiece& piece) override { caster_.cast(piece); }
  void fire(const FirePiece& piece) override { shooter_.fire(piece); }
  void sight(const SightPiece& piece) override { watcher_.sight(piece); }

 private:
  RayBlock block_;
  LevelSearch search_;
  Fan fan_;
  Caster caster_{block_, search_, fan_};
  Shooter shooter_{block_, search_, fan_};
  Watcher watcher_{block_, search_};
};

}  // namespace

// The parentheses zero its memory, so that lanes past the last ray hold ordinary numbers.
Worker* new_worker() { return new SimdWorker(); }

}  // namespace salvo::SALVO_SIMD
