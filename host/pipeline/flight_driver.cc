#include "host/pipeline/driver.h"

#include "host/budget/work_meter.h"
#include "host/pipeline/cost.h"
#include "host/pipeline/pieces.h"

namespace salvo {
namespace {

using FlightPiece = Piece<FlightTask>;

constexpr size_t kHitsPerFlight = 8;

struct FlightSurvey {
  ByThickness<uint32_t> most_flights{};  ///< One whose bounces run out may be both.
  uint32_t most_scouts = 1;
};

FlightSurvey survey_of(const FlightPiece& piece) {
  FlightSurvey survey;
  for (const FlightPiece::Part& part : piece.parts) {
    const Span<const WeaponView> weapons = part.task->scene->setup().view().weapons;
    for (const FlightState& flight : part.task->flights.slice(part.items.first, part.items.count)) {
      const WeaponView& weapon = weapons[flight.weapon];
      survey.most_flights.thick += is_thick(weapon, flight) ? 1 : 0;
      survey.most_flights.thin +=
          !is_thick(weapon, flight) ||
                  (!is_thick(weapon.thickness) && weapon.projectile.bounce.max_count != kNone)
              ? 1
              : 0;
    }
    survey.most_scouts =
        std::clamp(part.task->most_steps, survey.most_scouts, FlightPath::kMaxScouts);
  }
  return survey;
}

LegQueue leg_queue(Wavefront& wavefront, size_t capacity, bool is_thick) {
  auto* const filters = wavefront.take<QueryFilter>(capacity);
  RayQueue rays = wavefront.ray_queue(filters, capacity);
  rays.may_be_thick = is_thick;
  return {rays, filters, wavefront.take<uint32_t>(capacity)};
}

ScoutQueue scout_queue(Wavefront& wavefront, size_t capacity, bool is_thick) {
  ScoutQueue queue{leg_queue(wavefront, capacity, is_thick), wavefront.take<Scout>(capacity)};
  queue.rays.may_overreach = true;
  return queue;
}

/// Takes each of up to `count` live flights over some clear legs and one that is not.
void fly_round(Wavefront& wavefront, const FlightSurvey& survey, FlightPath* paths,
               const LiveFlights& live, uint32_t count, const LiveFlights& next_round,
               const Queue<FlightHit>& hits) {
  Count each_live = live.count();
  each_live.most = count;
  const size_t thin = std::min(count, survey.most_flights.thin);
  const size_t thick = std::min(count, survey.most_flights.thick);
  const ByThickness<ScoutQueue> scouts{scout_queue(wavefront, thin * survey.most_scouts, false),
                                       scout_queue(wavefront, thick * survey.most_scouts, true)};
  wavefront.for_each(ScoutLegs{live.items, paths, scouts, survey.most_scouts}, each_live);
  for (const ScoutQueue& queue : {scouts.thin, scouts.thick}) {
    wavefront.trace(queue.rays, RayKind::kOcclusion, kAllRoles, MarkBlocked{paths, queue});
  }

  const ByThickness<LegQueue> blocked{leg_queue(wavefront, thin, false),
                                      leg_queue(wavefront, thick, true)};
  wavefront.for_each(
      SkipClearLegs{
          live.items, paths, {scouts.thin.scouts, scouts.thick.scouts}, blocked, next_round},
      each_live);
  for (const LegQueue& queue : {blocked.thin, blocked.thick}) {
    wavefront.trace(queue.rays, RayKind::kClosestHit, kAllRoles,
                    FlyLeg{paths, queue.paths, hits, next_round});
  }
}

void fly_piece(Wavefront& wavefront, const FlightPiece& piece, std::vector<FlightHit>& all_hits) {
  Executor& executor = wavefront.executor();
  const auto states_of = [](const FlightPiece::Part& part) {
    return &part.task->output->flights[part.items.first];
  };
  const auto slices = piece.slices(executor, [&](const FlightPiece::Part& part) {
    const FlightTask& task = *part.task;
    return FlightSlice{part.scene,
                       executor.readable(&task.flights[part.items.first], part.items.count),
                       executor.writable(states_of(part), part.items.count),
                       task.until,
                       task.most_steps,
                       part.first,
                       task.detail == Detail::kHits};
  });
  const FlightSurvey survey = survey_of(piece);
  auto* const paths = wavefront.take<FlightPath>(piece.size);
  const auto hits = wavefront.queue<FlightHit>(Pool::kHits, piece.size * kHitsPerFlight);
  LiveFlights live{wavefront.queue<uint32_t>(piece.size)};
  LiveFlights next_round{wavefront.queue<uint32_t>(piece.size)};

  wavefront.for_each(BeginFlights{slices.for_stages, paths, live}, {piece.size});
  for (uint32_t count = piece.size; count > 0; count = wavefront.read(live)) {
    next_round = wavefront.emptied(next_round);
    wavefront.with_temporaries(
        [&] { fly_round(wavefront, survey, paths, live, count, next_round, hits); });
    std::swap(live, next_round);
  }

  WorkMeter::take_bytes(4 * sizeof(FlightHit) * wavefront.read(hits));
  all_hits.resize(wavefront.read(hits));
  executor.copy_out(all_hits.data(), hits.items, all_hits.size());
  for (size_t n = 0; n < piece.parts.size(); ++n) {
    executor.copy_out(states_of(piece.parts[n]), slices.on_host[n].after,
                      piece.parts[n].items.count);
  }
}

}  // namespace

void run_flights(Executor& executor, Headroom& headroom, const std::vector<FlightTask>& tasks) {
  size_t cost = 0;
  uint32_t most_scouts = 1;
  for (const FlightTask& task : tasks) {
    task.output->flights.resize(task.flights.size);
    task.output->hits.clear();
    cost += cost_of(task);
    most_scouts = std::clamp(task.most_steps, most_scouts, FlightPath::kMaxScouts);
  }
  std::vector<FlightPiece> pieces;
  add_pieces(
      executor, tasks, std::max(executor.sizes().wave_rays / 2 / most_scouts, 1U),
      [](const FlightTask& task) { return task.flights.size; }, pieces);

  std::vector<std::vector<FlightHit>> hits(pieces.size());
  executor.for_each_piece(pieces.size(), cost, [&](size_t index, Executor& own) {
    SceneTraits traits = pieces[index].traits;
    traits.has_segments = true;
    Wavefront::run(own, headroom, traits,
                   [&](Wavefront& wavefront) { fly_piece(wavefront, pieces[index], hits[index]); });
    std::ranges::sort(hits[index], {}, order_of);
  });

  for (size_t index = 0; index < pieces.size(); ++index) {
    for (FlightHit hit : hits[index]) {
      const FlightPiece::Part& part = pieces[index].part_holding(hit.flight);
      hit.flight += part.items.first - part.first;
      part.task->output->hits.push_back(hit);
    }
  }
}

}  // namespace salvo
