#include "service/engine/calls.h"

#include <fmt/core.h>

#include "host/pipeline/results_version.h"
#include "service/engine/read_shot.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

constexpr int kNumbersPerRay = 6;

/// One shot, viewer or trial may cost at most the work limit over this. It cannot be sliced, so
/// other requests wait while it runs.
constexpr size_t kLeastSteps = 128;

Scene read_scene(const Context& context, const v1::Setup& setup, const Snapshots& snapshots) {
  const LoadedSetup loaded(context, setup);
  Scene scene(loaded.setup());
  read_snapshots(snapshots, loaded, context.limits, scene.history());
  return scene;
}

void check_ray_count(size_t rays, const Limits& limits, const Field& at) {
  if (rays > limits.rays)
    at.refuse(fmt::format("has {} rays or more, and the limit is {}", rays, limits.rays));
}

void check_rays(const v1::CastRequest& request, const Field& root) {
  const float* numbers = request.rays().data();
  for (int first = 0; first < request.rays_size(); first += kNumbersPerRay) {
    // Fast path: one sum detects NaN and large values. Only then is each number checked.
    const float* ray = numbers + first;
    const float direction = abs(ray[3]) + abs(ray[4]) + abs(ray[5]);
    const float all = abs(ray[0]) + abs(ray[1]) + abs(ray[2]) + direction;
    if (all < kMaxCoordinate && direction > 0) continue;
    for (int n = 0; n < kNumbersPerRay; ++n)
      (void)checked(ray[n], n < 3 ? kCoordinate : kFinite, root.item("rays", first + n));
    if (direction == 0) {
      root.item("rays", first + 3)
          .refuse(fmt::format("starts a direction of zero, for ray {}", first / kNumbersPerRay));
    }
  }
  for (int i = 0; i < request.ranges_size(); ++i)
    (void)checked(request.ranges(i), kAmount, root.item("ranges", i));
}

/// The backend writes every entry, so none is cleared first.
template <class T>
T* unwritten_column(google::protobuf::RepeatedField<T>& column, int size) {
  if (size == 0) return nullptr;
  column.Reserve(size);
  return column.AddNAlreadyReserved(size);
}

}  // namespace

Call::Call(const Context& context, const v1::Setup& setup, const Snapshots& snapshots)
    : Call(context.limits, read_scene(context, setup, snapshots)) {}

void Call::check_work(const Field& at, const char* step) const {
  if (job_.cost_left() > limits_.work) {
    at.refuse(fmt::format("has work worth {} rays or more, and the limit is {}", job_.cost_left(),
                          limits_.work));
  }
  if (const size_t most = (limits_.work - 1) / kLeastSteps + 1; job_.largest_step() > most) {
    at.refuse(fmt::format("has work worth {} rays in {}, and the limit for that is {}",
                          job_.largest_step(), step, most));
  }
}

void Call::add_shots(const Shots& shots, v1::Detail detail, Results& results,
                     const InheritedRecoil& inherited) {
  const Field root;
  check_count(shots.size(), limits_.shots, root.field("shots"));
  check_enum(v1::Detail_IsValid(detail), detail, root.field("detail"));
  job_.fire = FireWork(static_cast<Detail>(detail), limits_.hits);
  job_.fire.reserve(shots.size());
  results.Reserve(shots.size());
  for (const v1::Shot& message : shots) {
    v1::ShotResult& result = *results.Add();
    result.set_id(message.id());
    try {
      const ShotSpec shot = read_shot(message, job_.scene.setup());
      job_.fire.add(job_.scene, shot, inherited ? inherited(shot) : RecoilState{});
    } catch (const RequestError& error) {
      result.set_error(error.what());
    } catch (const InvalidShot& error) {
      result.set_error(error.what());
    }
    if (!result.error().empty()) result.set_status(v1::STATUS_INVALID);
    check_ray_count(job_.fire.ray_count(), limits_, root.field("shots"));
    check_work(root.field("shots"), "one shot");
  }
}

