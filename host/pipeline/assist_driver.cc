#include "host/pipeline/assist_driver.h"

namespace salvo {
namespace {

// Guesses for each aim.
constexpr size_t kFoesPerAim = 16;
constexpr size_t kPartsPerAim = 64;
constexpr size_t kProbesPerAim = 96;
constexpr size_t kBlockersPerAim = 32;
constexpr size_t kPullRetriesPerAim = 2;

/// Each search's best part goes first: once it is reached the others need no probe, and if it is
/// not, its blocker hides many of them. A round costs a GPU its launches, so it takes fewer.
constexpr uint32_t kLeaderRoundsOnHost = 6;
constexpr uint32_t kLeaderRoundsOnGpu = 2;
/// For every anchor and outline that is left.
constexpr uint32_t kFinalRounds = 2;
static_assert(kLeaderRoundsOnHost + kFinalRounds <= ProbeRound::kMaxCount);

void rank_due_candidates(Wavefront& wavefront, const Aims& work, ProbeRound round,
                         const Queue<uint32_t>& kept) {
  const auto boxes = wavefront.queue<uint32_t>(kept.capacity);
  const auto round_parts = wavefront.queue<uint32_t>(kept.capacity);
  wavefront.for_each(ChooseToRank{work, round, kept.items, boxes, round_parts}, kept.count());
  for (const Queue<uint32_t>& parts : {boxes, round_parts})
    wavefront.for_each(RankParts{work, round, parts.items}, parts.count());
}

void probe_due_candidates(Wavefront& wavefront, const Aims& work, ProbeRound round, bool is_last,
                          const Queue<uint32_t>& kept, size_t guess) {
  const auto anchors = wavefront.queue<uint32_t>(kept.capacity);
  const auto outlines = wavefront.queue<uint32_t>(kept.capacity);
  wavefront.for_each(ChooseToProbe{work, round, kept.items, anchors, outlines}, kept.count());

  const RayQueue rays = wavefront.ray_queue(work.filters, Pool::kProbes, guess);
  const ProbeQueue queue{work, round, rays, wavefront.take<Probe>(rays.capacity)};
  if (!is_last) wavefront.for_each(ProbeAnchors{queue, anchors.items}, anchors.count());
  if (round.number > 0) {
    const auto inside = wavefront.queue<OutlinePoint>(Pool::kProbes, 2 * guess);
    const auto outside = wavefront.queue<OutlinePoint>(Pool::kProbes, 2 * guess);
    wavefront.for_each(PlaceOutlines{work, outlines.items, inside, outside},
                       outlines.count(kOutlinePoints));
    for (const Queue<OutlinePoint>& points : {inside, outside})
      wavefront.for_each(ProbeOutlines{queue, points.items}, points.count());
  }
  wavefront.trace(rays, RayKind::kNearOcclusion, kAllRoles,
                  SettleProbe{work, is_last ? kNone : round.number, queue.probes});
}

void search_foes(Wavefront& wavefront, const Aims& work, uint32_t aims) {
  wavefront.for_each(FindFoes{work}, {aims});
  wavefront.for_each(PoseFoes{work}, work.foes.count());

  const bool is_host = wavefront.executor().is_host();
  const uint32_t leader_rounds = is_host ? kLeaderRoundsOnHost : kLeaderRoundsOnGpu;
  Queue<uint32_t> left{work.candidates, nullptr};
  for (uint32_t number = 0; number < leader_rounds + kFinalRounds; ++number) {
    const ProbeRound round{number, number < leader_rounds};
    const bool is_last = number + 1 == leader_rounds + kFinalRounds;
    const auto kept = wavefront.queue<uint32_t>(work.candidates.capacity);
    wavefront.for_each(SiftCandidates{work, round, left.items, kept}, left.count());
    if (is_host && wavefront.read(kept) == 0) return;
    left = kept;
    wavefront.with_temporaries([&] {
      if (!is_last) rank_due_candidates(wavefront, work, round, kept);
      probe_due_candidates(wavefront, work, round, is_last, kept, aims * kProbesPerAim);
    });
  }
}

PullQueue take_pull_queue(Wavefront& wavefront, const RayQueue& lines) {
  return {lines, wavefront.take<uint32_t>(lines.capacity)};
}

void try_pulls(Wavefront& wavefront, const Aims& work, const PullQueue& pulls) {
  const auto try_each = [&](const PullQueue& queue, const PullQueue& retries) {
    wavefront.trace(queue.lines, RayKind::kClosestHit, kAllRoles,
                    TryAimLine{work.aims.items, queue.lines.filter_indices, queue.attempts});
    wavefront.for_each(ApplyPulls{work, pulls.lines.filter_indices, retries}, pulls.lines.count());
  };
  const size_t aims = work.aims.capacity;
  const PullQueue retries = take_pull_queue(
      wavefront, wavefront.ray_queue(work.filters, Pool::kProbes, aims * kPullRetriesPerAim,
                                     aims * Pull::kAttempts));
  try_each(pulls, retries);
  if (wavefront.read(retries.lines) > 0) try_each(retries, {});
}

}  // namespace

void assist_aims(Wavefront& wavefront, const Paths& paths, AimsOf source, Count count,
                 uint32_t most_aims) {
  if (most_aims == 0) return;
  Aims work{wavefront.queue<Aim>(most_aims), wavefront.take<QueryFilter>(most_aims)};
  const RayQueue lines = wavefront.ray_queue(work.filters, most_aims);
  wavefront.for_each(BeginAims{paths, source == AimsOf::kRays, work, lines}, count);
  wavefront.trace(lines, RayKind::kClosestHit, kAllRoles,
                  TryAimLine{work.aims.items, lines.filter_indices, nullptr});

  const PullQueue pulls = take_pull_queue(wavefront, wavefront.emptied(lines));
  const uint32_t window = wavefront.executor().sizes().searches;
  wavefront.for_each_window(Pool::kProbes, most_aims, window, [&](uint32_t first, uint32_t aims) {
    work.first_aim = first;
    work.foes = wavefront.queue<Foe>(Pool::kProbes, aims * kFoesPerAim);
    work.candidates = wavefront.queue<Candidate>(Pool::kProbes, aims * kPartsPerAim);
    work.blockers = wavefront.queue<Blocker>(Pool::kProbes, aims * kBlockersPerAim);
    search_foes(wavefront, work, aims);
    wavefront.for_each(ApplyAssist{work, pulls}, {2 * aims});
  });
  try_pulls(wavefront, work, pulls);
}

}  // namespace salvo
