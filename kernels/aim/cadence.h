// When a weapon's rounds leave, with the trigger held.
#pragma once

#include "kernels/math/scalar.h"

namespace salvo {

struct Cadence {
  float round_seconds = 0;  ///< 0 if the weapon states no rate of fire.
  uint32_t magazine = 0;    ///< 0 if it never reloads.
  float reload_seconds = 0;
};

/// From round 0 to this one.
[[nodiscard]] SALVO_HD inline double seconds_to_round(const Cadence& cadence, uint32_t round) {
  const uint32_t reloads = cadence.magazine > 0 ? round / cadence.magazine : 0;
  return (round - reloads) * double{cadence.round_seconds} +
         reloads * double{max(cadence.reload_seconds, cadence.round_seconds)};
}

}  // namespace salvo
