#pragma once

#include <optional>

#include "host/backends/reference/plain_tracer.h"
#include "kernels/aim/assist.h"
#include "kernels/scene/weapon.h"

namespace salvo {

/// Aim assist round one line, a part and a ray at a time.
class PlainAssist {
 public:
  PlainAssist(const PlainTracer& tracer, const QueryFilter& filter, const WeaponView& weapon,
              const Ray& line)
      : tracer_(tracer), filter_(assist_filter(filter)), weapon_(weapon), line_(line) {}

  [[nodiscard]] float look_scale() const;

  /// Applies the first rule of magnetism that fits.
  [[nodiscard]] Assisted magnetize(Vec3& direction) const;

 private:
  [[nodiscard]] Victims victims_of(const Ray& ray) const;
  [[nodiscard]] std::optional<Attraction> find_best(uint32_t search) const;
  [[nodiscard]] std::optional<uint32_t> reachable_point(uint32_t search, const AimedEntity& aimed,
                                                        const Attractor& attractor) const;

  const PlainTracer& tracer_;
  QueryFilter filter_;
  const WeaponView& weapon_;
  Ray line_;
};

}  // namespace salvo
