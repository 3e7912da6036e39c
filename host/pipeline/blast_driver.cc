#include "host/pipeline/driver.h"

#include "host/budget/work_meter.h"
#include "host/pipeline/cost.h"
#include "host/pipeline/pieces.h"

namespace salvo {
namespace {

using BlastPiece = Piece<BlastTask>;

// Guesses.
constexpr size_t kCandidatesPerBlast = 8;
constexpr size_t kPartsPerBlast = 128;

bool any_is_lifted(const BlastPiece& piece) {
  return std::ranges::any_of(piece.parts, [](const BlastPiece::Part& part) {
    const Span<const WeaponView> weapons = part.task->scene->setup().view().weapons;
    return std::ranges::any_of(
        part.task->detonations.slice(part.items.first, part.items.count),
        [&](const Detonation& detonation) { return is_lifted(weapons[detonation.weapon].blast); });
  });
}

void find_victims(Wavefront& wavefront, const BlastPiece& piece, Span<const BlastSlice> slices,
                  IndexRange sites, const Queue<BlastVictim>& victims) {
  BlastWork work{wavefront.take<BlastSite>(sites.count),
                 wavefront.queue<BlastCandidate>(Pool::kProbes, sites.count * kCandidatesPerBlast)};
  work.cover_filters = wavefront.take<QueryFilter>(work.candidates.capacity);
  work.parts = wavefront.queue<CandidatePart>(Pool::kProbes, sites.count * kPartsPerBlast);

  const uint32_t lifts = any_is_lifted(piece) ? sites.count : 0;
  auto* const lift_filters = wavefront.take<QueryFilter>(lifts);
  const RayQueue lift_lines = wavefront.ray_queue(lift_filters, lifts);
  wavefront.for_each(BeginBlasts{slices, sites.first, work, lift_lines, lift_filters},
                     {sites.count});
  wavefront.trace(lift_lines, RayKind::kClosestHit, kObstacles,
                  LiftBlast{work.sites, lift_lines.filter_indices});

  wavefront.for_each(PoseCandidates{work}, work.candidates.count());
  const auto meshes =
      wavefront.queue<uint32_t>(piece.traits.has_mesh_parts ? work.parts.capacity : 0);
  wavefront.for_each(MeasureShapes{work, meshes}, work.parts.count());
  wavefront.for_each(MeasureMeshes{work, meshes.items, wavefront.slots(0).size}, meshes.count());

  for (const bool is_first_round : {true, false}) {
    const RayQueue lines = wavefront.ray_queue(
        work.cover_filters, Pool::kProbes, sites.count * kPartsPerBlast * (is_first_round ? 1 : 2));
    auto* const line_parts = wavefront.take<uint32_t>(lines.capacity);
    wavefront.for_each(QueueCoverLines{work, is_first_round, lines, line_parts},
                       work.parts.count());
    wavefront.trace(lines, RayKind::kOcclusion, kObstacles, TryCoverLine{work, line_parts});
  }
  wavefront.for_each(ReduceVictims{work, victims, sites.first}, work.candidates.count());
}

void blast_piece(Wavefront& wavefront, const BlastPiece& piece,
                 std::vector<BlastVictim>& all_victims) {
  Executor& executor = wavefront.executor();
  const auto slices = piece.slices(executor, [&](const BlastPiece::Part& part) {
    return BlastSlice{
        part.scene, executor.readable(&part.task->detonations[part.items.first], part.items.count),
        part.first};
  });
  const auto victims = wavefront.queue<BlastVictim>(Pool::kHits, piece.size * kCandidatesPerBlast);
  wavefront.for_each_window(
      Pool::kProbes, piece.size, piece.size, [&](uint32_t first, uint32_t count) {
        find_victims(wavefront, piece, slices.for_stages, {first, count}, victims);
      });
  WorkMeter::take_bytes(4 * sizeof(BlastVictim) * wavefront.read(victims));
  all_victims.resize(wavefront.read(victims));
  executor.copy_out(all_victims.data(), victims.items, all_victims.size());
}

}  // namespace

void run_blasts(Executor& executor, Headroom& headroom, const std::vector<BlastTask>& tasks) {
  size_t cost = 0;
  for (const BlastTask& task : tasks) {
    task.victims->clear();
    cost += cost_of(task);
  }
  std::vector<BlastPiece> pieces;
  const uint32_t most =
      std::max(executor.sizes().wave_rays / static_cast<uint32_t>(2 * kPartsPerBlast), 1U);
  add_pieces(
      executor, tasks, most, [](const BlastTask& task) { return task.detonations.size; }, pieces);

  std::vector<std::vector<BlastVictim>> victims(pieces.size());
  executor.for_each_piece(pieces.size(), cost, [&](size_t index, Executor& own) {
    Wavefront::run(own, headroom, pieces[index].traits, [&](Wavefront& wavefront) {
      blast_piece(wavefront, pieces[index], victims[index]);
    });
    std::ranges::sort(victims[index], {}, [](const BlastVictim& victim) {
      return std::pair(victim.detonation, victim.entity);
    });
  });

  for (size_t index = 0; index < pieces.size(); ++index) {
    for (BlastVictim victim : victims[index]) {
      const BlastPiece::Part& part = pieces[index].part_holding(victim.detonation);
      victim.detonation += part.items.first - part.first;
      part.task->victims->push_back(victim);
    }
  }
}

}  // namespace salvo
