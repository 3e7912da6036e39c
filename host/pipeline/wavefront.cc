#include "host/pipeline/wavefront.h"

#include <algorithm>

namespace salvo {
namespace {

/// Added to every guess, so that a small batch needs no luck.
constexpr size_t kSpareItems = 2048;
constexpr uint32_t kGrowth = 4;
/// A stage may have 17 threads for each item, and counts them in 32 bits.
constexpr size_t kMaxQueueItems = size_t{1} << 27U;

// Guesses for each entity search.
constexpr size_t kEntitiesPerSearch = 3;
constexpr size_t kPartsPerSearch = 6;

/// The first rounds after round 0 search only as far as a ray asked, and for the way into and out
/// of one solid. A ray that is still open then is searched to its end, for twice as many faces each
/// round, so none takes more than about 15.
constexpr uint32_t kFrugalRounds = 6;
constexpr uint32_t kFrugalFaces = 2;

}  // namespace

void SceneTraits::add(const Scene& scene) {
  has_open_materials = has_open_materials || scene.setup().has_open_materials();
  for (const auto& interval : scene.intervals()) {
    for (const EntitySummary* set : interval->summaries()) {
      roles |= set->roles;
      has_mesh_parts = has_mesh_parts || set->has_meshes;
    }
  }
}

void SceneTraits::add(const SceneTraits& other) {
  roles |= other.roles;
  has_mesh_parts = has_mesh_parts || other.has_mesh_parts;
  has_open_materials = has_open_materials || other.has_open_materials;
  has_segments = has_segments || other.has_segments;
}

Wavefront::Wavefront(Executor& executor, Headroom& headroom, const SceneTraits& traits)
    : executor_(executor),
      shared_headroom_(headroom),
      traits_(traits),
      start_(executor.scratch().top()) {
  for (size_t pool = 0; pool < Headroom::kPools; ++pool) headroom_[pool] = headroom[pool];
  overflow_ = take_counter();
}

Wave Wavefront::intersect_first(const Rays& rays, uint32_t first, Count count, RayKind kind,
                                Roles roles) {
  Wave wave{{rays.filters, rays.rays + first, rays.filter_indices + first, rays.may_be_thick,
             rays.may_overreach},
            kind,
            take<TriangleHit>(count.most + Rays::kPadding),
            take<RayPart*>((roles & traits_.roles) != 0 ? count.most : 0)};
  // Most occlusion rays end in the level, and search no entities.
  take_round_queues(wave, count.most,
                    kind == RayKind::kClosestHit ? count.most : count.most / 2 + 1);
  executor_.intersect(wave, begin_work(count));
  check_reach(wave);
  return wave;
}

void Wavefront::advance_and_intersect(Wave& wave, const Queue<OpenRay>& open, uint32_t count,
                                      uint32_t round) {
  const bool is_frugal = round <= kFrugalRounds;
  const uint32_t more_faces =
      is_frugal ? kFrugalFaces : kFrugalFaces << std::min(round - kFrugalRounds, 9U);
  const size_t meshes = size_t{count} * (traits_.has_mesh_parts ? 3 : 1);
  const auto searches = queue<FaceSearch>(Pool::kCrossings, meshes);
  // A list is copied to a place with room for the new faces.
  const auto faces =
      queue<TriangleHit>(Pool::kCrossings, meshes * (round * kFrugalFaces + 2 * more_faces));
  take_round_queues(wave, count, count);

  for_each(Advance{wave, open, searches, faces, more_faces, !is_frugal}, {count});
  if (wave.rays.may_be_thick) {
    for_each(SweepFaces{wave, searches.items}, searches.count());
  } else {
    for_each(TraceFaces{wave, searches.items}, searches.count());
  }
  intersect_entities(executor_, wave, wave.entity_searches.count());
  check_reach(wave);
}

/// For the hitboxes that this round's spheres touch. Its own lines are thin, so it goes no deeper.
void Wavefront::check_reach(const Wave& wave) {  // NOLINT(misc-no-recursion)
  if (!wave.rays.may_be_thick || wave.rays.may_overreach || wave.parts == nullptr ||
      (traits_.roles & kHitboxes) == 0)
    return;
  with_temporaries([&] {
    const size_t most = executor_.is_host() ? read(wave.ray_parts) : wave.ray_parts.capacity;
    auto* const filters = take<QueryFilter>(most);
    auto* const parts = take<RayPart*>(most);
    const RayQueue lines = ray_queue(filters, most);
    for_each(QueueReachLines{wave, lines, filters, parts}, wave.ray_parts.count());
    trace(lines, RayKind::kClosestHit, kObstacles, CheckReach{wave.rays, parts});
  });
}

void Wavefront::take_round_queues(Wave& wave, uint32_t rays, uint32_t guessed_searches) {
  wave.rays_taken = take_counter();
  if (wave.parts == nullptr) return;
  wave.entity_searches = queue<EntitySearch>(rays);
  wave.entities = queue<RayEntity>(Pool::kCrossings, guessed_searches * kEntitiesPerSearch);
  wave.ray_parts = queue<RayPart>(Pool::kCrossings, guessed_searches * kPartsPerSearch);
}

Slots Wavefront::slots(size_t capacity) {
  if (capacity > kMaxQueueItems) throw std::bad_alloc();
  return {take_counter(), static_cast<uint32_t>(capacity), 0, overflow_};
}

Slots Wavefront::slots(Pool pool, size_t guess, size_t most) {
  const auto index = static_cast<uint32_t>(pool);
  Slots room = slots(std::min(guess * headroom_[index] + kSpareItems, most));
  room.overflow_bit = 1U << index;
  return room;
}

uint32_t Wavefront::window_size(Pool pool, uint32_t usual_size) const {
  return std::max(usual_size / headroom_[static_cast<size_t>(pool)], 1U);
}

Count Wavefront::begin_work(Count count) {
  has_work_queued_ = true;
  count.overflow = overflow_;
  return count;
}

uint32_t* Wavefront::take_counter() {
  if (next_counter_ == counters_end_) {
    const Executor::Input<uint32_t> zeros = executor_.input<uint32_t>(kCounters);
    std::fill_n(zeros.on_host, kCounters, 0);
    next_counter_ = zeros.for_stages;
    counters_end_ = next_counter_ + kCounters;
  }
  return next_counter_++;
}

uint32_t Wavefront::read(const uint32_t* counter) {
  if (executor_.is_host()) {
    check_overflow(*overflow_);
    return *counter;
  }
  const std::less<> is_before;
  if (!is_before(counter, overflow_) && is_before(counter, overflow_ + kCounters)) {
    if (has_work_queued_) wait();
    return counters_read_[counter - overflow_];
  }
  uint32_t value = 0;
  executor_.copy_out(&value, counter, 1);
  wait();
  return value;
}

void Wavefront::wait() {
  if (executor_.is_host()) return check_overflow(*overflow_);
  executor_.copy_out(counters_read_.data(), overflow_, kCounters);
  executor_.wait();
  has_work_queued_ = false;
  check_overflow(counters_read_[0]);
}

void Wavefront::check_overflow(uint32_t bits) {
  if (bits == 0) return;
  for (uint32_t pool = 0; pool < Headroom::kPools; ++pool) {
    // Another thread may have raised it already.
    uint32_t found = headroom_[pool];
    if (has_bit(bits, pool)) shared_headroom_[pool].compare_exchange_strong(found, found * kGrowth);
  }
  throw Overflow{};
}

}  // namespace salvo
