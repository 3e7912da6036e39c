// Turns ray hits into colours.
#pragma once

#include "tools/view/camera.h"
#include "tools/view/layer.h"

namespace salvo::view {

/// Rows of rays, and what each hit in each layer.
struct Band {
  std::vector<Ray> rays;
  int columns;
  std::vector<Sample> cover;  ///< The level and obstacles.
  std::vector<Sample> bodies;
  std::vector<Sample> translucent;  ///< Parts that rays pass through.
  std::vector<Sample> newest;
  std::vector<bool> is_shaded;  ///< In perspective: whether the cover is in shadow.
  std::vector<bool> is_cut;     ///< In a section: whether the cover crosses its plane here.
};

class Shading {
 public:
  /// `usual_distance` is that of the level, or 0 if none of it shows.
  Shading(const RenderScene& scene, const Camera& camera, float usual_distance);

  /// Toward the light.
  [[nodiscard]] Vec3 sun() const { return sun_; }
  [[nodiscard]] float grid_step() const { return grid_step_; }

  /// The sample must have neighbours to its right and below.
  [[nodiscard]] Color color_of(const Band& band, int n) const;

 private:
  [[nodiscard]] Color part_color(const PosedPart& part) const;
  [[nodiscard]] Color cover_color(const Band& band, int n) const;
  [[nodiscard]] Color piece_color(const Sample& sample, const Ray& ray) const;
  [[nodiscard]] bool is_crease(const Band& band, int n) const;
  [[nodiscard]] float grid_strength(const Band& band, int n) const;

  const RenderScene& scene_;
  const Camera& camera_;
  std::vector<Color> material_colors_;
  Vec3 sun_;
  float usual_distance_;
  float grid_step_ = 0;
};

}  // namespace salvo::view
