#include "tools/view/shot_picture.h"

#include <fmt/format.h>

#include <set>

#include "tools/view/flight_picture.h"
#include "tools/view/palette.h"
#include "tools/view/shot_caption.h"

namespace salvo::view {
namespace {

/// Uploads them once, so that the many Casts of a picture need not carry them.
void upload_inline_meshes(Endpoint& endpoint, v1::Setup& setup, MeshesById& meshes) {
  for (v1::Mesh& message : *setup.mutable_meshes()) {
    v1::PutMeshRequest upload;
    *upload.mutable_mesh() = std::move(message);
    const v1::Mesh& mesh = upload.mesh();
    MeshData& data = meshes[endpoint.put_mesh(upload).id()];
    data = {{},
            {mesh.indices().begin(), mesh.indices().end()},
            {mesh.material_indices().begin(), mesh.material_indices().end()},
            {mesh.materials().begin(), mesh.materials().end()}};
    for (int n = 0; n < mesh.positions_size(); n += 3)
      data.positions.push_back({mesh.positions(n), mesh.positions(n + 1), mesh.positions(n + 2)});
  }
  setup.clear_meshes();
}

/// Keeps only the shots that can affect its recoil: earlier ones with the same shooter and weapon.
void keep_burst_up_to(int index, v1::FireRequest& request) {
  const v1::Shot& last = request.shots(index);
  google::protobuf::RepeatedPtrField<v1::Shot> burst;
  for (int n = 0; n <= index; ++n) {
    const v1::Shot& shot = request.shots(n);
    if (shot.shooter() == last.shooter() && shot.weapon() == last.weapon()) *burst.Add() = shot;
  }
  request.mutable_shots()->Swap(&burst);
  request.clear_flights();
}

void draw_crosshair(Canvas& canvas, Spot at, float scale) {
  for (const Spot arm : {Spot{1, 0}, Spot{-1, 0}, Spot{0, 1}, Spot{0, -1}}) {
    const auto out = [&](float by) { return Spot{at.x + by * arm.x, at.y + by * arm.y}; };
    canvas.line(out(2 + scale), out(2 + 4 * scale), kInk, 2 + 0.75F * scale);
    canvas.line(out(2 + scale), out(2 + 4 * scale), kPaper, 0.75F * scale);
  }
}

/// From the muzzle a ray is a point.
void draw_rays_end_on(Canvas& canvas, const Camera& camera, const ShotAccount& account, Vec3 aim,
                      float scale) {
  if (const auto spot = camera.spot_toward(aim)) draw_crosshair(canvas, *spot, scale);
  for (const RayAccount& flown : account.rays) {
    if (const auto spot = camera.spot_toward(flown.ray.direction))
      draw_mark(canvas, *spot, flown.fate, scale);
  }
}

void draw_rays_side_on(Canvas& canvas, const Camera& camera, const ShotAccount& account,
                       float scale) {
  const auto spot_at = [&](const Ray& ray, float distance) {
    return *camera.spot_toward(ray.origin - camera.eye + ray.direction * distance);
  };
  const float thickness = account.rays.size() > 4 ? 0.4F * scale : 0.6F * scale;
  for (const RayAccount& flown : account.rays) {
    const Ray& ray = flown.ray;
    canvas.line(spot_at(ray, min(ray.start, ray.end)), spot_at(ray, ray.end),
                flown.fate == Fate::kWide ? kInk : color_of(flown.fate) * 0.75F, thickness);
    if (account.hitbox_radius > 0) {
      canvas.ring(spot_at(ray, ray.end), account.hitbox_radius / camera.pixel_size, kInk,
                  0.4F * scale);
    }
  }
  for (const Vec3 hit : account.hits) canvas.disc(*camera.spot_of(hit), 0.5F + scale, kInk);
  for (const RayAccount& flown : account.rays)
    draw_mark(canvas, spot_at(flown.ray, flown.ray.end), flown.fate, scale);
}

void draw_legend(Canvas& canvas, int top, const ShotAccount& account, const RenderScene& scene,
                 float scale) {
  std::set<PartKind> kinds;
  for (const PosedPart& part : scene.parts) kinds.insert(part.kind);
  Spot at{8 * scale, static_cast<float>(top) + 6 * scale};
  draw_crosshair(canvas, at, scale);
  at = draw_legend_label(canvas, at, "aim", scale);
  for (const auto& [fate, label] : {std::pair{Fate::kHit, "hit"}, std::pair{Fate::kWide, "wide"},
                                    std::pair{Fate::kShort, "short"}}) {
    if (std::ranges::count(account.rays, fate, &RayAccount::fate) == 0) continue;
    draw_mark(canvas, at, fate, scale);
    at = draw_legend_label(canvas, at, label, scale);
  }
  for (const PartKind kind : kinds)
    at = draw_legend_swatch(canvas, at, style_of(kind).color, style_of(kind).label, scale);
}

}  // namespace

ShotPicture draw_shot(Endpoint& endpoint, v1::FireRequest request, MeshesById meshes,
                      const ShotView& view, const OnProgress& on_progress) {
  upload_inline_meshes(endpoint, *request.mutable_setup(), meshes);
  keep_burst_up_to(view.shot, request);
  request.set_detail(v1::DETAIL_HITS);
  const v1::Shot& shot = *request.shots().rbegin();
  const v1::FireResponse response = endpoint.fire(request);
  const v1::ShotResult& result = *response.results().rbegin();
  if (result.status() == v1::STATUS_INVALID) {
    throw RequestError(Code::kInvalidArgument,
                       fmt::format("shots[{}] is invalid: {}", view.shot, result.error()));
  }

  const MeshBounds mesh_bounds = [&](const std::string& id) {
    const auto known = meshes.find(id);
    return known != meshes.end() ? bounds_of(known->second) : Aabb{};
  };
  PosedParts posed = pose_parts(request, shot, mesh_bounds);
  const v1::Setup& setup = request.setup();
  const auto level = meshes.find(setup.level());
  RenderScene scene{{setup.space().up() == v1::UP_AXIS_Z, setup.space().left_handed()},
                    setup.level(),
                    level != meshes.end() ? &level->second : nullptr,
                    std::move(posed.at_view_time)};
  const ShotAccount account =
      account_of(shot, result, scene.parts, view.target, posed.hitbox_radius);
  if (view.target != 0 && !account.nearest) {
    throw RequestError(Code::kInvalidArgument,
                       fmt::format("entity {} has no hitbox at the view time, {}", view.target,
                                   result.view_time()));
  }
  if (result.status() == v1::STATUS_OK) {
    const Aftermath aftermath =
        aftermath_of([&](const v1::FireRequest& question) { return endpoint.fire(question); },
                     request, response);
    if (!aftermath.empty()) {
      return draw_flights(endpoint,
                          {request, result, account, aftermath, mesh_bounds, posed.blast_radius},
                          std::move(scene), view, on_progress);
    }
  }
  for (const PosedPart& part : posed.newest) {
    if (account.has_target && part.entity == account.nearest->part.entity)
      scene.parts.push_back(part);
  }
  RenderScene from_muzzle = scene;
  std::erase_if(from_muzzle.parts,
                [&](const PosedPart& part) { return part.entity == shot.shooter(); });

  const ShotCaption caption = caption_of(shot, result, account, scene.space);
  const float scale = view.size.scale();
  const int footer = view.size.height - kShotFooterLines * line_height(scale) - 6;
  ShotPicture picture{
      {Canvas(view.size.width, view.size.height, kInk), {caption.summary, caption.verdict}},
      frame_shot(account, scene, view.size.width, footer)};
  const ShotPanels& panels = picture.panels;
  int done = 0;
  for (const Panel* panel : {&panels.eye, &panels.eye_close, &panels.side, &panels.side_close}) {
    const Camera& camera = panel->camera;
    Canvas canvas =
        render(endpoint, camera.is_parallel ? scene : from_muzzle, camera, {.slab = panels.slab},
               [&](double fraction) {
                 if (on_progress) on_progress((done + fraction) / 4);
               })
            .canvas;
    ++done;
    if (panel == &panels.eye) draw_frame_of(panels.eye_close.camera, canvas, camera, scale);
    if (panel == &panels.side) draw_frame_of(panels.side_close.camera, canvas, camera, scale);
    if (panel == &panels.eye) {
      draw_axes(canvas, camera, scale);
    } else {
      draw_ruler(canvas, camera, panels.target_distance, scale);
    }
    draw_label(canvas, {0, 0}, panel->title, kInk, scale);
    if (camera.is_parallel) {
      draw_rays_side_on(canvas, camera, account, scale);
    } else {
      draw_rays_end_on(canvas, camera, account, unit(vector_of(shot.aim())), scale);
    }
    picture.canvas.paste(canvas, panel->left, panel->top);
  }
  draw_caption_line(picture.canvas, footer + 2, caption.summary, scale);
  draw_caption_line(picture.canvas, footer + 2 + line_height(scale), caption.verdict, scale);
  draw_legend(picture.canvas, footer + 3 + 2 * line_height(scale), account, scene, scale);
  return picture;
}

}  // namespace salvo::view
