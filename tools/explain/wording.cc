#include "tools/explain/wording.h"

#include <fmt/format.h>

#include "service/engine/field.h"

namespace salvo {
namespace {

/// The body in the entity's last message up to the time at which the shot saw it.
const v1::Body& body_message_of(const TracedShot& traced, uint32_t id) {
  const Instant instant = contains(traced.filter.present, id)
                              ? traced.scene.locate(traced.report.shot.time)
                              : traced.report.instant;
  for (int at = static_cast<int>(instant.snapshot); at >= 0; --at) {
    for (const v1::Entity& entity : traced.request.snapshots(at).entities()) {
      if (entity.id() == id) return traced.request.setup().bodies().at(entity.body());
    }
  }
  throw std::logic_error("a shot hit an entity that is in no snapshot");
}

}  // namespace

std::string point_words(Vec3 point) {
  return fmt::format("({:.6g}, {:.6g}, {:.6g})", point.x, point.y, point.z);
}

std::string turn_words(Space space, Vec3 from, Vec3 to) {
  const Offset offset = offset_between(space, from, to);
  std::string words;
  const auto add = [&](float degrees, const char* more, const char* less) {
    // Smaller than this is rounding error from the other axis.
    if (abs(degrees) <= 1e-4F * size_degrees(offset)) return;
    words += fmt::format("{}{:.4g}° {}", words.empty() ? "" : " and ", abs(degrees),
                         degrees > 0 ? more : less);
  };
  add(offset.right_degrees, "right", "left");
  add(offset.up_degrees, "up", "down");
  return words;
}

std::string step_line(std::string_view step, Space space, Vec3 before, Vec3 after,
                      std::string_view remark) {
  std::string words = turn_words(space, before, after);
  if (!words.empty() && !remark.empty()) words += "; ";
  words += remark;
  return fmt::format("  {:<8} ({:9.6f}, {:9.6f}, {:9.6f})  {}\n", step, after.x, after.y, after.z,
                     words.empty() ? "unchanged" : words);
}

std::string entity_words(const TracedShot& traced, uint32_t id) {
  const EntityState entity = find_entity(traced.filter, id).state();
  if (is_teammate(traced.filter, entity)) return fmt::format("entity {} (a teammate)", id);
  return entity.team != 0 ? fmt::format("entity {} (team {})", id, entity.team)
                          : fmt::format("entity {}", id);
}

std::string part_words(const TracedShot& traced, uint32_t id, uint32_t part) {
  const std::string& name = body_message_of(traced, id).parts(static_cast<int>(part)).name();
  return fmt::format("part {}{} of {}", part, name.empty() ? "" : " " + in_quotes(name),
                     entity_words(traced, id));
}

}  // namespace salvo
