#pragma once

#include "host/schedule/job.h"
#include "host/schedule/staleness.h"
#include "salvo/v1/service.pb.h"

namespace salvo {

void write(Vec3 v, v1::Vec3& message);
void write(Quat q, v1::Quat& message);
void write(Offset offset, v1::Offset& message);
void write(const RecoilState& state, v1::RecoilState& message);

/// `explosions` are those of its rays, among the job's.
void write_result(const Job& job, const ShotReport& report, IndexRange explosions,
                  Staleness& staleness, v1::ShotResult& result);
void write_flight(const Scene& scene, const FlightReport& report, Detail detail,
                  Staleness& staleness, v1::Flight& message);
void write_views(const Scene& scene, const SightWork& work, v1::SightResponse& response);

}  // namespace salvo
