#include "tools/view/body_picture.h"

#include <fmt/format.h>

#include "host/scene/mesh.h"
#include "service/engine/request_error.h"
#include "tools/view/palette.h"

namespace salvo::view {
namespace {

constexpr int kBodyFooterLines = 2;
/// In sizes of the body. From so far the view is almost parallel, so lengths can be compared.
constexpr float kBodyDistance = 12;

struct PartMark {
  const char* label;
  Color color;
};

std::array<PartMark, 4> part_marks() {
  return {{{"critical", style_of(PartKind::kCritical).color},
           {"major", {0.98F, 0.72F, 0.10F}},
           {"yields", {0.10F, 0.74F, 0.62F}},
           {"other", style_of(PartKind::kHitbox).color}}};
}

size_t mark_of(const v1::Part& part) {
  if (part.critical()) return 0;
  if (part.major()) return 1;
  return part.yields() ? 2 : 3;
}

/// Poses the parts as a shot would find them, which also validates them.
std::vector<PosedPart> posed_body(const v1::Body& body, const BodyPictureOptions& options) {
  if (body.parts().empty() || std::ranges::any_of(body.parts(), &v1::Part::has_mesh))
    throw RequestError(Code::kInvalidArgument, "body needs a part, and no mesh part, to be drawn");
  v1::FireRequest request;
  *request.mutable_setup()->mutable_space() = options.space;
  (*request.mutable_setup()->mutable_bodies())["body"] = body;
  v1::Shot shot;
  shot.set_weapon("any");
  (*request.mutable_setup()->mutable_weapons())[shot.weapon()].set_range(1);
  v1::Entity& entity = *request.add_snapshots()->add_entities();
  entity.set_id(1);
  entity.set_body("body");
  entity.mutable_part_poses()->Assign(options.part_poses.begin(), options.part_poses.end());
  std::vector<PosedPart> parts =
      pose_parts(request, shot, [](const std::string& /*id*/) { return Aabb{}; }).at_view_time;
  if (parts.empty()) {
    throw RequestError(Code::kInvalidArgument,
                       "part_poses must be empty, or have seven finite numbers for each part");
  }
  return parts;
}

Camera body_camera(const Aabb& bounds, const AimFrame& frame, int width, int height) {
  const Vec3 size = half_extents(bounds) * 2.0F;
  const float distance = kBodyDistance * max_abs(size);
  const float span = max(std::abs(dot(size, frame.right)) / static_cast<float>(width),
                         std::abs(dot(size, frame.above)) / static_cast<float>(height));
  return {center(bounds) - frame.forward * distance, frame, width, height, 1.15F * span / distance};
}

void draw_mark_legend(Canvas& canvas, int top, float scale) {
  Spot at{8 * scale, static_cast<float>(top) + 6 * scale};
  for (const auto& [label, color] : part_marks())
    at = draw_legend_swatch(canvas, at, color, label, scale);
}

}  // namespace

BodyPicture draw_body(Endpoint& endpoint, const v1::Body& body, const BodyPictureOptions& options,
                      const OnProgress& on_progress) {
  RenderScene scene{{options.space.up() == v1::UP_AXIS_Z, options.space.left_handed()},
                    options.character_id,
                    options.character,
                    posed_body(body, options)};
  Aabb bounds = empty_aabb();
  std::array<int, 4> counts{};
  for (const PosedPart& part : scene.parts) {
    const size_t mark = mark_of(body.parts(static_cast<int>(part.index)));
    scene.part_colors.push_back(part_marks()[mark].color);
    ++counts[mark];
    bounds = merged(bounds, bounds_of(part.shape));
  }
  const Vec3 size = half_extents(bounds) * 2.0F;
  const std::string caption = fmt::format(
      "{} parts: {} critical, {} major, {} that yield. X {}, Y {}, Z {}.", scene.parts.size(),
      counts[0], counts[1], counts[2], rounded(size.x), rounded(size.y), rounded(size.z));
  if (options.character != nullptr) bounds = merged(bounds, bounds_of(*options.character));

  const float scale = options.size.scale();
  const int width = options.size.width / 2 - 1;
  const int height = options.size.height - kBodyFooterLines * line_height(scale) - 6;
  BodyPicture picture{{Canvas(options.size.width, options.size.height, kInk), {caption}}};
  for (const int axis : {scene.space.z_up ? 1 : 2, 0}) {
    const Vec3 toward_eye{axis == 0 ? 1.0F : 0, axis == 1 ? 1.0F : 0, axis == 2 ? 1.0F : 0};
    const Camera camera = body_camera(bounds, frame_of(scene.space, -toward_eye), width, height);
    const auto panel = static_cast<int>(picture.cameras.size());
    Canvas canvas = render(endpoint, scene, camera, {}, [&](double fraction) {
                      if (on_progress) on_progress((panel + fraction) / 2);
                    }).canvas;
    draw_axes(canvas, camera, scale);
    draw_ruler(canvas, camera, camera.depth_of(center(bounds)), scale);
    draw_label(canvas, {0, 0}, fmt::format("From +{}", "XYZ"[axis]), kInk, scale);
    picture.canvas.paste(canvas, panel * (options.size.width - width), 0);
    picture.cameras.push_back(camera);
  }
  draw_caption_line(picture.canvas, height + 2, caption, scale);
  draw_mark_legend(picture.canvas, height + 3 + line_height(scale), scale);
  return picture;
}

}  // namespace salvo::view
