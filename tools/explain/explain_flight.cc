#include "tools/explain/explain_flight.h"

#include <fmt/format.h>

#include "service/engine/field.h"
#include "tools/explain/wording.h"

namespace salvo {
namespace {

/// The part's name in the body that the entity last had by `time`, or first had after it.
std::string part_name_at(const v1::FireRequest& request, const v1::Hit& hit) {
  const v1::Body* body = nullptr;
  for (const v1::Snapshot& snapshot : request.snapshots()) {
    if (body != nullptr && snapshot.time() >= hit.time()) break;
    for (const v1::Entity& entity : snapshot.entities()) {
      if (entity.id() == hit.entity()) body = &request.setup().bodies().at(entity.body());
    }
  }
  const auto part = static_cast<int>(hit.part());
  if (body == nullptr || part >= body->parts_size() || body->parts(part).name().empty()) return "";
  return " " + in_quotes(body->parts(part).name());
}

std::string flight_hit_line(const v1::FireRequest& request, const v1::Hit& hit) {
  const char* verb = hit.bounced()                         ? "bounced off"
                     : hit.kind() == v1::HIT_KIND_VOLUME   ? "entered"
                     : hit.kind() == v1::HIT_KIND_COSMETIC ? "brushed"
                                                           : "hit";
  std::string line =
      fmt::format("  At {:.4f} s, after {:.6g}, it {} ", hit.time(), hit.distance(), verb);
  line += hit.kind() == v1::HIT_KIND_LEVEL ? fmt::format("triangle {} of the level", hit.triangle())
                                           : fmt::format("part {}{} of entity {}", hit.part(),
                                                         part_name_at(request, hit), hit.entity());
  if (!hit.material().empty()) line += ", made of " + in_quotes(hit.material());
  line += ", at " + point_words(vector_of(hit.position()));
  if (hit.has_exit_distance()) line += fmt::format(", up to {:.6g}", hit.exit_distance());
  if (hit.damage() > 0)
    line += fmt::format(": {:.6g} damage{}", hit.damage(), hit.critical() ? ", critical" : "");
  return line + ".\n";
}

std::string ending_words(const RecordedShot& shot, const v1::Flight& flight) {
  if (flight.status() == v1::FLIGHT_STATUS_HIT) return "was stopped";
  if (flight.status() == v1::FLIGHT_STATUS_EXPIRED) {
    const v1::Shot& sent = shot.request.shots(0);
    const bool is_at_fuse = static_cast<float>(flight.time() - shot.replayed.view_time()) >=
                            sent.fuse_seconds() * 0.99999F;
    return shot.cut == FlightCut::kDetonated && is_at_fuse
               ? fmt::format("was detonated, in tick {},", shot.last_tick)
               : "expired";
  }
  if (shot.cut == FlightCut::kCancelled)
    return fmt::format("was cancelled, in tick {},", shot.last_tick);
  return fmt::format("was still {} when the recording ended,",
                     flight.status() == v1::FLIGHT_STATUS_RESTING ? "at rest" : "moving");
}

}  // namespace

std::string explain_flight(const RecordedShot& shot, const FlightAccount& account) {
  const v1::Flight& flight = account.flight;
  std::multimap<double, std::string> events;
  for (const v1::Hit& hit : flight.hits())
    events.emplace(hit.time(), flight_hit_line(shot.request, hit));
  bool was_resting = false;
  for (const PathPoint& point : std::span(account.path).first(account.path.size() - 1)) {
    if (std::exchange(was_resting, point.is_resting) == point.is_resting) continue;
    events.emplace(point.time, fmt::format("  By {:.4f} s it {}, at {}.\n", point.time,
                                           point.is_resting ? "was at rest" : "had come loose",
                                           point_words(point.position)));
  }

  std::string lines = fmt::format("  At {:.4f} s it left {}.\n", account.path.front().time,
                                  point_words(account.path.front().position));
  for (const auto& [time, line] : events) lines += line;
  return lines + fmt::format("  At {:.4f} s it {} at {}, with a speed of {:.6g}.\n", flight.time(),
                             ending_words(shot, flight), point_words(vector_of(flight.position())),
                             length(vector_of(flight.velocity())));
}

std::string explain_blast(const BlastAccount& blast, float radius, uint32_t shooter) {
  const auto who = [&](const v1::Victim& victim) {
    return fmt::format("  Entity {}{}, {:.4g} away,", victim.entity(),
                       victim.entity() == shooter ? " (the shooter)" : "", victim.distance());
  };
  std::string lines = fmt::format("\nBlast, of radius {:.6g}, at {} and {:.4f} s\n", radius,
                                  point_words(vector_of(blast.explosion.position())), blast.time);
  for (const v1::Victim& victim : blast.explosion.victims()) {
    lines += fmt::format("{} took {:.6g}", who(victim), victim.amount());
    if (victim.exposure() < 1)
      lines += fmt::format(", with {:.0f}% of its parts exposed", 100 * victim.exposure());
    lines += ".\n";
  }
  for (const v1::Victim& victim : blast.covered)
    lines += fmt::format("{} was in cover from {:.6g}.\n", who(victim), victim.amount());
  if (blast.explosion.victims().empty() && blast.covered.empty())
    lines += "  No one that it could harm was in reach.\n";
  return lines;
}

std::string explain_flights_result(const RecordedShot& shot, const Aftermath& aftermath) {
  std::string lines = "\nResult\n";
  const std::map<uint32_t, double> sums = aftermath.damage({});
  for (const auto& [entity, amount] : sums)
    lines += fmt::format("  {:.6g} damage to entity {}.\n", amount, entity);
  if (sums.empty()) lines += "  No damage.\n";
  if (shot.stands_alone) return lines;

  lines += "\nThat is its flight under the setup at its launch. On the stream it went otherwise:\n";
  for (const v1::Flight& flight : shot.replayed_flights) {
    for (const v1::Damage& damage : flight.damage()) {
      lines += fmt::format("  By {:.4f} s it did {:.6g} damage to entity {}.\n", flight.time(),
                           damage.amount(), damage.entity());
    }
    if (!flight.state().empty()) continue;
    lines += fmt::format("  At {:.4f} s it ended at {}.\n", flight.time(),
                         point_words(vector_of(flight.position())));
  }
  return lines;
}

}  // namespace salvo
