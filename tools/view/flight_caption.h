#pragma once

#include "tools/explain/flight_account.h"
#include "tools/view/shot_caption.h"

namespace salvo::view {

/// For a shot that has a flight or a blast.
[[nodiscard]] ShotCaption caption_of_flights(const v1::Shot& shot, const v1::ShotResult& result,
                                             const Aftermath& aftermath);

}  // namespace salvo::view
