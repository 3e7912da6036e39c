#include "service/engine/calls.h"

#include <fmt/format.h>

#include "host/pipeline/results_version.h"
#include "service/engine/cast_columns.h"
#include "service/engine/read_shot.h"
#include "service/engine/write_result.h"

namespace salvo {
namespace {

/// How many poses one request may have made for blends and riders, beyond those that it sent.
size_t most_built_poses(const Limits& limits) { return limits.history_poses / 8; }

Scene read_scene(const Context& context, const v1::Setup& setup, const Snapshots& snapshots,
                 Warnings& warnings) {
  const LoadedSetup loaded(context, setup);
  warn_of_setup(loaded, setup, warnings);
  Scene scene(loaded.setup());
  read_snapshots(snapshots, loaded, context.limits, scene.history());
  return scene;
}

void check_ray_count(size_t rays, const Limits& limits, const Field& at) {
  if (rays > limits.rays)
    at.refuse(fmt::format("has {} rays or more, and the limit is {}", rays, limits.rays));
}

}  // namespace

Call::Call(const Context& context, const v1::Setup& setup, const Snapshots& snapshots,
           Warnings& warnings)
    : Call(context.limits, read_scene(context, setup, snapshots, warnings)) {}

void Call::check_work(const Field& at) const {
  if (job_.cost_left() > limits_.work) {
    at.refuse(fmt::format("has work worth {} rays or more, and the limit is {}", job_.cost_left(),
                          limits_.work));
  }
  if (job_.scene.built_pose_count() > most_built_poses(limits_)) {
    at.refuse(fmt::format("needs {} poses or more for view_blend and parents, and the limit is {}",
                          job_.scene.built_pose_count(), most_built_poses(limits_)));
  }
}

void Call::begin_shots(v1::Detail detail, double until) {
  check_enum(v1::Detail_IsValid(detail), detail, Field().field("detail"));
  job_.fire = FireWork(static_cast<Detail>(detail), limits_.hits);
  job_.follow_ups = FollowUpWork(static_cast<Detail>(detail), until, limits_.hits);
}

std::vector<LooseFlight> Call::read_flights(const FlightStates& states) const {
  const Field root;
  check_count(states.size(), limits_.flights, root.field("flights"));
  std::vector<LooseFlight> flights;
  flights.reserve(states.size());
  for (int i = 0; i < states.size(); ++i)
    flights.push_back(decode_flight(states[i], root.item("flights", i)));
  return flights;
}

void Call::resume_flights(const std::vector<LooseFlight>& flights) {
  if (job_.flight_count() + flights.size() == 0) return;
  const Field root;
  check_count(job_.flight_count() + flights.size(), limits_.flights, root.field("flights"));
  // With some room for this request's launches, so that they seldom move the rest.
  job_.follow_ups.reserve(flights.size() + flights.size() / 4);
  for (const LooseFlight& flight : flights)
    job_.follow_ups.resume(job_.scene, placed_in(job_.scene, flight));
  check_work(root.field("flights"));
}

void Call::check_room_for_flights(const ShotSpec& shot) const {
  const WeaponView& weapon = job_.scene.setup().view().weapons[shot.weapon];
  if (!weapon.projectile.enabled || shot.dry || shot.detonate) return;
  if (const size_t flights = job_.flight_count() + weapon.pellets; flights > limits_.flights) {
    Field().field("weapon").refuse(fmt::format("would make {} flights at once, and the limit is {}",
                                               flights, limits_.flights));
  }
}

void Call::add_shots(const Shots& shots, Results& results, const InheritedRecoil& inherited) {
  const Field root;
  check_count(shots.size(), limits_.shots, root.field("shots"));
  job_.fire.reserve(shots.size());
  results.Reserve(shots.size());
  for (const v1::Shot& message : shots) {
    v1::ShotResult& result = *results.Add();
    result.set_id(message.id());
    try {
      const ShotSpec shot = read_shot(message, job_.scene.setup());
      check_room_for_flights(shot);
      job_.add_shot(shot, inherited ? inherited(shot) : RecoilState{});
    } catch (const RequestError& error) {
      result.set_error(error.what());
    } catch (const InvalidShot& error) {
      result.set_error(error.what());
    }
    if (!result.error().empty()) result.set_status(v1::STATUS_INVALID);
    check_ray_count(job_.fire.ray_count(), limits_, root.field("shots"));
    check_work(root.field("shots"));
  }
}

void Call::write_results(Results& results, Flights& flights, FlightMessages* reused) const {
  if (const size_t entries = job_.fire.hit_count() + job_.follow_ups.hit_count();
      entries > limits_.hits) {
    throw RequestError(
        Code::kResourceExhausted,
        fmt::format("the response has {} hits or more, and the limit is {}: send fewer "
                    "shots or ask for less detail",
                    entries, limits_.hits));
  }
  auto result = results.begin();
  Staleness staleness(job_.scene);
  auto follow_ups = job_.follow_ups_of_shots.begin();
  job_.fire.for_each_report([&](const ShotReport& report) {
    while (result->status() == v1::STATUS_INVALID) ++result;
    const IndexRange explosions =
        follow_ups != job_.follow_ups_of_shots.end() ? follow_ups++->explosions : IndexRange{};
    write_result(job_, report, explosions, staleness, *result++);
  });
  flights.Reserve(static_cast<int>(job_.follow_ups.flight_count()));
  if (reused != nullptr) reused->lend(job_.follow_ups.flight_count(), flights);
  for (int index = 0; index < static_cast<int>(job_.follow_ups.flight_count()); ++index) {
    write_flight(job_.scene, job_.follow_ups.flight(index), job_.fire.detail(), staleness,
                 reused != nullptr ? flights[index] : *flights.Add());
  }
}

template <class Query>
void Call::add_cast(const Query& query, const Field& at, v1::CastResponse& response) {
  const size_t earlier_rays = job_.fire.ray_count() + job_.cast.ray_count();
  check_ray_count(earlier_rays + query.rays_size() / kNumbersPerRay, limits_, at.field("rays"));
  const ReadCast cast = read_cast(query, limits_, at, response);
  job_.cast.add(job_.scene, cast.spec, cast.columns, cast.ray_count);
  cast_answers_.push_back({&response, query.with_materials()});
  check_work(at.field("rays"));
}

template void Call::add_cast(const v1::CastQuery&, const Field&, v1::CastResponse&);

void Call::write_casts() const {
  size_t name_bytes = 0;
  for (size_t i = 0; i < cast_answers_.size(); ++i) {
    const auto [response, with_materials] = cast_answers_[i];
    response->set_results_version(kResultsVersion);
    if (with_materials)
      name_bytes += write_cast_materials(job_.scene, job_.cast.query(i), *response);
    if (name_bytes > limits_.message_bytes) {
      throw RequestError(Code::kResourceExhausted,
                         fmt::format("the response has {} bytes of material names or more, and the "
                                     "limit is {}: send fewer casts",
                                     name_bytes, limits_.message_bytes));
    }
  }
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
  spec.enemies_only = query.enemies_only();
  job_.sight = SightWork(job_.scene, spec);
  if (job_.sight.pair_count() > limits_.sight_pairs) {
    at.refuse(fmt::format("has {} pairs of viewer and target, and the limit is {}",
                          job_.sight.pair_count(), limits_.sight_pairs));
  }
  check_work(at);
}

FireCall::FireCall(const Context& context, const v1::FireRequest& request,
                   v1::FireResponse& response)
    : Call(context, request.setup(), request.snapshots(), *response.mutable_warnings()),
      response_(response) {
  begin_shots(request.detail(), request.has_until()
                                    ? checked(request.until(), kTime, Field().field("until"))
                                    : HUGE_VAL);
  resume_flights(read_flights(request.flights()));
  add_shots(request.shots(), *response.mutable_results());
}

void FireCall::respond() {
  write_results(*response_.mutable_results(), *response_.mutable_flights());
  response_.set_results_version(kResultsVersion);
}

CastCall::CastCall(const Context& context, const v1::CastRequest& request,
                   v1::CastResponse& response)
    : Call(context, request.setup(), request.snapshots(), *response.mutable_warnings()) {
  add_cast(request, Field(), response);
}

void CastCall::respond() { write_casts(); }

SightCall::SightCall(const Context& context, const v1::SightRequest& request,
                     v1::SightResponse& response)
    : Call(context, request.setup(), request.snapshots(), *response.mutable_warnings()),
      response_(response) {
  add_sight(request.query(), Field().field("query"));
}

void SightCall::respond() { write_views(job_.scene, job_.sight, response_); }

}  // namespace salvo
