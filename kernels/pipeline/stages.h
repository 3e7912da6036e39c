// Every stage that a backend can be asked to run. On a GPU each is a kernel of its own, so none
// pays for another's registers.
#pragma once

#include "kernels/pipeline/assist_stages.h"
#include "kernels/pipeline/blast_stages.h"
#include "kernels/pipeline/cast_stages.h"
#include "kernels/pipeline/flight_stages.h"
#include "kernels/pipeline/glance_stages.h"
#include "kernels/pipeline/sweep_stages.h"
#include "kernels/pipeline/touch_stages.h"

namespace salvo {

/// Sixteen bytes of an upload.
struct alignas(16) Chunk {
  uint32_t words[4];
};

/// Moves part of an upload to where it will stay.
struct Placement {
  Chunk* to;
  const Chunk* from;
  uint32_t first;  ///< Chunk, among those of all placements.
};

/// For each chunk. One copy and this stage serve any number of objects.
struct PlaceUploads {
  Span<const Placement> placements;

  SALVO_HD void operator()(uint32_t chunk) const {
    const Placement placement = placements[slice_holding(chunk, placements)];
    placement.to[chunk - placement.first] = placement.from[chunk - placement.first];
  }
};

template <class... Stages>
struct StageList {
  static constexpr uint32_t kSize = sizeof...(Stages);

  template <class Stage>
  static constexpr uint32_t kIndexOf = [] {
    static_assert((std::is_same_v<Stage, Stages> || ...), "list the stage in AllStages");
    uint32_t index = 0;
    (void)((std::is_same_v<Stage, Stages> || (++index, false)) || ...);
    return index;
  }();

  template <class Visit>
  static void visit(uint32_t index, const void* stage, Visit visit) {
    (void)((index == kIndexOf<Stages> && (visit(*static_cast<const Stages*>(stage)), true)) || ...);
  }
};

// clang-format off
using AllStages = StageList<
    PlaceUploads,
    Advance, TraceLevel, TraceOccluders, TraceFaces, FindEntities, PoseEntities, IntersectParts,
    SweepLevel, SweepFaces, QueueReachLines, Respond<CheckReach>,
    BeginShots, QueueMuzzleLines, Respond<PlaceMuzzle>,
    RunRecoilChains, AimShots, SpawnRays, Respond<FlyPath>, ReduceShots, ReduceTrials,
    BeginTouchChecks, QueueOtherVoxels, ProbeVoxels, Respond<TryTouchLine>,
    BeginAims, Respond<TryAimLine>, FindFoes, PoseFoes, ApplyAssist, ApplyPulls,
    SiftCandidates, ChooseToRank, RankParts, ChooseToProbe,
    ProbeAnchors, PlaceOutlines, ProbeOutlines, Respond<SettleProbe>,
    BeginFlights, ScoutLegs, Respond<MarkBlocked>, SkipClearLegs, Respond<FlyLeg>,
    BeginBlasts, Respond<LiftBlast>, PoseCandidates, MeasureShapes, MeasureMeshes, QueueCoverLines,
    Respond<TryCoverLine>, ReduceVictims,
    SpawnCasts, Respond<AnswerCast>,
    PoseForSight, Respond<TryEyeLine>, Respond<StopCorner>, BoundPointGroups,
    BeginGlances, Respond<SettleGlance>, ShadePointGroups, GlanceAgain>;
// clang-format on

/// Refers to a stage of any type. Unlike std::variant it needs no code of the standard library,
/// which the SIMD workers must not instantiate.
struct AnyStage {
  uint32_t index;
  const void* stage;

  template <class Stage>
  [[nodiscard]] static AnyStage of(const Stage& stage) {
    return {AllStages::kIndexOf<Stage>, &stage};
  }

  /// Null if it is of another type.
  template <class Stage>
  [[nodiscard]] const Stage* get() const {
    return index == AllStages::kIndexOf<Stage> ? static_cast<const Stage*>(stage) : nullptr;
  }

  template <class Visit>
  void visit(Visit visit) const {
    AllStages::visit(index, stage, visit);
  }

  [[nodiscard]] bool is_tracing() const {
    bool traces = false;
    visit([&]<class Stage>(const Stage& /*stage*/) { traces = TracingStage<Stage>; });
    return traces;
  }
};

}  // namespace salvo
