// Requests on their way through the engine: read into a job, run, and written into a response.
#pragma once

#include "host/schedule/job.h"
#include "service/engine/flight_codec.h"
#include "service/engine/flight_messages.h"
#include "service/engine/read_snapshots.h"
#include "service/engine/setup_warnings.h"

namespace salvo {

/// The constructor validates the request, and throws RequestError. The request and the response
/// must outlive the call.
class Call {
 public:
  virtual ~Call() = default;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  [[nodiscard]] Job& job() { return job_; }
  [[nodiscard]] virtual bool is_tick() const { return false; }

  /// Completes the response, once the job has been run.
  virtual void respond() = 0;

 protected:
  using Shots = google::protobuf::RepeatedPtrField<v1::Shot>;
  using Results = google::protobuf::RepeatedPtrField<v1::ShotResult>;
  using FlightStates = google::protobuf::RepeatedPtrField<std::string>;
  using Flights = google::protobuf::RepeatedPtrField<v1::Flight>;
  using InheritedRecoil = std::function<RecoilState(const ShotSpec&)>;

  Call(const Limits& limits, Scene scene) : limits_(limits), job_{std::move(scene)} {}
  Call(const Context& context, const v1::Setup& setup, const Snapshots& snapshots,
       Warnings& warnings);

  /// It comes before flights and shots are added.
  void begin_shots(v1::Detail detail, double until);
  [[nodiscard]] std::vector<LooseFlight> read_flights(const FlightStates& states) const;
  void resume_flights(const std::vector<LooseFlight>& flights);

  /// Adds a result for each shot, and completes those of invalid ones. A shot past the limit of
  /// flights is invalid, so that a match goes on.
  void add_shots(const Shots& shots, Results& results, const InheritedRecoil& inherited = nullptr);
  /// `reused` may be null.
  void write_results(Results& results, Flights& flights, FlightMessages* reused = nullptr) const;

  /// For a v1::CastRequest or a v1::CastQuery.
  template <class Query>
  void add_cast(const Query& query, const Field& at, v1::CastResponse& response);
  void write_casts() const;

  void add_sight(const v1::SightQuery& query, const Field& at);

  /// Refuses `at` if the job's cost exceeds the limit.
  void check_work(const Field& at) const;

  const Limits& limits_;
  Job job_;

 private:
  void check_room_for_flights(const ShotSpec& shot) const;

  struct CastAnswer {
    v1::CastResponse* response;
    bool with_materials;
  };

  std::vector<CastAnswer> cast_answers_;
};

class FireCall final : public Call {
 public:
  FireCall(const Context& context, const v1::FireRequest& request, v1::FireResponse& response);
  void respond() override;

 private:
  v1::FireResponse& response_;
};

class CastCall final : public Call {
 public:
  CastCall(const Context& context, const v1::CastRequest& request, v1::CastResponse& response);
  void respond() override;
};

class SightCall final : public Call {
 public:
  SightCall(const Context& context, const v1::SightRequest& request, v1::SightResponse& response);
  void respond() override;

 private:
  v1::SightResponse& response_;
};

}  // namespace salvo
