#include "host/formats/gltf/physics.h"

#include "host/formats/convex_hull.h"
#include "host/formats/tokens.h"
#include "kernels/math/trig.h"

namespace salvo::gltf {
namespace {

/// Between the vertices of a round shape, whose facets then lie within 1% of its radius.
constexpr float kFacetDegrees = 11.25F;
constexpr int kRingVertices = 32;

double checked_size(double size, const Value& source) {
  if (!(size >= 0 && size <= kMaxCoordinate)) source.fail("must be from 0 to 1e8");
  return size;
}

double size_or(const Value& size, double absent) {
  return checked_size(size.number_or(absent), size);
}

void add_ring(double radius, double y, std::vector<Point>& points) {
  for (int n = 0; n < kRingVertices; ++n) {
    // Our own sine, so that the mesh id is the same on every machine.
    const SinCos around = sincos_degrees(kFacetDegrees * static_cast<float>(n));
    points.push_back({radius * around.cos, y, radius * around.sin});
  }
}

void add_ball(double radius, double y, std::vector<Point>& points) {
  for (int n = 1; n < kRingVertices / 2; ++n) {
    const SinCos polar = sincos_degrees(kFacetDegrees * static_cast<float>(n));
    add_ring(radius * polar.sin, y + radius * polar.cos, points);
  }
  points.insert(points.end(), {{0, y + radius, 0}, {0, y - radius, 0}});
}

/// Points whose convex hull is the shape.
std::vector<Point> outline_of(const Value& type, const Value& sizes) {
  std::vector<Point> points;
  if (type.text() == "box") {
    Point size{1, 1, 1};
    sizes["size"].read_numbers(size);
    for (const double side : size) checked_size(side, sizes["size"]);
    for (const double x : {-0.5, 0.5}) {
      for (const double y : {-0.5, 0.5}) {
        for (const double z : {-0.5, 0.5})
          points.push_back({x * size[0], y * size[1], z * size[2]});
      }
    }
    return points;
  }
  const double radius = size_or(sizes["radius"], 0.5);
  const double top = size_or(sizes["radiusTop"], radius);
  const double bottom = size_or(sizes["radiusBottom"], radius);
  if (type.text() == "sphere") {
    add_ball(radius, 0, points);
  } else if (type.text() == "cylinder") {
    const double height = size_or(sizes["height"], 2);
    add_ring(top, height / 2, points);
    add_ring(bottom, -height / 2, points);
  } else if (type.text() == "capsule") {
    // Drafts with one radius give the whole height, and later ones that between the caps' centres.
    const double height = sizes["radius"] ? std::max(size_or(sizes["height"], 2) - 2 * radius, 0.0)
                                          : size_or(sizes["height"], 1);
    add_ball(top, height / 2, points);
    add_ball(bottom, -height / 2, points);
  } else {
    type.fail("is " + excerpt(type.text()) +
              ", and not box, sphere, capsule, cylinder, convex or trimesh");
  }
  return points;
}

PhysicsShape read_shape(Document& document, const Value& shape) {
  const Value type = shape["type"];
  // The first drafts have the sizes beside the type.
  const Value sizes = shape[type.text()] ? shape[type.text()] : shape;
  const bool is_convex = type.text() == "convex" || type.text() == "hull";
  if (is_convex || type.text() == "trimesh") {
    static_cast<void>(sizes["mesh"].index_in(document["meshes"]));
    return {.mesh = sizes["mesh"], .collider = is_convex ? Collider::kHull : Collider::kTriangles};
  }
  std::vector<Point> points = outline_of(type, sizes);
  // A hull takes as long as unpacking a few hundred bytes for each point.
  document.count_unpacked(256 * points.size(), shape);
  auto hull = convex_hull(points);
  if (!hull) shape.fail("has no convex hull that Qhull can find");
  return {.mesh = Value(nullptr, ""),
          .collider = Collider::kTriangles,
          .triangles = std::make_shared<Triangles>(Triangles{std::move(points), std::move(*hull)})};
}

/// An index into the file's shapes, of the newest draft that the node uses; or absent.
Value shape_index(const Value& node) {
  if (Value index = node.extension("OMI_physics_body")["collider"]["shape"]) return index;
  if (Value index = node.extension("OMI_physics_shape")["shape"]) return index;
  return node.extension("OMI_collider")["collider"];
}

}  // namespace

bool has_physics_shape(const Value& node) {
  try {
    return shape_index(node) || node.extension("OMI_physics_body")["trigger"];
  } catch (const Error&) {
    return false;
  }
}

std::vector<PhysicsShape> solid_shapes(Document& document, const std::vector<PlacedNode>& nodes) {
  const Value extensions = document["extensions"];
  const Value drafts = extensions["OMI_collider"]["colliders"];
  const Value current = extensions["OMI_physics_shape"]["shapes"];
  const Value shapes = drafts && !current ? drafts : current;
  const Value materials = extensions["OMI_physics_body"]["physicsMaterials"];

  std::vector<PhysicsShape> solids;
  std::map<size_t, PhysicsShape> known;
  std::vector<bool> is_in_trigger;  // In drafts, a body's type applies to the shapes below it.
  for (uint32_t place = 0; place < nodes.size(); ++place) {
    const Value node = document["nodes"].at(nodes[place].index);
    const Value body = node.extension("OMI_physics_body");
    const uint32_t parent = nodes[place].parent;
    is_in_trigger.push_back(body ? body["type"].text() == "trigger"
                                 : parent != kNoNode && is_in_trigger[parent]);
    const Value index = shape_index(node);
    // -1 marks a node that only groups the colliders below it.
    if (index.number_or(-1) == -1 || is_in_trigger.back()) continue;
    const size_t number = index.index_in(shapes);
    if (shapes.at(number)["isTrigger"].flag()) continue;
    if (!known.contains(number)) known.emplace(number, read_shape(document, shapes.at(number)));

    PhysicsShape& solid = solids.emplace_back(known.at(number));
    solid.place = place;
    if (const Value material = body["collider"]["physicsMaterial"]; material.number_or(-1) != -1)
      solid.material = materials.at(material.index_in(materials))["name"].text();
  }
  return solids;
}

}  // namespace salvo::gltf
