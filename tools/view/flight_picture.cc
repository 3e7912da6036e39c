#include "tools/view/flight_picture.h"

#include <set>

#include "tools/view/flight_caption.h"
#include "tools/view/palette.h"

namespace salvo::view {
namespace {

constexpr Color kPathColor{0.45F, 0.10F, 0.60F};
constexpr Color kBlastColor{0.90F, 0.35F, 0.05F};

/// The world at each moment of a flight that is asked for.
class Moments {
 public:
  explicit Moments(const FlownShot& flown) : flown_(flown) {}

  [[nodiscard]] const std::vector<PosedPart>& at(double time) {
    // Each costs a reading of every snapshot, so a swarm of projectiles shares some.
    constexpr size_t kMostMoments = 32;
    const auto later = parts_.lower_bound(time);
    if (later != parts_.end() && later->first == time) return later->second;
    if (parts_.size() >= kMostMoments)
      return (later != parts_.end() ? later : std::prev(later))->second;
    v1::Shot shot = *flown_.request.shots().rbegin();
    if (!flown_.aftermath.flights.empty()) {
      shot.clear_view_blend();
      shot.set_view_time(time);
      shot.set_time(shot.time() + (time - flown_.result.view_time()));
    }
    return parts_[time] = pose_parts(flown_.request, shot, flown_.mesh_bounds).at_view_time;
  }

  [[nodiscard]] Aabb bounds_at(double time, uint32_t entity) {
    Aabb box = empty_aabb();
    for (const PosedPart& part : at(time)) {
      if (part.entity == entity) box = merged(box, bounds_of(part.shape));
    }
    return box;
  }

