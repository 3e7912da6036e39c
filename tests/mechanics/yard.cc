#include "tests/mechanics/yard.h"

#include <google/protobuf/text_format.h>

#include "host/backends/reference/reference_backend.h"
#include "service/engine/engine.h"

namespace salvo::mechanics {
namespace {

std::string stored_id(const v1::Mesh& mesh) {
  v1::PutMeshRequest request;
  *request.mutable_mesh() = mesh;
  return engine().put_mesh(request).id();
}

std::string rounded_text(double value) {
  return fmt::format("{:g}", std::round(value * 1000) / 1000);
}

}  // namespace

Endpoint& engine() {
  static Engine instance(std::make_unique<ReferenceBackend>());
  return instance;
}

void merge(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::MergeFromString(text, &message)) {
    throw std::invalid_argument("cannot parse " + text);
  }
}

Point point_of(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

Point ray_of(const v1::ShotResult& result, int ray) {
  const auto& numbers = result.ray_directions();
  return {numbers.at(3 * ray), numbers.at(3 * ray + 1), numbers.at(3 * ray + 2)};
}

std::string text_of(Point point) {
  return fmt::format("{{x: {} y: {} z: {}}} ", point.x, point.y, point.z);
}

std::string text_of(const Turn& turn) {
  const Quat q = turn.rounded();
  return fmt::format("{{x: {} y: {} z: {} w: {}}} ", q.x, q.y, q.z, q.w);
}

Point offset_aim(double right_degrees, double up_degrees) {
  const Point axis{up_degrees, -right_degrees, 0};
  return axis.length() > 0 ? Turn{axis.unit(), axis.length()}({0, 0, -1}) : Point{0, 0, -1};
}

testing::AssertionResult same_point(Point a, Point b, double tolerance) {
  if ((a - b).length() <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << text_of(a) << "is not " << text_of(b);
}

std::string ball(double x, double y, double distance, double radius, const std::string& more) {
  return fmt::format("parts {{sphere {{center {} radius: {}}} {}}} ",
                     text_of(Point{x, y, -distance}), radius, more);
}

std::string slab(double near, double far, const std::string& more) {
  return fmt::format("parts {{box {{center {{z: {}}} half_extents {{x: 1 y: 1 z: {}}}}} {}}} ",
                     -(near + far) / 2, (far - near) / 2, more);
}

std::string mesh_part(const v1::Mesh& mesh, const std::string& more) {
  return fmt::format("parts {{mesh: '{}' {}}} ", stored_id(mesh), more);
}

void add_quad(v1::Mesh& mesh, const std::array<Point, 4>& corners, const std::string& material,
              bool flipped) {
  const int first = mesh.positions_size() / 3;
  for (const Point corner : corners) {
    const Vec3 v = corner.rounded();
    for (const float number : {v.x, v.y, v.z}) mesh.add_positions(number);
  }
  for (const int corner : {0, 1, 2, 0, 2, 3})
    mesh.add_indices(first + (flipped ? 3 - corner : corner));
  const auto& names = mesh.materials();
  const auto index =
      static_cast<int>(std::find(names.begin(), names.end(), material) - names.begin());
  if (index == names.size()) mesh.add_materials(material);
  mesh.add_material_indices(index);
  mesh.add_material_indices(index);
}

void add_brush(v1::Mesh& mesh, Point low, Point high, const std::string& material, bool flipped,
               const Turn& turn) {
  const auto at = [&](unsigned bits) {
    return turn({(bits & 1U) != 0 ? high.x : low.x, (bits & 2U) != 0 ? high.y : low.y,
                 (bits & 4U) != 0 ? high.z : low.z});
  };
  constexpr unsigned kSides[][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (const auto& [a, b, c, d] : kSides)
    add_quad(mesh, {at(a), at(b), at(c), at(d)}, material, flipped);
}

void add_sheet(v1::Mesh& mesh, double distance, const std::string& material, bool flipped) {
  const double z = -distance;
  add_quad(mesh, {{{-10, -10, z}, {10, -10, z}, {10, 10, z}, {-10, 10, z}}}, material, flipped);
}

void add_solid(v1::Mesh& mesh, double near, double far, const std::string& material, bool flipped) {
  add_sheet(mesh, near, material, flipped);
  add_sheet(mesh, far, material, !flipped);
}

std::string story(const v1::ShotResult& result) {
  if (result.status() != v1::STATUS_OK)
    return result.status() == v1::STATUS_NO_PATH ? "no path" : result.error();
  constexpr std::array kKinds{"", "hitbox", "obstacle", "volume", "cosmetic", "true hit", "graze"};
  std::string text;
  for (const v1::Hit& hit : result.hits()) {
    if (!text.empty()) text += ", ";
    text += hit.kind() == v1::HIT_KIND_LEVEL
                ? hit.material()
                : fmt::format("{} {}.{}", kKinds.at(hit.kind()), hit.entity(), hit.part());
    text += " " + rounded_text(hit.distance());
    if (hit.has_exit_distance()) text += ".." + rounded_text(hit.exit_distance());
    if (hit.damage() != 0) text += " for " + rounded_text(hit.damage());
    if (hit.critical()) text += "!";
  }
  return text;
}

Yard::Yard(const std::string& weapon, const std::string& setup) {
  merge(
      "detail: DETAIL_HITS setup {seed: 1"
      " materials {key: 'glass' value {surface_cost: 2 see_through: true}}"
      " materials {key: 'leaves' value {surface_cost: 0}}"
      " materials {key: 'wood' value {surface_cost: 1 depth_cost: 2}}"
      " materials {key: 'flesh' value {depth_cost: 1}}"
      " weapons {key: 'gun' value {range: 100 damage: 100 " +
          weapon + "}}" + setup + "}",
      request_);
}

Yard& Yard::level(const v1::Mesh& mesh) {
  level_ = mesh;
  return *this;
}

Yard& Yard::sheet(double distance, const std::string& material, bool flipped) {
  add_sheet(level_, distance, material, flipped);
  return *this;
}

Yard& Yard::solid(double near, double far, const std::string& material, bool flipped) {
  add_solid(level_, near, far, material, flipped);
  return *this;
}

Yard& Yard::entity(uint32_t id, const std::string& body, const std::string& more) {
  merge(body, (*request_.mutable_setup()->mutable_bodies())[std::to_string(id)]);
  return again(id, more);
}

Yard& Yard::again(uint32_t id, const std::string& more) {
  if (request_.snapshots().empty()) request_.add_snapshots();
  merge(fmt::format("entities {{id: {0} body: '{0}' {1}}}", id, more),
        *request_.mutable_snapshots()->rbegin());
  return *this;
}

Yard& Yard::snapshot(const std::string& text) {
  merge(text, *request_.add_snapshots());
  return *this;
}

v1::FireRequest Yard::request(const std::vector<std::string>& shots) const {
  v1::FireRequest request = request_;
  if (!level_.indices().empty()) request.mutable_setup()->set_level(stored_id(level_));
  for (const std::string& text : shots) {
    v1::Shot& shot = *request.add_shots();
    shot.set_id(request.shots_size());
    shot.set_weapon("gun");
    merge(text, shot);
    if (!shot.has_aim() && shot.target() == 0) shot.mutable_aim()->set_z(-1);
  }
  return request;
}

std::vector<v1::ShotResult> Yard::burst(const std::vector<std::string>& shots) const {
  const v1::FireResponse response = engine().fire(request(shots));
  return {response.results().begin(), response.results().end()};
}

v1::ShotResult Yard::fire(const std::string& shot) const { return burst({shot}).at(0); }

std::string Yard::views(const std::string& query) const {
  const v1::FireRequest scene = request({});
  v1::SightRequest sight;
  *sight.mutable_setup() = scene.setup();
  *sight.mutable_snapshots() = scene.snapshots();
  merge(query, *sight.mutable_query());
  return views_of(engine().sight(sight));
}

Yard piercing(double budget, const std::string& setup) {
  return Yard(fmt::format("penetration: {}", budget), setup);
}

std::string views_of(const v1::SightResponse& response) {
  std::string text;
  for (const v1::View& view : response.views()) {
    text += fmt::format("{}{}:", text.empty() ? "" : ", ", view.viewer());
    for (const uint32_t id : view.visible()) text += fmt::format(" {}", id);
  }
  return text;
}

std::string error_for(const v1::FireRequest& request) {
  try {
    const v1::FireResponse response = engine().fire(request);
    for (const v1::ShotResult& result : response.results()) {
      if (result.status() == v1::STATUS_INVALID) return result.error();
    }
    return "";
  } catch (const RequestError& error) {
    EXPECT_EQ(error.code(), Code::kInvalidArgument) << error.what();
    return error.what();
  }
}

}  // namespace salvo::mechanics
