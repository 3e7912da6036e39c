#include "tools/view/shading.h"

#include <cmath>

#include "tools/view/palette.h"

namespace salvo::view {
namespace {

/// The grid's step is the power of ten that spans closest to this many pixels at the median
/// distance.
constexpr float kGridPixels = 40;

/// Whether `differ(this sample's index, a neighbour's)`.
template <class Differ>
bool at_border(const Band& band, int n, Differ differ) {
  return differ(n, n + 1) || differ(n, n + band.columns);
}

bool is_outline(const Band& band, const std::vector<Sample>& layer, int n) {
  return at_border(band, n, [&](int a, int b) { return layer[a].part != layer[b].part; });
}

/// The part on whichever side of an outline has one.
const PosedPart& outlined_part(const Band& band, const std::vector<Sample>& layer, int n) {
  if (layer[n].part != nullptr) return *layer[n].part;
  return *layer[layer[n + 1].part != nullptr ? n + 1 : n + band.columns].part;
}

}  // namespace

Shading::Shading(const RenderScene& scene, const Camera& camera, float usual_distance)
    : scene_(scene),
      camera_(camera),
      // From high over the left shoulder, so that each side of a box has its own shade.
      sun_(unit(up_of(scene.space) * 1.5F - camera.frame.right -
                unit(across(camera.frame.forward, up_of(scene.space))) * 0.3F)),
      usual_distance_(usual_distance) {
  if (scene.level_triangles != nullptr) {
    for (const std::string& name : scene.level_triangles->materials)
      material_colors_.push_back(material_color(name));
  }
  if (usual_distance > 0 && !camera.is_parallel) {
    const float wanted = kGridPixels * camera.pixel_size_at(usual_distance);
    grid_step_ = static_cast<float>(std::pow(10.0, std::round(std::log10(wanted))));
  }
}

bool Shading::is_crease(const Band& band, int n) const {
  return at_border(band, n, [&](int a, int b) {
    const Sample& here = band.cover[a];
    const Sample& next = band.cover[b];
    if (here.exists() != next.exists() || here.part != next.part) return true;
    if (!here.exists()) return false;
    const Vec3 step = point_at(band.rays[b], next.distance) - point_at(band.rays[a], here.distance);
    return dot(here.normal, next.normal) < 0.85F ||
           abs(dot(step, here.normal)) > 2 * camera_.pixel_size_at(here.distance);
  });
}

float Shading::grid_strength(const Band& band, int n) const {
  const auto squares = [&](int at) {
    return point_at(band.rays[at], band.cover[at].distance) / grid_step_;
  };
  const Vec3 here = squares(n);
  const Vec3 span = max(abs(squares(n + 1) - here), abs(squares(n + band.columns) - here));
  float strength = 0;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (abs(band.cover[n].normal[axis]) > 0.8F) continue;
    // Lines fade where they are dense, to avoid moire.
    if (abs(here[axis] - std::round(here[axis])) < span[axis])
      strength = max(strength, clamp(1 - 9 * span[axis], 0, 1));
  }
  return strength;
}

Color Shading::part_color(const PosedPart& part) const {
  return scene_.part_colors.empty() ? style_of(part.kind).color
                                    : scene_.part_colors[&part - scene_.parts.data()];
}

Color Shading::piece_color(const Sample& sample, const Ray& ray) const {
  const float light =
      0.55F - 0.3F * dot(sample.normal, ray.direction) + 0.2F * dot(sample.normal, sun_);
  return part_color(*sample.part) * light + splat(0.06F);
}

Color Shading::cover_color(const Band& band, int n) const {
  const Sample& sample = band.cover[n];
  const Vec3 up = up_of(scene_.space);
  const bool crease = is_crease(band, n);
  Color color = lerp(kPaper, kSky, clamp(0.5F + 2.5F * dot(band.rays[n].direction, up), 0, 1));
  if (sample.exists()) {
    const bool is_lit = camera_.is_parallel || !band.is_shaded[n];
    const float sunny = dot(sample.normal, sun_);
    const float light = 0.82F + 0.07F * dot(sample.normal, up) + 0.11F * sunny +
                        (is_lit ? 0.18F * max(sunny, 0) : 0);
    const MeshData* mesh = scene_.level_triangles;
    if (sample.part != nullptr) {
      color = style_of(sample.part->kind).color * light;
    } else {
      const bool named = mesh != nullptr && !mesh->material_indices.empty();
      color =
          named ? material_colors_[mesh->material_indices[sample.triangle]] : material_color("");
      color = color * light;
      if (grid_step_ > 0 && !crease) color = lerp(color, kInk, 0.12F * grid_strength(band, n));
    }
  }
  if (crease) color = lerp(color, kInk, 0.6F);
  if (camera_.is_parallel) {
    // What lies beyond the cut is pale, so that nobody takes it for something in the way.
    if (band.is_cut[n] && !(sample.part != nullptr && sample.distance == 0)) return kInk;
    return band.is_cut[n] ? style_of(PartKind::kObstacle).color : lerp(color, kPaper, 0.65F);
  }
  if (!sample.is_level() || usual_distance_ == 0) return color;
  return lerp(color, kSky, 0.5F * sample.distance / (sample.distance + 8 * usual_distance_));
}

Color Shading::color_of(const Band& band, int n) const {
  Color color = cover_color(band, n);
  float nearest = band.cover[n].distance;

  const Sample& body = band.bodies[n];
  if (body.exists()) {
    // A hitbox behind cover still shows, pale and hatched.
    const bool stripe = (n % band.columns + n / band.columns) / 8 % 2 == 0;
    const bool hidden = body.distance > nearest && !camera_.is_parallel;
    const Color own = piece_color(body, band.rays[n]);
    color = hidden ? lerp(color, lerp(own, kPaper, 0.25F), stripe ? 0.9F : 0.25F) : own;
    nearest = min(nearest, body.distance);
  }
  if (is_outline(band, band.bodies, n))
    color = lerp(color, part_color(outlined_part(band, band.bodies, n)) * 0.4F, 0.8F);

  const Sample& overlay = band.translucent[n];
  if (overlay.exists())
    color =
        lerp(color, style_of(overlay.part->kind).color, overlay.distance <= nearest ? 0.3F : 0.1F);
  if (is_outline(band, band.translucent, n))
    color = style_of(outlined_part(band, band.translucent, n).kind).color;

  const auto& newest = band.newest;
  if (newest[n].exists() && !body.exists())
    color = lerp(color, style_of(PartKind::kNewest).color, 0.1F);
  if (at_border(band, n, [&](int a, int b) { return newest[a].exists() != newest[b].exists(); }))
    color = style_of(PartKind::kNewest).color;
  return color;
}

}  // namespace salvo::view
