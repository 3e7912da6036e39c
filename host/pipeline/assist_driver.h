#pragma once

#include "host/pipeline/wavefront.h"

namespace salvo {

enum class AimsOf : bool { kShots, kRays };

/// Applies aim assist to those of `count` shots or rays that have it, which are at most
/// `most_aims`.
void assist_aims(Wavefront& wavefront, const Paths& paths, AimsOf source, Count count,
                 uint32_t most_aims);

}  // namespace salvo
