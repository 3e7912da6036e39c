#pragma once

#include <variant>

#include "kernels/pipeline/fire_steps.h"
#include "kernels/pipeline/query_steps.h"

namespace salvo {

/// Everything that a device can be asked to do for each index in a range. Each is a kernel of its
/// own, so none pays for another's registers.
using DeviceStep =
    std::variant<TraceRays, BeginShots, BeginTacticalShots, RunRecoilChains, AimShots, AssistShots,
                 ExpandRays, AssistRays, FlyRays, FindTaskStarts, FinishShots, GatherDamage,
                 TallyTrials, ReadCastRays, FinishCasts, PlaceEyes, LookAtTargets>;

}  // namespace salvo
