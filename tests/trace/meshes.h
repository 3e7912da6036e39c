// Meshes that are hard on a BVH, and rays that are hard on a search.
#pragma once

#include <string>
#include <vector>

#include "host/conformance/seeded_random.h"
#include "host/scene/mesh.h"

namespace salvo::test {

void add_triangle(MeshData& mesh, const Triangle& triangle);

/// A lumpy closed surface, 8 to 10 m from `middle` all round, whose triangles share corners.
[[nodiscard]] MeshData closed_mesh(Vec3 middle);

/// Small triangles, and long ones that cross them and invite spatial splits.
[[nodiscard]] MeshData random_mesh(Vec3 middle, float size);

/// Floors and walls on a grid, so that boxes are flat and share their planes.
[[nodiscard]] MeshData grid_mesh(Vec3 middle);

/// Points, lines, slivers, specks, copies, and triangles that overlap in one plane.
[[nodiscard]] MeshData degenerate_mesh();

/// A corner, or a point on an edge.
[[nodiscard]] Vec3 point_on_edge(const Triangle& triangle, SeededRandom& random);
/// The same, of a random triangle.
[[nodiscard]] Vec3 point_on_edge(const MeshView& mesh, SeededRandom& random);

struct Aim {
  Vec3 origin;
  Vec3 direction;  ///< Of any length.
};

/// In equal parts: scattered; at corners and edges from close by; the same along an axis; the same
/// from far away; in a triangle's plane; and starting on a surface.
[[nodiscard]] std::vector<Aim> hard_aims(const Mesh& mesh, uint32_t count);

}  // namespace salvo::test
