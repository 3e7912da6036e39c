#include "host/pipeline/assist_driver.h"

namespace salvo {
namespace {

// Guesses for each aim.
constexpr size_t kFoesPerAim = 16;
constexpr size_t kPartsPerAim = 64;
constexpr size_t kProbesPerAim = 96;
constexpr size_t kPullRetriesPerAim = 2;

/// Each search's best-ranked part goes first: once it is reached, the others need no probe, and if
/// it is not, its occluder shadows many of them.
constexpr ProbeRound kProbeRounds[] = {
    {0, false, true}, {1, false, false}, {2, true, true}, {3, true, false}};
static_assert(std::size(kProbeRounds) <= Foe::kOccluders);

void rank_candidates(Wavefront& wavefront, const Aims& work, uint32_t aims) {
  const auto boxes = wavefront.queue<FoePart>(Pool::kProbes, aims * kPartsPerAim);
  const auto round_parts = wavefront.queue<FoePart>(Pool::kProbes, 2 * aims * kPartsPerAim);
  wavefront.for_each(FindFoes{work}, {aims});
  wavefront.for_each(PoseFoes{work, boxes, round_parts}, work.foes.count());
  for (const Queue<FoePart>& parts : {boxes, round_parts}) {
    wavefront.for_each(RankParts{work, parts.items}, parts.count());
  }
}

void probe_candidates(Wavefront& wavefront, const Aims& work, uint32_t aims) {
  const size_t guess = aims * kProbesPerAim;
  const RayQueue ray_room = wavefront.ray_queue(work.filters, Pool::kProbes, guess);
  auto* const probes = wavefront.take<Probe>(ray_room.capacity);
  const auto inside_room = wavefront.queue<OutlinePoint>(Pool::kProbes, 2 * guess);
  const auto outside_room = wavefront.queue<OutlinePoint>(Pool::kProbes, 2 * guess);

  Queue<uint32_t> left{work.candidates, nullptr};
  for (const ProbeRound& round : kProbeRounds) {
    const auto kept = wavefront.queue<uint32_t>(work.candidates.capacity);
    const auto chosen = wavefront.queue<uint32_t>(work.candidates.capacity);
    wavefront.for_each(SiftCandidates{work, round, left.items, kept, chosen}, left.count());
    left = kept;

    const ProbeQueue queue{work, round, wavefront.emptied(ray_room), probes};
    if (round.to_outlines) {
      const Queue<OutlinePoint> inside = wavefront.emptied(inside_room);
      const Queue<OutlinePoint> outside = wavefront.emptied(outside_room);
      wavefront.for_each(PlaceOutlines{work, chosen.items, inside, outside},
                         chosen.count(kOutlinePoints));
      for (const Queue<OutlinePoint>& points : {inside, outside}) {
        wavefront.for_each(ProbeOutlines{queue, points.items}, points.count());
      }
    } else {
      wavefront.for_each(ProbeAnchors{queue, chosen.items}, chosen.count());
    }
    wavefront.trace(queue.rays, RayKind::kNearOcclusion, kAllRoles,
                    SettleProbe{work, round.number, probes});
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
    rank_candidates(wavefront, work, aims);
    probe_candidates(wavefront, work, aims);
    wavefront.for_each(ApplyAssist{work, pulls}, {2 * aims});
  });
  try_pulls(wavefront, work, pulls);
}

}  // namespace salvo
