#include "tools/watch/shot_verdict.h"

#include <fmt/format.h>

#include "tools/explain/explain_shot.h"
#include "tools/verify/difference.h"

namespace salvo {
namespace {

std::optional<std::string> shot_difference(const RecordedShot& shot) {
  if (auto difference = first_difference(shot.replayed, shot.recorded)) return difference;
  for (size_t n = 0; n < shot.replayed_flights.size(); ++n) {
    const v1::Flight& flight = shot.replayed_flights[n];
    if (const auto difference = first_difference(flight, shot.recorded_flights[n]))
      return fmt::format("in its flight at {:.4f} s, {}", flight.time(), *difference);
  }
  return std::nullopt;
}

}  // namespace

ShotVerdict verdict_on(const RecordedShot& shot, const Context& context, Backend& backend) {
  const std::string text = explain_shot(shot, context, backend);
  if (shot.tick_error) return {text, false};
  if (const auto difference = shot_difference(shot))
    return {text + "\nThis is NOT what the server answered: " + *difference + " as recorded.\n",
            true};
  return {text + "\nThis is what the server answered, to the byte.\n", false};
}

}  // namespace salvo