 private:
  const FlownShot& flown_;
  std::map<double, std::vector<PosedPart>> parts_;
};

bool has_extent(const Aabb& box) { return box.low.x <= box.high.x; }

/// A line from a blast to an entity within its radius.
struct BlastLine {
  Vec3 from;
  Vec3 to;
  std::string label;
  bool is_covered;
};

std::vector<BlastLine> blast_lines(const FlownShot& flown, Moments& moments) {
  std::vector<BlastLine> lines;
  for (const BlastAccount& blast : flown.aftermath.blasts) {
    const Vec3 from = vector_of(blast.explosion.position());
    const auto add = [&](const v1::Victim& victim, bool is_covered) {
      const Aabb box = moments.bounds_at(blast.time, victim.entity());
      if (!has_extent(box)) return;
      const std::string outcome = is_covered ? " in cover" : " took " + rounded(victim.amount());
      // The centre of something as large as a building may lie far outside the picture.
      const bool is_large = max_abs(half_extents(box)) > flown.blast_radius;
      lines.push_back({from, is_large ? clamp(from, box.low, box.high) : center(box),
                       std::to_string(victim.entity()) + outcome, is_covered});
    };
    for (const v1::Victim& victim : blast.covered) add(victim, true);
    for (const v1::Victim& victim : blast.explosion.victims()) add(victim, false);
  }
  return lines;
}

/// Each entity is posed when it was first hit, and when a blast reached it. The shooter is also
/// posed at the launch, and all others at `end_time`.
std::vector<PosedPart> parts_when_met(const FlownShot& flown, double end_time, Moments& moments) {
  std::map<uint32_t, std::set<double>> times;
  for (const FlightAccount& each : flown.aftermath.flights) {
    for (const v1::Hit& hit : each.flight.hits()) times.insert({hit.entity(), {hit.time()}});
  }
  std::map<uint32_t, double> blasted;
  for (const BlastAccount& blast : flown.aftermath.blasts) {
    for (const v1::Victim& victim : blast.covered) blasted.emplace(victim.entity(), blast.time);
    for (const v1::Victim& victim : blast.explosion.victims())
      blasted.emplace(victim.entity(), blast.time);
  }
  for (const auto& [entity, time] : blasted) times[entity].insert(time);
  times[flown.request.shots().rbegin()->shooter()].insert(flown.result.view_time());
  for (const PosedPart& part : moments.at(end_time)) times.insert({part.entity, {end_time}});
  times.erase(0);

  std::vector<PosedPart> parts;
  for (const auto& [entity, when] : times) {
    for (const double time : when) {
      std::ranges::copy_if(moments.at(time), std::back_inserter(parts),
                           [id = entity](const PosedPart& part) { return part.entity == id; });
    }
  }
  return parts;
}

FlightExtent extent_of(const FlownShot& flown, const RenderScene& scene,
                       std::span<const BlastLine> lines, uint32_t target) {
  const auto& [flights, blasts] = flown.aftermath;
  const Vec3 origin = flown.account.origin;
  FlightExtent extent{{origin}};
  for (const FlightAccount& each : flights) {
    for (const PathPoint& point : each.path) extent.points.push_back(point.position);
  }
  for (const BlastAccount& blast : blasts)
    extent.points.push_back(vector_of(blast.explosion.position()));
  extent.focus =
      blasts.empty() ? flights[0].path.back().position : vector_of(blasts[0].explosion.position());
  extent.reach =
      blasts.empty() ? max(0.05F * length(extent.focus - origin), 1e-3F) : flown.blast_radius;

  const auto level_part = [&](Vec3 way, Vec3 otherwise) {
    return unit_or(across(way, up_of(scene.space)), otherwise);
  };
  extent.along = level_part(extent.focus - origin, level_part(flown.account.direction, {1, 0, 0}));
  extent.close_along =
      lines.empty() ? extent.along : level_part(lines[0].to - lines[0].from, extent.along);

  if (target == 0 && blasts.empty() && !flights[0].flight.damage().empty())
    target = flights[0].flight.damage(0).entity();
  Aabb box = empty_aabb();
  for (const PosedPart& part : scene.parts) {
    if (part.entity == target) box = merged(box, bounds_of(part.shape));
  }
  if (!has_extent(box)) return extent;
  if (blasts.empty()) {
    extent.focus = center(box);
    extent.reach = 3 * length(half_extents(box));
  } else {
    extent.close_along = level_part(center(box) - extent.focus, extent.along);
  }
  return extent;
}

void draw_blasts(Canvas& canvas, const Camera& camera, const FlownShot& flown,
                 std::span<const BlastLine> lines, float scale) {
  for (const BlastLine& line : lines) {
    canvas.line(*camera.spot_of(line.from), *camera.spot_of(line.to),
                color_of(line.is_covered ? Fate::kShort : Fate::kHit) * 0.8F, 0.5F * scale);
  }
  for (const BlastAccount& blast : flown.aftermath.blasts) {
    const Spot at = *camera.spot_of(vector_of(blast.explosion.position()));
    canvas.ring(at, flown.blast_radius / camera.pixel_size, kBlastColor, 0.75F * scale);
    canvas.disc(at, 2.5F * scale, kBlastColor);
  }
}

void draw_paths(Canvas& canvas, const Camera& camera, const FlownShot& flown, float scale) {
  const auto line = [&](Vec3 from, Vec3 to) {
    canvas.line(*camera.spot_of(from), *camera.spot_of(to), kPathColor, 0.75F * scale);
  };
  for (const RayAccount& each : flown.account.rays)
    line(each.ray.origin, point_at(each.ray, each.ray.end));
  for (const auto& [flight, path] : flown.aftermath.flights) {
    for (size_t n = 1; n < path.size(); ++n) line(path[n - 1].position, path[n].position);
    for (const v1::Hit& hit : flight.hits()) {
      const Spot at = *camera.spot_of(vector_of(hit.position()));
      if (hit.damage() > 0 || hit.bounced()) {
        draw_mark(canvas, at, hit.damage() > 0 ? Fate::kHit : Fate::kWide, 0.5F * scale);
      } else {
        canvas.disc(at, 0.5F + scale, kInk);
      }
    }
  }
}

/// Above each entity, which would otherwise be hidden at this scale.
void draw_outcomes(Canvas& canvas, const Camera& camera, std::span<const BlastLine> lines,
                   float scale) {
  constexpr size_t kMostLabels = 16;
  for (const BlastLine& line : lines.first(std::min(lines.size(), kMostLabels))) {
    if (is_zero(line.to - line.from)) continue;  // It would hide the blast.
    const Spot at = *camera.spot_of(line.to);
    draw_label(canvas, {at.x, at.y - 11 * scale}, line.label,
               line.is_covered ? color_of(Fate::kShort) * 0.7F : kInk, scale);
  }
}

void draw_flight_legend(Canvas& canvas, int top, const FlownShot& flown, const RenderScene& scene,
                        float scale) {
  Spot at{8 * scale, static_cast<float>(top) + 6 * scale};
  at = draw_legend_swatch(canvas, at, kPathColor, "path", scale);
  for (const auto& [fate, label] :
       {std::pair{Fate::kWide, "bounce"}, std::pair{Fate::kHit, "damage"}}) {
    draw_mark(canvas, at, fate, scale);
    at = draw_legend_label(canvas, at, label, scale);
  }
  if (!flown.aftermath.blasts.empty()) {
    at = draw_legend_swatch(canvas, at, kBlastColor, "blast", scale);
    at = draw_legend_swatch(canvas, at, color_of(Fate::kShort), "in cover", scale);
  }
  std::set<PartKind> kinds;
  for (const PosedPart& part : scene.parts) kinds.insert(part.kind);
  for (const PartKind kind : kinds)
    at = draw_legend_swatch(canvas, at, style_of(kind).color, style_of(kind).label, scale);
}

}  // namespace

ShotPicture draw_flights(Endpoint& endpoint, const FlownShot& flown, RenderScene scene,
                         const ShotView& view, const OnProgress& on_progress) {
  const v1::Shot& shot = *flown.request.shots().rbegin();
  const auto& [flights, blasts] = flown.aftermath;
  Moments moments(flown);
  scene.parts =
      parts_when_met(flown, blasts.empty() ? flights[0].flight.time() : blasts[0].time, moments);
  const std::vector<BlastLine> lines = blast_lines(flown, moments);
  const FlightExtent extent =
      extent_of(flown, scene, lines, view.target != 0 ? view.target : shot.target());

  const ShotCaption caption = caption_of_flights(shot, flown.result, flown.aftermath);
  const float scale = view.size.scale();
  const int footer = view.size.height - kShotFooterLines * line_height(scale) - 6;
  ShotPicture picture{
      {Canvas(view.size.width, view.size.height, kInk), {caption.summary, caption.verdict}},
      frame_flight(extent, scene.space, view.size.width, footer)};
  const ShotPanels& panels = picture.panels;
  int done = 0;
  for (const Panel* panel : {&panels.eye, &panels.eye_close, &panels.side, &panels.side_close}) {
    const Camera& camera = panel->camera;
    Canvas canvas = render(endpoint, scene, camera, {.slab = panels.slab}, [&](double fraction) {
                      if (on_progress) on_progress((done + fraction) / 4);
                    }).canvas;
    ++done;
    draw_paths(canvas, camera, flown, scale);
    draw_blasts(canvas, camera, flown, lines, scale);
    if (panel == &panels.eye) {
      draw_frame_of(panels.eye_close.camera, canvas, camera, scale);
      draw_axes(canvas, camera, scale);
    }
    if (panel == &panels.eye_close) draw_outcomes(canvas, camera, lines, scale);
    draw_ruler(canvas, camera, panels.target_distance, scale);
    draw_label(canvas, {0, 0}, panel->title, kInk, scale);
    picture.canvas.paste(canvas, panel->left, panel->top);
  }
  draw_caption_line(picture.canvas, footer + 2, caption.summary, scale);
  draw_caption_line(picture.canvas, footer + 2 + line_height(scale), caption.verdict, scale);
  draw_flight_legend(picture.canvas, footer + 3 + 2 * line_height(scale), flown, scene, scale);
  return picture;
}

}  // namespace salvo::view
