#pragma once

#include "service/recording/recorded_shot.h"
#include "tools/explain/flight_account.h"

namespace salvo {

/// Lines for one projectile's launch, each of its hits, its rests and its end.
[[nodiscard]] std::string explain_flight(const RecordedShot& shot, const FlightAccount& account);

/// A section that lists a blast's victims, and those who were in cover.
[[nodiscard]] std::string explain_blast(const BlastAccount& blast, float radius, uint32_t shooter);

/// A section that sums the damage of a shot's flights.
[[nodiscard]] std::string explain_flights_result(const RecordedShot& shot,
                                                 const Aftermath& aftermath);

}  // namespace salvo