void Call::write_results(Results& results) const {
  if (const size_t entries = job_.fire.hit_count(); entries > limits_.hits) {
    throw RequestError(
        Code::kResourceExhausted,
        fmt::format("the response has {} hits or more, and the limit is {}: send fewer "
                    "shots or ask for less detail",
                    entries, limits_.hits));
  }
  auto result = results.begin();
  job_.fire.for_each_report([&](const ShotReport& report) {
    while (result->status() == v1::STATUS_INVALID) ++result;
    write_result(job_.scene, report, *result++);
  });
}

void Call::add_sight(const v1::SightQuery& query, const Field& at) {
  check_count(query.viewers_size(), limits_.entities, at.field("viewers"));
  check_count(query.targets_size(), limits_.entities, at.field("targets"));
  SightSpec spec{{},
                 {query.viewers().begin(), query.viewers().end()},
                 {query.targets().begin(), query.targets().end()},
                 checked(query.margin(), kSize, at.field("margin")),
                 checked(query.eye_margin(), kSize, at.field("eye_margin"))};
  if (query.has_view_time())
    spec.view_time = checked(query.view_time(), kTime, at.field("view_time"));
  if (query.has_range()) spec.range = checked(query.range(), kAmount, at.field("range"));
  job_.sight = SightWork(job_.scene, spec);
  if (job_.sight.pair_count() > limits_.sight_pairs) {
    at.refuse(fmt::format("has {} pairs of viewer and target, and the limit is {}",
                          job_.sight.pair_count(), limits_.sight_pairs));
  }
  check_work(at, "one viewer");
}

FireCall::FireCall(const Context& context, const v1::FireRequest& request,
                   v1::FireResponse& response)
    : Call(context, request.setup(), request.snapshots()), response_(response) {
  add_shots(request.shots(), request.detail(), *response.mutable_results());
}

void FireCall::respond() {
  write_results(*response_.mutable_results());
  response_.set_results_version(kResultsVersion);
}

CastCall::CastCall(const Context& context, const v1::CastRequest& request,
                   v1::CastResponse& response)
    : Call(context, request.setup(), request.snapshots()), response_(response) {
  const Field root;
  if (request.rays_size() % kNumbersPerRay != 0)
    root.field("rays").refuse("must hold six numbers for each ray");
  const int count = request.rays_size() / kNumbersPerRay;
  check_ray_count(count, limits_, root.field("rays"));
  if (request.ranges_size() > 1 && request.ranges_size() != count) {
    root.field("ranges").refuse(fmt::format("has {} entries, but must have none, one, or {}",
                                            request.ranges_size(), count));
  }
  check_rays(request, root);
  check_count(request.ignore_size(), limits_.entities, root.field("ignore"));

  CastSpec spec{{},
                {request.ignore().begin(), request.ignore().end()},
                checked(request.min_distance(), kAmount, root.field("min_distance")),
                request.ranges_size() == 1 ? request.ranges(0) : kMaxDistance,
                request.any_hit()};
  if (request.has_view_time())
    spec.view_time = checked(request.view_time(), kTime, root.field("view_time"));
  const int detailed = spec.any_hit ? 0 : count;
  const CastColumns columns{request.rays().data(),
                            request.ranges_size() > 1 ? request.ranges().data() : nullptr,
                            unwritten_column(*response.mutable_distances(), count),
                            unwritten_column(*response.mutable_entities(), detailed),
                            unwritten_column(*response.mutable_parts(), detailed),
                            unwritten_column(*response.mutable_triangles(), detailed),
                            unwritten_column(*response.mutable_normals(), 3 * detailed)};
  job_.cast = CastWork(job_.scene, spec, columns, count);
  check_work(root.field("rays"), "one ray");
}

void CastCall::respond() { response_.set_results_version(kResultsVersion); }

SightCall::SightCall(const Context& context, const v1::SightRequest& request,
                     v1::SightResponse& response)
    : Call(context, request.setup(), request.snapshots()), response_(response) {
  add_sight(request.query(), Field().field("query"));
}

void SightCall::respond() { write_views(job_.scene, job_.sight, response_); }

}  // namespace salvo
