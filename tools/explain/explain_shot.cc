#include "tools/explain/explain_shot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/threads/float_mode.h"
#include "kernels/pipeline/shot_steps.h"
#include "tools/explain/explain_cover.h"
#include "tools/explain/explain_flight.h"
#include "tools/explain/explain_ray.h"

namespace salvo {
namespace {

std::string time_lines(const TracedShot& traced) {
  const v1::Shot& shot = traced.request.shots(0);
  const Instant& seen = traced.report.instant;
  const auto& snapshots = traced.request.snapshots();
  std::string lines = fmt::format("\nTime\n  It was fired at {:.4f} s.\n", shot.time());
  if (snapshots.empty()) return lines + "  There was no snapshot yet, and so no entity.\n";

  const double newest = snapshots.rbegin()->time();
  if (shot.has_view_blend()) {
    lines += fmt::format("  The shooter was between the snapshots at {:.4f} s and {:.4f} s{}.\n",
                         shot.view_blend().from_time(), shot.view_blend().to_time(),
                         seen.clamped ? "; its times were clamped" : "");
  } else if (seen.clamped) {
    lines += fmt::format("  It asked for the world at {:.4f} s, which was {}.\n", shot.view_time(),
                         shot.view_time() > newest ? "not known yet" : "too far back to rewind to");
  }
  lines += fmt::format("  It saw the world at {:.4f} s", seen.time);
  if (seen.time == newest) {
    lines += ", the newest snapshot.\n";
  } else {
    const auto at = static_cast<int>(seen.snapshot);
    lines += fmt::format(
        ", {:.1f} ms before the newest snapshot:\n"
        "  {:.0f}% of the way from the snapshot at {:.4f} s to the one at {:.4f} s.\n",
        1000 * (newest - seen.time), 100 * seen.fraction, snapshots[at].time(),
        snapshots[at + 1 + static_cast<int>(seen.skipped)].time());
  }
  if (!shot.present().empty()) {
    lines += fmt::format("  These entities were not rewound: {}.\n",
                         fmt::join(traced.filter.present, ", "));
  }
  if (!shot.ignore().empty())
    lines +=
        fmt::format("  These entities were ignored: {}.\n", fmt::join(traced.filter.ignore, ", "));
  if (shot.target() != 0) {
    lines += fmt::format("  Its target, {}, was then at {}.\n", entity_words(traced, shot.target()),
                         point_words(find_entity(traced.filter, shot.target()).pose.position));
  }
  return lines;
}

std::string assist_remark(const TracedShot& traced) {
  const Assisted& assist = traced.report.outcome.assist;
  if (assist.kind == AssistKind::kNoAssist) return "";
  return fmt::format("{} {}", assist.kind == AssistKind::kPull ? "part of the way to" : "onto",
                     part_words(traced, assist.entity, assist.part));
}

std::string aim_lines(const TracedShot& traced) {
  const SceneView& scene = *traced.filter.scene;
  const Space space = scene.rules.space;
  const Shot& shot = traced.report.shot;
  const ShotOutcome& outcome = traced.report.outcome;
  const WeaponView& weapon = weapon_of(scene, shot);

  if (shot.detonates)
    return fmt::format("\nIt fired no ray, and went off at {}.\n", point_words(outcome.origin));
  std::string lines = fmt::format("\nAim, from {}\n", point_words(shot.origin));
  if (traced.result.has_origin()) {
    lines +=
        fmt::format("  Something lay between the eye at {} and the muzzle, so it left from {}.\n",
                    point_words(shot.eye), point_words(outcome.origin));
  }
  Vec3 aim = shot.aim;
  const auto step = [&](std::string_view name, Vec3 turned, std::string_view remark = {}) {
    lines += step_line(name, space, std::exchange(aim, turned), turned, remark);
  };
  step("input", aim, traced.request.shots(0).has_aim() ? "as sent" : "at the target's centre");
  if (shot.is_segment) {
    return lines +
           fmt::format("  It is a segment of a bullet that had come {:.6g}, so no step turns it.\n",
                       shot.travelled);
  }
  if (outcome.weapon_rotation != Quat{}) {
    const Quat eye = scene.looks[shot.look.first + shot.look.count - 1];
    step("inertia", apply_inertia(weapon.inertia, aim, outcome.weapon_rotation, eye));
  } else if (weapon.inertia.enabled) {
    step("inertia", aim, "unchanged, as the shot has no look");
  }
  // The reticle and recoil are one turn. With no recoil, it is the reticle's alone.
  const auto aimed_with = [&](Offset recoil_offset) {
    ShotOutcome aimed = outcome;
    aimed.recoil_offset = recoil_offset;
    aim_shot(scene, shot, aimed);
    return aimed.direction;
  };
  if (size_degrees(weapon.reticle) > 0) step("reticle", aimed_with({}));
  if (weapon.recoil.enabled) {
    step("recoil", aimed_with(outcome.recoil_offset),
         recoil_at(weapon.recoil, shot.state, shot.time).in_burst
             ? fmt::format("round {} of a burst", uint64_t{shot.state.round} + 1)
             : "the weapon was at rest");
  }
  if (is_assisted(scene, shot) && !weapon.assist.per_ray)
    step("assist", outcome.direction, assist_remark(traced));
  return lines;
}

std::string ray_lines(const TracedShot& traced, const RecordedShot& shot,
                      const Aftermath& aftermath) {
  const size_t count = traced.report.rays.size();
  const char* noun = aftermath.flights.empty() ? "Ray" : "Projectile";
  std::string lines;
  for (uint32_t ray = 0; ray < count; ++ray) {
    lines += count > 1 ? fmt::format("\n{} {} of {}\n", noun, ray + 1, count)
                       : fmt::format("\n{}\n", noun);
    lines += ray < aftermath.flights.size()
                 ? ray_steps(traced, ray) + explain_flight(shot, aftermath.flights[ray])
                 : explain_ray(traced, ray);
  }
  return lines;
}

std::string result_lines(const TracedShot& traced) {
  std::string lines = "\nResult\n";
  if (traced.report.outcome.no_path != 0)
    return lines + "  No path led to its target, so it was not fired.\n";
  if (traced.report.shot.dry) return lines + "  It was a dry shot, which only aims.\n";
  for (const v1::Damage& damage : traced.result.damage()) {
    lines +=
        fmt::format("  {:.6g} damage to {}{}{}.\n", damage.amount(),
                    entity_words(traced, damage.entity()), damage.critical() ? ", critical" : "",
                    damage.stale() ? ", which has since left or teleported" : "");
    for (const v1::PartDamage& part : damage.parts()) {
      lines += fmt::format("    {:.6g} of it to {}.\n", part.amount(),
                           part_words(traced, damage.entity(), part.part()));
    }
  }
  return traced.result.damage().empty() ? lines + "  No damage.\n" : lines;
}

}  // namespace

std::string explain_shot(const RecordedShot& shot, const Context& context, Backend& backend) {
  if (shot.tick_error) {
    return fmt::format("Tick {} failed, so none of its shots was fired: {}\n", shot.tick,
                       printable(*shot.tick_error));
  }
  const v1::Shot& sent = shot.request.shots(0);
  std::string text = fmt::format("Shot {} by shooter {} with {}, in tick {}\n", sent.id(),
                                 sent.shooter(), in_quotes(sent.weapon()), shot.tick);
  const StandardFloatMode mode;
  const v1::FireRequest& request = shot.at_launch ? *shot.at_launch : shot.request;
  v1::FireResponse response;
  FireCall call(context, request, response);
  if (response.results(0).status() == v1::STATUS_INVALID)
    return text + "\nIt was refused, and not fired: " + response.results(0).error() + "\n";

  Job& job = call.job();
  job.run(backend);
  call.respond();
  const FireFunction fire = fire_function(context, backend);
  const Aftermath aftermath =
      aftermath_of(fire, shot.request, shot.at_launch ? fire(shot.request) : response);
  const PosedParts parts = pose_parts(request, sent, [&](const std::string& id) {
    return bounds_of(context.meshes.get(id, Field())->data());
  });
  const v1::ShotResult& result = response.results(0);
  const ShotAccount account = account_of(sent, result, parts.at_view_time, 0, parts.hitbox_radius);
  job.fire.for_each_report([&](const ShotReport& report) {
    const SceneView scene = job.scene.view();
    const QueryFilter filter = filter_of(scene, report.shot);
    const TracedShot traced{request, result, account, job.scene, report, filter};
    text += time_lines(traced) + aim_lines(traced) + ray_lines(traced, shot, aftermath);
    for (const BlastAccount& blast : aftermath.blasts)
      text += explain_blast(blast, parts.blast_radius, sent.shooter());
    text +=
        aftermath.flights.empty() ? result_lines(traced) : explain_flights_result(shot, aftermath);
    text += explain_cover(traced, parts, context, backend);
  });
  return text;
}

}  // namespace salvo
