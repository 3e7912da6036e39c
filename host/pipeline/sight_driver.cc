#include "host/pipeline/driver.h"

#include <algorithm>

#include "host/pipeline/cost.h"

namespace salvo {
namespace {

/// After this many, a glance's other points are all traced at once.
constexpr uint32_t kShadowRounds = 6;

// Guesses.
constexpr size_t kGroupsPerTarget = 12;
constexpr size_t kSegmentsPerEye = 6;

/// Each tile poses its own targets, which costs as much as several pairs each, so tiles are wide.
constexpr uint32_t kLeastTileTargets = 4;
constexpr uint32_t kMostTileTargets = 4096;

/// Tiles of pairs that go through the stages together. A row is a target, and a column a viewer.
struct SightPiece {
  std::vector<SightSlice> slices;  ///< Their `seen` and `row_length` are the host's.
  SceneTraits traits;
  uint32_t pairs = 0;
  uint32_t viewers = 0;
  uint32_t targets = 0;
  uint32_t corners = 0;
  uint32_t most_eyes = 1;

  void add(const SightTask& task, const SceneView* scene, IndexRange rows, IndexRange columns) {
    SightQuery query = task.query;
    const uint32_t row_length = query.viewers.count;
    const size_t corner = size_t{rows.first} * row_length + columns.first;
    query.targets = {query.targets.first + rows.first, rows.count};
    query.viewers = {query.viewers.first + columns.first, columns.count};
    slices.push_back({scene, query, task.seen + corner, task.hints.from(corner), row_length, pairs,
                      viewers, targets});
    traits.add(*task.scene);
    pairs += rows.count * columns.count;
    targets += rows.count;
    viewers += columns.count;
    corners += rows.count * corner_count(query.margin);
    most_eyes = std::max(most_eyes, eye_count(query));
  }
};

void pose_subjects(Wavefront& wavefront, const SightPiece& piece, const SightSubjects& subjects) {
  auto* const filters = wavefront.take<QueryFilter>(piece.viewers + piece.targets);
  const RayQueue lines =
      wavefront.ray_queue(filters, size_t{piece.viewers} * (piece.most_eyes - 1));
  auto* const line_eyes = wavefront.take<uint32_t>(lines.capacity);
  const RayQueue corners = wavefront.ray_queue(filters, piece.corners);
  auto* const line_points = wavefront.take<SightPoint*>(piece.corners);
  wavefront.for_each(
      PoseForSight{subjects, piece.viewers, filters, lines, line_eyes, corners, line_points},
      {piece.viewers + piece.targets});
  wavefront.trace(lines, RayKind::kOcclusion, kOccluderRoles,
                  TryEyeLine{subjects.viewers, lines.filter_indices, line_eyes});
  wavefront.trace(corners, RayKind::kClosestHit, kObstacles, StopCorner{line_points});
  wavefront.for_each(BoundPointGroups{subjects.groups}, subjects.groups.count());
}

void look(Wavefront& wavefront, const SightSubjects& subjects, IndexRange pairs, uint32_t eyes) {
  auto* const filters = wavefront.take<QueryFilter>(pairs.count);
  GlanceQueue rooms[2];
  for (GlanceQueue& room : rooms) {
    room.segments =
        wavefront.ray_queue(filters, Pool::kProbes, kSegmentsPerEye * pairs.count * eyes);
    room.glances = wavefront.take<Glance>(room.segments.capacity);
  }
  auto occluded = wavefront.queue<OccludedGlance>(Pool::kProbes, size_t{pairs.count} * eyes);
  auto straddled =
      wavefront.queue<StraddledGroup>(Pool::kProbes, kSegmentsPerEye * pairs.count * eyes);
  const auto queue_for = [&](uint32_t round) -> GlanceQueue {
    const GlanceQueue& room = rooms[round % 2];
    return {wavefront.emptied(room.segments), room.glances, round == kShadowRounds};
  };

  GlanceQueue queue = queue_for(0);
  wavefront.for_each(BeginGlances{subjects, pairs.first, filters, queue}, {pairs.count});
  for (uint32_t round = 1; round <= kShadowRounds; ++round) {
    if (wavefront.executor().is_host() && wavefront.read(queue.segments) == 0) return;
    occluded = wavefront.emptied(occluded);
    straddled = wavefront.emptied(straddled);
    wavefront.trace(queue.segments, RayKind::kLargeOcclusion, kOccluderRoles,
                    SettleGlance{queue.glances, occluded, straddled});
    wavefront.for_each(ShadePointGroups{occluded.items, straddled.items}, straddled.count());
    queue = queue_for(round);
    wavefront.for_each(GlanceAgain{occluded.items, queue}, occluded.count());
  }
  wavefront.trace(queue.segments, RayKind::kOcclusion, kOccluderRoles,
                  SettleGlance{queue.glances, {}, {}});
}

void sight_piece(Wavefront& wavefront, const SightPiece& piece) {
  Executor& executor = wavefront.executor();
  const Executor::Input<SightSlice> slices = executor.input<SightSlice>(piece.slices.size());
  for (size_t n = 0; n < piece.slices.size(); ++n) {
    SightSlice& slice = slices.on_host[n] = piece.slices[n];
    if (executor.is_host()) continue;
    slice.row_length = slice.query.viewers.count;
    slice.seen = wavefront.take<uint8_t>(size_t{slice.query.targets.count} * slice.row_length);
    slice.hints = {};
  }
  const SightSubjects subjects{
      {slices.for_stages, static_cast<uint32_t>(piece.slices.size())},
      wavefront.take<Viewer>(piece.viewers),
      wavefront.take<SightTarget>(piece.targets),
      wavefront.queue<PointGroup>(Pool::kPoints, piece.targets * kGroupsPerTarget)};

  pose_subjects(wavefront, piece, subjects);
  wavefront.for_each_window(Pool::kProbes, piece.pairs, executor.sizes().glances / piece.most_eyes,
                            [&](uint32_t first, uint32_t count) {
                              look(wavefront, subjects, {first, count}, piece.most_eyes);
                            });

  for (size_t n = 0; n < piece.slices.size(); ++n) {
    const SightSlice& to = piece.slices[n];
    const SightSlice& from = slices.on_host[n];
    for (size_t row = 0; row < to.query.targets.count; ++row) {
      executor.copy_out(to.seen + row * to.row_length, from.seen + row * from.row_length,
                        to.query.viewers.count);
    }
  }
}

}  // namespace

void run_sights(Executor& executor, Headroom& headroom, const std::vector<SightTask>& tasks) {
  const WorkSizes sizes = executor.sizes();
  std::vector<SightPiece> pieces;
  size_t cost = 0;
  for (const SightTask& task : tasks) {
    const uint32_t viewers = task.query.viewers.count;
    const uint32_t targets = task.query.targets.count;
    if (viewers == 0 || targets == 0) continue;
    const SceneView* const scene = executor.place(*task.scene);
    const uint32_t most_height = std::clamp(sizes.glances / viewers / eye_count(task.query),
                                            kLeastTileTargets, kMostTileTargets);
    // Tiles of one height keep threads equally busy.
    const uint32_t height = (targets - 1) / ((targets - 1) / most_height + 1) + 1;
    const uint32_t width = std::max(sizes.glances / height, 1U);
    for (uint32_t row = 0; row < targets; row += height) {
      for (uint32_t column = 0; column < viewers; column += width) {
        if (pieces.empty() || !sizes.mixes_tasks || pieces.back().pairs >= sizes.glances ||
            pieces.back().targets >= kMostTileTargets) {
          pieces.emplace_back();
        }
        pieces.back().add(task, scene, {row, std::min(height, targets - row)},
                          {column, std::min(width, viewers - column)});
      }
    }
    cost += targets * cost_per_target(task.query);
  }

  executor.for_each_piece(pieces.size(), cost, [&](size_t index, Executor& own) {
    Wavefront::run(own, headroom, pieces[index].traits,
                   [&](Wavefront& wavefront) { sight_piece(wavefront, pieces[index]); });
  });
}

}  // namespace salvo
