#include "host/scene/patches.h"

#include <algorithm>
#include <span>

#include "kernels/geometry/triangle.h"

namespace salvo {
namespace {

/// A test looks at every boundary edge, so a patch stops growing here.
constexpr size_t kMostPatchTriangles = 256;
constexpr float kLeastPatchCosine = 0.999F;
/// Where more edges than this coincide, some find no twin. That only makes patches smaller.
constexpr size_t kMostTwinCandidates = 8;

uint32_t hash_of(Vec3 point) {
  uint64_t hash = 0;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    hash = (hash ^ bits_of_float(without_negative_zero(point[axis]))) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 32U;
  }
  return static_cast<uint32_t>(hash);
}

}  // namespace

/// Half-edge 3t + n leads from corner n of triangle t to its next. Corners are compared by their
/// positions, since files repeat a vertex wherever its texture changes.
class Patches::Builder {
 public:
  explicit Builder(const MeshView& mesh)
      : mesh_(mesh),
        twins_(size_t{3} * mesh.triangle_count, kNone),
        group_of_(mesh.triangle_count, kNone) {
    normals_.reserve(mesh.triangle_count);
    for (uint32_t n = 0; n < mesh.triangle_count; ++n)
      normals_.push_back(unit(winding_normal(triangle_of(mesh, n))));
    find_twins();
    members_.reserve(mesh.triangle_count);
    for (uint32_t seed = 0; seed < mesh.triangle_count; ++seed) {
      if (group_of_[seed] == kNone && !is_zero(normals_[seed])) grow_group(seed);
    }
  }

  void write_largest(Patches& patches) {
    std::ranges::sort(groups_, std::greater(), &Group::area);
    size_t bytes_left = (kMostBytesPerTriangle - sizeof(uint32_t)) * mesh_.triangle_count;
    for (const Group& group : groups_) {
      const auto triangles = std::span(members_).subspan(group.members.first, group.members.count);
      const std::vector<PatchEdges> edges = boundary_of(triangles);
      const std::vector<MaterialKey> materials = materials_of(triangles);
      const size_t bytes =
          sizeof(Patch) + std::span(edges).size_bytes() + std::span(materials).size_bytes();
      if (bytes > bytes_left) return;
      bytes_left -= bytes;

      for (const uint32_t triangle : triangles)
        patches.of_triangle_[triangle] = static_cast<uint32_t>(patches.patches_.size());
      Patch& patch = patches.patches_.emplace_back(slab_of(triangles));
      patch.edges = append(edges, patches.edges_);
      patch.materials = append(materials, patches.materials_);
    }
  }

 private:
  struct Group {
    IndexRange members;  ///< Its seed comes first.
    float area;
  };

  template <class T>
  static IndexRange append(const std::vector<T>& items, std::vector<T>& all) {
    all.insert(all.end(), items.begin(), items.end());
    return {static_cast<uint32_t>(all.size() - items.size()), static_cast<uint32_t>(items.size())};
  }

  [[nodiscard]] Vec3 start_of(uint32_t edge) const { return mesh_.positions[mesh_.indices[edge]]; }
  [[nodiscard]] Vec3 end_of(uint32_t edge) const {
    return start_of(edge % 3 == 2 ? edge - 2 : edge + 1);
  }

  [[nodiscard]] bool are_coplanar(uint32_t triangle, uint32_t other) const {
    return dot(normals_[triangle], normals_[other]) >= kLeastPatchCosine;
  }

  void find_twins() {
    std::vector<uint64_t> by_hash(twins_.size());
    for (uint32_t edge = 0; edge < by_hash.size(); ++edge)
      by_hash[edge] = uint64_t{hash_of(start_of(edge)) + hash_of(end_of(edge))} << 32U | edge;
    std::ranges::sort(by_hash);

    for (size_t at = 0; at < by_hash.size(); ++at) {
      const auto edge = static_cast<uint32_t>(by_hash[at]);
      const size_t end = std::min(at + kMostTwinCandidates, by_hash.size());
      for (size_t next = at + 1; next < end && by_hash[next] >> 32U == by_hash[at] >> 32U; ++next) {
        const auto other = static_cast<uint32_t>(by_hash[next]);
        if (twins_[edge] == kNone && twins_[other] == kNone && are_coplanar(edge / 3, other / 3) &&
            is_zero(start_of(edge) - end_of(other)) && is_zero(end_of(edge) - start_of(other))) {
          twins_[edge] = other;
          twins_[other] = edge;
        }
      }
    }
  }

