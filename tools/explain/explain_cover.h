#pragma once

#include "service/engine/calls.h"
#include "tools/explain/wording.h"

namespace salvo {

/// A section on the victims who had gone behind cover by the newest snapshot, and so will feel shot
/// round a corner. Empty if there are none.
[[nodiscard]] std::string explain_cover(const TracedShot& traced, const PosedParts& parts,
                                        const Context& context, Backend& backend);

}  // namespace salvo
