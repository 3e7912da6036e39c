#include "tools/view/shot_panels.h"

namespace salvo::view {
namespace {

constexpr int kGutterPixels = 2;
constexpr float kShooterViewDegrees = 75;
/// The part of a panel's width and height that the subject fills, leaving room for titles and
/// rulers.
constexpr float kFilledFraction = 0.72F;

/// The AABB of the points in camera space: right, up and forward.
Aabb seen_extent(std::span<const Vec3> points, Vec3 origin, const AimFrame& frame) {
  Aabb box = empty_aabb();
  for (const Vec3 point : points) {
    const Vec3 offset = point - origin;
    box = merged(
        box, Vec3{dot(offset, frame.right), dot(offset, frame.above), dot(offset, frame.forward)});
  }
  return box;
}

/// What a pixel must span for a camera to hold a box of these half extents.
float pixel_size_to_hold(Vec3 half, const Camera& camera) {
  return max(half.x / camera.middle().x, half.y / camera.middle().y) / kFilledFraction;
}

void add_corners(const Aabb& box, std::vector<Vec3>& points) {
  for (uint32_t n = 0; n < 8; ++n) points.push_back(corner(box, n));
}

/// What the close-ups hold: the target, and where the rays pass it. Without one, where they end.
std::vector<Vec3> points_of_interest(const ShotAccount& account, const RenderScene& scene) {
  std::vector<Vec3> points;
  if (!account.has_target) {
    float reach = account.rays.empty() ? 1 : kMaxCoordinate;
    for (const RayAccount& flown : account.rays) reach = min(reach, flown.ray.end);
    reach = max(reach, 1e-3F);
    add_corners(aabb_around(account.origin + account.direction * reach, splat(0.04F * reach)),
                points);
    for (const RayAccount& flown : account.rays) points.push_back(point_at(flown.ray, reach));
    return points;
  }
  Aabb target = empty_aabb();
  for (const PosedPart& part : scene.parts) {
    if (part.entity == account.nearest->part.entity && part.role == Role::kHitbox &&
        part.kind != PartKind::kNewest)
      target = merged(target, bounds_of(part.shape));
  }
  add_corners(target, points);
  const float along = max(account.nearest->approach.along, 0);
  points.push_back(account.origin + account.direction * along);
  for (const RayAccount& flown : account.rays) points.push_back(point_at(flown.ray, along));
  return points;
}

/// For a target that is too near to be shown whole: the part that matters, and where the rays pass.
std::vector<Vec3> points_at_part(const ShotAccount& account) {
  std::vector<Vec3> points;
  add_corners(bounds_of(account.nearest->part.shape), points);
  points.push_back(point_at(account.nearest_ray(), max(account.nearest->approach.along, 0)));
  return points;
}

/// Turns and zooms a camera in perspective toward the points, but never wider than it is. Returns
/// whether it holds them all.
bool zoom_in(std::span<const Vec3> points, Space space, Camera& camera) {
  const Vec3 middle = center(seen_extent(points, camera.eye, camera.frame));
  const AimFrame old = camera.frame;
  // Use the shortest rotation, so that the close-up of a vertical shot does not roll.
  const Vec3 forward =
      unit_or(old.right * middle.x + old.above * middle.y + old.forward * middle.z, old.forward);
  const Vec3 right = unit_or(across(old.right, forward), old.forward);
  camera.frame = {forward, right, handed_cross(space, right, forward)};
  const Aabb seen = seen_extent(points, camera.eye, camera.frame);
  if (seen.low.z <= 0) return false;
  const float size = pixel_size_to_hold(reach_from(seen, {}) / seen.low.z, camera);
  camera.pixel_size = clamp(size, 2e-7F, camera.pixel_size);
  return size <= camera.pixel_size;
}

/// Slides a parallel camera within its plane, and zooms it, to hold the points.
void fit_section(std::span<const Vec3> points, Camera& camera) {
  const Aabb seen = seen_extent(points, camera.eye, camera.frame);
  camera.eye =
      camera.eye + camera.frame.right * center(seen).x + camera.frame.above * center(seen).y;
  camera.pixel_size =
      max(pixel_size_to_hold(half_extents(seen), camera), 2e-7F * max(max_abs(camera.eye), 1e-3F));
}

}  // namespace

ShotPanels frame_shot(const ShotAccount& account, const RenderScene& scene, int width, int height) {
  const int wide = width * 3 / 5;
  const int tall = height * 3 / 5;
  const int right = wide + kGutterPixels;
  const int lower = tall + kGutterPixels;
  const float usual = pixel_size_for(kShooterViewDegrees, wide);
  const AimFrame ahead = frame_of(scene.space, account.direction);
  // The section is upright and holds the ray that matters, which flies from left to right.
  const Vec3 along = account.has_target ? account.nearest_ray().direction : account.direction;
  const AimFrame aside = frame_of(scene.space, -frame_of(scene.space, along).right);
  ShotPanels panels{
      {"From the muzzle", 0, 0, {account.origin, ahead, wide, tall, usual}},
      {"Close up", right, 0, {account.origin, ahead, width - right, tall, 1.5F * usual}},
      {"From the side", 0, lower, {account.origin, aside, wide, height - lower, 1, true}},
      {"Close up", right, lower, {account.origin, aside, width - right, height - lower, 1, true}}};

  std::vector<Vec3> points = points_of_interest(account, scene);
  const Camera widest = panels.eye_close.camera;
  if (!zoom_in(points, scene.space, panels.eye_close.camera) && account.has_target) {
    panels.eye_close.camera = widest;
    if (!zoom_in(points_at_part(account), scene.space, panels.eye_close.camera))
      panels.eye_close.camera = widest;
  }
  panels.target_distance = panels.eye_close.camera.depth_of(
      account.has_target ? account.nearest->approach.nearest : points.back());
  fit_section(points, panels.side_close.camera);
  const Aabb near_target = seen_extent(points, account.origin, aside);
  panels.slab = reach_from(near_target, {}).z + half_extents(near_target).y;

  points.push_back(account.origin);
  if (!account.has_target) points.insert(points.end(), account.hits.begin(), account.hits.end());
  fit_section(points, panels.side.camera);
  return panels;
}

ShotPanels frame_flight(const FlightExtent& extent, Space space, int width, int height) {
  const int wide = width * 3 / 5;
  const int tall = height * 3 / 5;
  const int right = wide + kGutterPixels;
  const int lower = tall + kGutterPixels;
  const Vec3 up = up_of(space);
  const auto aside = [&](Vec3 along) { return frame_of(space, -frame_of(space, along).right); };
  const AimFrame side = aside(extent.along);
  const AimFrame down{-up, side.right, side.forward};
  // A little above the focus, so that the section cuts walls and not the floor.
  const Vec3 above = extent.focus + up * (0.02F * extent.reach);
  ShotPanels panels{
      {"From above", 0, 0, {above, down, wide, tall, 1, true}},
      {"Close up", right, 0, {above, down, width - right, tall, 1, true}},
      {"From the side", 0, lower, {extent.focus, side, wide, height - lower, 1, true}},
      {"Close up",
       right,
       lower,
       {extent.focus, aside(extent.close_along), width - right, height - lower, 1, true}},
      1};

  const auto around_focus = [&](const AimFrame& frame, float upright_share) {
    const Vec3 half = (frame.right + frame.above * upright_share) * extent.reach;
    return std::vector{extent.focus - half, extent.focus + half};
  };
  for (Panel* panel : {&panels.eye, &panels.eye_close, &panels.side, &panels.side_close}) {
    const bool is_from_above = panel == &panels.eye || panel == &panels.eye_close;
    std::vector<Vec3> points = around_focus(panel->camera.frame, is_from_above ? 1 : 0.25F);
    if (panel->left == 0) points.insert(points.end(), extent.points.begin(), extent.points.end());
    fit_section(points, panel->camera);
  }
  const Aabb seen = seen_extent(extent.points, extent.focus, side);
  panels.slab = max(reach_from(seen, {}).y, reach_from(seen, {}).z) + 1.5F * extent.reach;
  return panels;
}

}  // namespace salvo::view
