#include "tools/view/flight_caption.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "service/engine/field.h"
#include "tools/view/overlay.h"

namespace salvo::view {
namespace {

std::string counted(size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string story_of(const v1::Flight& flight, double launch_time) {
  const auto bounces = std::ranges::count_if(flight.hits(), &v1::Hit::bounced);
  const char* ending = flight.status() == v1::FLIGHT_STATUS_HIT       ? "Stopped"
                       : flight.status() == v1::FLIGHT_STATUS_EXPIRED ? "Expired"
                       : flight.status() == v1::FLIGHT_STATUS_RESTING ? "At rest"
                                                                      : "Still moving";
  return fmt::format(" {} after {} s{}.", ending, rounded(flight.time() - launch_time),
                     bounces > 0 ? " and " + counted(bounces, "bounce") : "");
}

}  // namespace

ShotCaption caption_of_flights(const v1::Shot& shot, const v1::ShotResult& result,
                               const Aftermath& aftermath) {
  const auto& [flights, blasts] = aftermath;
  const std::string summary = fmt::format(
      "Shot {}{} with {}: {} at view time {:.3f}.{}", shot.id(),
      shot.shooter() != 0 ? fmt::format(" by entity {}", shot.shooter()) : "",
      in_quotes(shot.weapon()),
      flights.empty() ? counted(blasts.size(), "blast") : counted(flights.size(), "projectile"),
      result.view_time(),
      flights.size() == 1 ? story_of(flights[0].flight, result.view_time()) : "");

  const std::map<uint32_t, double> damage = aftermath.damage(result);
  std::vector<std::string> sentences;
  sentences.reserve(damage.size() + 1);
  for (const auto& [entity, amount] : damage)
    sentences.push_back(fmt::format("Hit entity {} for {}.", entity, rounded(amount)));
  if (damage.empty()) sentences.emplace_back("No damage.");
  std::set<uint32_t> covered;
  for (const BlastAccount& blast : blasts) {
    for (const v1::Victim& victim : blast.covered) {
      if (!damage.contains(victim.entity())) covered.insert(victim.entity());
    }
  }
  if (!covered.empty()) {
    sentences.push_back(fmt::format("In cover: {} {}.", covered.size() > 1 ? "entities" : "entity",
                                    fmt::join(covered, ", ")));
  }
  return {summary, fmt::format("{}", fmt::join(sentences, " "))};
}

}  // namespace salvo::view
