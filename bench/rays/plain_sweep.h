// The judge between Salvo and Jolt: a brute force in double precision, which shares no formula with
// either.
#pragma once

#include "kernels/geometry/mesh.h"

namespace salvo::bench {

/// How far a sphere goes until it touches a triangle that it is moving toward; infinity if it never
/// does within the ray's range.
[[nodiscard]] double sweep_all_triangles(const MeshView& mesh, const Ray& ray, double radius);

}  // namespace salvo::bench