  void grow_group(uint32_t seed) {
    const size_t first = members_.size();
    const auto add = [&](uint32_t triangle) {
      group_of_[triangle] = seed;
      members_.push_back(triangle);
    };
    add(seed);
    float area = 0;
    for (size_t at = first; at < members_.size(); ++at) {
      const uint32_t triangle = members_[at];
      area += dot(winding_normal(triangle_of(mesh_, triangle)), normals_[triangle]);
      for (const uint32_t twin : std::span(twins_).subspan(size_t{3} * triangle, 3)) {
        if (twin != kNone && group_of_[twin / 3] == kNone && are_coplanar(seed, twin / 3) &&
            members_.size() - first < kMostPatchTriangles)
          add(twin / 3);
      }
    }
    groups_.push_back(
        {{static_cast<uint32_t>(first), static_cast<uint32_t>(members_.size() - first)}, area});
  }

  [[nodiscard]] uint32_t axis_of(std::span<const uint32_t> triangles) const {
    const auto [is_x, is_y] = main_axis(normals_[triangles[0]]);
    return is_x ? 0 : (is_y ? 1 : 2);
  }

  [[nodiscard]] Patch slab_of(std::span<const uint32_t> triangles) const {
    const Vec3 normal = normals_[triangles[0]];
    float low = kInfinity;
    float high = -kInfinity;
    for (const uint32_t triangle : triangles) {
      for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
        low = min(low, dot(normal, start_of(edge)));
        high = max(high, dot(normal, start_of(edge)));
      }
    }
    return {normal, (low + high) / 2, (high - low) / 2, axis_of(triangles)};
  }

  [[nodiscard]] std::vector<PatchEdges> boundary_of(std::span<const uint32_t> triangles) const {
    const uint32_t axis = axis_of(triangles);
    std::vector<PatchEdges> boundary;
    uint32_t count = 0;
    for (const uint32_t triangle : triangles) {
      for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
        if (twins_[edge] != kNone && group_of_[twins_[edge] / 3] == group_of_[triangle]) continue;
        const uint32_t slot = count++ % PatchEdges::kSize;
        PatchEdges& edges = slot == 0 ? boundary.emplace_back() : boundary.back();
        for (uint32_t n = 0; n < 2; ++n) {
          const float start = start_of(edge)[(axis + 1 + n) % 3];
          std::fill(edges.from[n] + slot, std::end(edges.from[n]), start);
          std::fill(edges.to[n] + slot, std::end(edges.to[n]), start);
          edges.to[n][slot] = end_of(edge)[(axis + 1 + n) % 3];
        }
      }
    }
    return boundary;
  }

  [[nodiscard]] std::vector<MaterialKey> materials_of(std::span<const uint32_t> triangles) const {
    std::vector<MaterialKey> keys;
    for (const uint32_t triangle : triangles) {
      const MaterialKey key = material_of(mesh_, triangle);
      if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
    }
    return keys;
  }

  const MeshView& mesh_;
  std::vector<Vec3> normals_;
  std::vector<uint32_t> twins_;     ///< For each half-edge, the one that runs back along it.
  std::vector<uint32_t> group_of_;  ///< For each triangle, its group's seed.
  std::vector<uint32_t> members_;
  std::vector<Group> groups_;
};

Patches::Patches(const MeshView& mesh)
    : of_triangle_(mesh.triangle_count, kNone), reach_(mesh.reach) {
  Builder(mesh).write_largest(*this);
  patches_.shrink_to_fit();
  edges_.shrink_to_fit();
  materials_.shrink_to_fit();
}

}  // namespace salvo
