#include "tools/view/level_picture.h"

#include <fmt/format.h>

#include "host/scene/mesh.h"
#include "tools/view/palette.h"

namespace salvo::view {
namespace {

constexpr int kLevelCaptionLines = 2;
constexpr float kOverviewDegrees = 50;
constexpr float kPlayerViewDegrees = 90;

/// For each axis, the edge of the bounds that shows its size: two at the foot, and one at the side.
std::pair<Vec3, Vec3> measured_edge(const Aabb& bounds, Space space, uint32_t axis) {
  const uint32_t up_bit = space.z_up ? 4 : 2;
  const uint32_t bit = 1U << axis;
  const uint32_t end = bit == up_bit ? 1 | up_bit : 7 & ~up_bit;
  return {corner(bounds, end & ~bit), corner(bounds, end)};
}

/// Looks down from the corner where both horizontal axes are greatest, from the least distance that
/// shows the whole level.
void step_back_from(const MeshData& level, Space space, Camera& camera) {
  const Vec3 front = space.z_up ? Vec3{0, 1, 0} : Vec3{0, 0, 1};
  const AimFrame frame = frame_of(space, -unit(Vec3{0.6F, 0, 0} + front + up_of(space) * 0.85F));
  const Vec3 slope = Vec3{camera.middle().x, camera.middle().y, 0} * (0.93F * camera.pixel_size);
  const Aabb bounds = bounds_of(level);

  // Where the four sides of the view cross the level's middle, once each just touches the level.
  Aabb sides = aabb_around({}, splat(1e-4F * max(max_abs(center(bounds)), 1)));
  const auto hold = [&](Vec3 point) {
    const Vec3 offset = point - center(bounds);
    const Vec3 seen{dot(offset, frame.right), dot(offset, frame.above), 0};
    const Vec3 widening = slope * dot(offset, frame.forward);
    sides = {min(sides.low, seen + widening), max(sides.high, seen - widening)};
  };
  for (const uint32_t index : level.indices) hold(level.positions[index]);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    hold(measured_edge(bounds, space, axis).first);
    hold(measured_edge(bounds, space, axis).second);
  }
  const Vec3 half = half_extents(sides);
  camera.frame = frame;
  camera.eye = center(bounds) + frame.right * center(sides).x + frame.above * center(sides).y -
               frame.forward * max(half.x / slope.x, half.y / slope.y);
}

Camera level_camera(const MeshData& level, const LevelView& view, int height) {
  const float degrees = view.fov_degrees.value_or(view.eye ? kPlayerViewDegrees : kOverviewDegrees);
  Camera camera{{}, {}, view.size.width, height, pixel_size_for(degrees, view.size.width)};
  if (!view.eye) {
    step_back_from(level, view.space, camera);
    return camera;
  }
  const Vec3 ahead = view.look_at.value_or(center(bounds_of(level))) - *view.eye;
  if (view.look_at && is_zero(ahead)) throw std::invalid_argument("the eye cannot look at itself");
  camera.eye = *view.eye;
  camera.frame = frame_of(view.space, direction_along(ahead));
  return camera;
}

void draw_dimensions(Canvas& canvas, const Camera& camera, const Aabb& bounds, Space space,
                     float scale) {
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const auto [low, high] = measured_edge(bounds, space, axis);
    const std::optional<Spot> from = camera.spot_of(low);
    const std::optional<Spot> to = camera.spot_of(high);
    if (!from || !to) continue;
    canvas.line(*from, *to, kAxisColors[axis], scale);
    draw_label(canvas, {(from->x + to->x) / 2, (from->y + to->y) / 2},
               fmt::format("{} {}", "XYZ"[axis], rounded(high[axis] - low[axis])),
               kAxisColors[axis], scale);
  }
}

std::string as_flag_value(Vec3 point) {
  return fmt::format("{:g},{:g},{:g}", point.x + 0.0F, point.y + 0.0F, point.z + 0.0F);
}

}  // namespace

LevelPicture draw_level(Endpoint& endpoint, const std::string& level_id, const MeshData& level,
                        const LevelView& view, const OnProgress& on_progress) {
  const float scale = view.size.scale();
  const int height = view.size.height - kLevelCaptionLines * line_height(scale) - 4;
  const Aabb bounds = bounds_of(level);
  const Camera camera = level_camera(level, view, height);
  Rendering scene = render(endpoint, {view.space, level_id, &level}, camera,
                           {.ceiling = view.ceiling, .see_through_backs = !view.eye}, on_progress);
  if (!view.eye) draw_dimensions(scene.canvas, camera, bounds, view.space, scale);
  draw_axes(scene.canvas, camera, scale);

  std::string extent = fmt::format("{} triangles.", level.indices.size() / 3);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    extent += fmt::format(" {} {} to {}{}", "XYZ"[axis], rounded(bounds.low[axis]),
                          rounded(bounds.high[axis]), axis < 2 ? "," : ".");
  }
  const std::string seen =
      fmt::format("{} up, {}-handed. Eye {}. {}", view.space.z_up ? "Z" : "Y",
                  view.space.left_handed ? "left" : "right", as_flag_value(camera.eye),
                  scene.grid_step > 0 ? "Grid " + rounded(scene.grid_step) + "."
                                      : "Little or none is in sight.");

  LevelPicture picture{{Canvas(view.size.width, view.size.height, kInk), {extent, seen}}, camera};
  picture.canvas.paste(scene.canvas, 0, 0);
  for (int n = 0; n < kLevelCaptionLines; ++n)
    draw_caption_line(picture.canvas, height + 2 + n * line_height(scale), picture.caption[n],
                      scale);
  return picture;
}

}  // namespace salvo::view
