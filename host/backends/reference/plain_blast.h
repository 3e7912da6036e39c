#pragma once

#include <vector>

#include "host/backends/reference/plain_tracer.h"
#include "kernels/ballistics/blast.h"

namespace salvo {

/// The victims of one blast, in order of id.
[[nodiscard]] std::vector<BlastVictim> blast_victims(const PlainTracer& tracer,
                                                     const SceneView& scene,
                                                     const Detonation& detonation);

}  // namespace salvo
