#pragma once

#include "service/engine/endpoint.h"

namespace salvo {

/// Answers a short request in one call, so that its scenarios share a batch. A long one is split
/// between scenarios, to show progress. The response is the same either way.
[[nodiscard]] v1::EstimateResponse estimate_with_progress(Endpoint& endpoint,
                                                          v1::EstimateRequest request);

}  // namespace salvo
