#include "tools/view/render.h"

#include "tools/view/layer.h"
#include "tools/view/shading.h"

namespace salvo::view {
namespace {

constexpr int kSamplesAcrossAPixel = 2;
constexpr int kSamplesPerBand = 1 << 18;
constexpr int kMostBacks = 12;

class Renderer {
 public:
  Renderer(Endpoint& endpoint, const RenderScene& scene, const Camera& camera,
           const RenderOptions& options)
      : scene_(scene),
        camera_(camera),
        options_(options),
        cover_(endpoint, scene, true, {PartKind::kObstacle}),
        bodies_(endpoint, scene, false,
                {PartKind::kHitbox, PartKind::kCritical, PartKind::kTeammate}),
        translucent_(
            endpoint, scene, false,
            {PartKind::kVolume, PartKind::kCosmetic, PartKind::kGrazeBox, PartKind::kIgnored}),
        newest_(endpoint, scene, false, {PartKind::kNewest}),
        shading_(scene, camera, usual_distance()) {}

  [[nodiscard]] float grid_step() const { return shading_.grid_step(); }

  /// Draws the rows of pixels from `top` to just before `bottom`.
  void draw_band(int top, int bottom, Canvas& canvas) {
    // One extra column and row, for edge detection at the last pixels.
    const int columns = kSamplesAcrossAPixel * camera_.width + 1;
    const int rows = kSamplesAcrossAPixel * (bottom - top) + 1;
    Band band{rays_in_grid(columns, rows, 1.0F / kSamplesAcrossAPixel, top), columns};
    band.cover = cover_of(band.rays);
    if (camera_.is_parallel) {
      band.is_cut = cuts_of(band.rays);
      for (Ray& ray : band.rays) ray = {ray.origin, -options_.slab, ray.direction, options_.slab};
    } else {
      band.is_shaded = shadows_of(band);
    }
    band.bodies = bodies_.nearest(band.rays);
    band.translucent = translucent_.nearest(band.rays);
    band.newest = newest_.nearest(band.rays);

    for (int y = 0; y < bottom - top; ++y) {
      for (int x = 0; x < camera_.width; ++x) {
        Color sum{};
        for (int row = y * kSamplesAcrossAPixel; row < (y + 1) * kSamplesAcrossAPixel; ++row) {
          for (int n = 0; n < kSamplesAcrossAPixel; ++n)
            sum = sum + shading_.color_of(band, row * columns + x * kSamplesAcrossAPixel + n);
        }
        canvas.blend(x, top + y, sum / (kSamplesAcrossAPixel * kSamplesAcrossAPixel));
      }
    }
  }

 private:
  [[nodiscard]] Ray below_ceiling(Ray ray) const {
    const float room = options_.ceiling - dot(ray.origin, up_of(scene_.space));
    const float climb = dot(ray.direction, up_of(scene_.space));
    if (climb < 0) ray.start = max(ray.start, room / climb);
    if (climb > 0) ray.end = min(ray.end, room / climb);
    if (climb == 0 && room < 0) ray.end = 0;
    return ray;
  }

  [[nodiscard]] std::vector<Ray> rays_in_grid(int columns, int rows, float step, int top) const {
    std::vector<Ray> rays;
    rays.reserve(size_t{1} * columns * rows);
    for (int row = 0; row < rows; ++row) {
      const float y = static_cast<float>(top) + (static_cast<float>(row) + 0.5F) * step;
      for (int column = 0; column < columns; ++column) {
        const float x = (static_cast<float>(column) + 0.5F) * step;
        rays.push_back(below_ceiling(camera_.ray_through({x, y})));
      }
    }
    return rays;
  }

  /// The median distance of the level in this picture; 0 if none of it shows.
  [[nodiscard]] float usual_distance() {
    constexpr int kStep = 8;
    std::vector<float> distances;
    for (const Sample& sample :
         cover_of(rays_in_grid(camera_.width / kStep, camera_.height / kStep, kStep, 0))) {
      if (sample.is_level()) distances.push_back(sample.distance);
    }
    std::ranges::sort(distances);
    return distances.empty() ? 0 : distances[distances.size() / 2];
  }

  [[nodiscard]] bool is_back(const Sample& sample) const {
    if (!sample.is_level()) return false;
    const MeshData& mesh = *scene_.level_triangles;
    const auto at = [&](size_t n) { return mesh.positions[mesh.indices[3 * sample.triangle + n]]; };
    return dot(cross(at(1) - at(0), at(2) - at(0)), sample.normal) < 0;
  }

  [[nodiscard]] std::vector<Sample> cover_of(std::vector<Ray> rays) {
    std::vector<Sample> shown = cover_.nearest(rays);
    if (!options_.see_through_backs) return shown;
    std::vector<Sample> last = shown;
    for (int backs = 0; backs < kMostBacks; ++backs) {
      for (size_t n = 0; n < rays.size(); ++n)
        rays[n].start = is_back(last[n]) ? last[n].distance * 1.0001F : kInfinity;
      last = cover_.nearest(rays);
      for (size_t n = 0; n < rays.size(); ++n) {
        if (last[n].exists() && !is_back(last[n])) shown[n] = last[n];
      }
    }
    return shown;
  }

  [[nodiscard]] std::vector<bool> shadows_of(const Band& band) {
    std::vector<Ray> rays(band.rays.size());
    for (size_t n = 0; n < rays.size(); ++n) {
      const Sample& sample = band.cover[n];
      if (!sample.exists() || dot(sample.normal, shading_.sun()) <= 0) continue;
      const Vec3 point = point_at(band.rays[n], sample.distance);
      const float rounding = 1e-5F * (max_abs(point) + sample.distance);
      rays[n] = below_ceiling({point + sample.normal * rounding, 0, shading_.sun(), kMaxDistance});
    }
    return either(cover_.any(rays), bodies_.any(rays));
  }

  /// Short rays within the plane of a section find the surfaces that cross it, however thin.
  [[nodiscard]] std::vector<bool> cuts_of(std::vector<Ray> rays) {
    const auto probe = [&](Vec3 direction) {
      for (Ray& ray : rays) ray = {ray.origin, -camera_.pixel_size, direction, camera_.pixel_size};
      return cover_.any(rays);
    };
    return either(probe(camera_.frame.right), probe(camera_.frame.above));
  }

  [[nodiscard]] static std::vector<bool> either(const std::vector<Sample>& a,
                                                const std::vector<Sample>& b) {
    std::vector<bool> is_hit(a.size());
    for (size_t n = 0; n < a.size(); ++n) is_hit[n] = a[n].exists() || b[n].exists();
    return is_hit;
  }

  const RenderScene& scene_;
  const Camera& camera_;
  const RenderOptions& options_;
  Layer cover_;
  Layer bodies_;
  Layer translucent_;
  Layer newest_;
  Shading shading_;
};

}  // namespace

Rendering render(Endpoint& endpoint, const RenderScene& scene, const Camera& camera,
                 const RenderOptions& options, const OnProgress& on_progress) {
  Renderer renderer(endpoint, scene, camera, options);
  Rendering rendering{Canvas(camera.width, camera.height, {}), renderer.grid_step()};
  const int rows =
      std::max(kSamplesPerBand / (kSamplesAcrossAPixel * kSamplesAcrossAPixel * camera.width), 1);
  for (int top = 0; top < camera.height; top += rows) {
    if (on_progress) on_progress(static_cast<double>(top) / camera.height);
    renderer.draw_band(top, std::min(top + rows, camera.height), rendering.canvas);
  }
  return rendering;
}

}  // namespace salvo::view
