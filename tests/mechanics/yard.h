// A scene that a test builds in a few lines of protobuf text, and fires at through the engine.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "service/engine/endpoint.h"
#include "tests/kernels/exact.h"
#include "tests/protobuf_text.h"

namespace salvo::mechanics {

using exact::kDegree;
using exact::Point;
using exact::Turn;

/// On the reference backend.
[[nodiscard]] Endpoint& engine();

void merge(const std::string& text, google::protobuf::Message& message);

[[nodiscard]] Point point_of(const v1::Vec3& v);
[[nodiscard]] Point ray_of(const v1::ShotResult& result, int ray = 0);
[[nodiscard]] std::string text_of(Point point);
[[nodiscard]] std::string text_of(const Turn& turn);

/// The direction that an offset turns -Z into.
[[nodiscard]] Point offset_aim(double right_degrees, double up_degrees);

[[nodiscard]] testing::AssertionResult same_point(Point a, Point b, double tolerance = 2e-6);

/// Parts, placed by their distance down -Z. A slab is 2 wide and 2 high.
[[nodiscard]] std::string ball(double x, double y, double distance, double radius,
                               const std::string& more = "");
[[nodiscard]] std::string slab(double near, double far, const std::string& more = "");

[[nodiscard]] std::string mesh_part(const v1::Mesh& mesh, const std::string& more);

/// Two triangles, which face the side from which the corners run counter-clockwise.
void add_quad(v1::Mesh& mesh, const std::array<Point, 4>& corners, const std::string& material,
              bool flipped = false);
/// A closed box that faces outward, turned about the origin.
void add_brush(v1::Mesh& mesh, Point low, Point high, const std::string& material,
               bool flipped = false, const Turn& turn = {});

/// Two triangles, 20 wide and high, whose shared edge the Z axis passes through.
void add_sheet(v1::Mesh& mesh, double distance, const std::string& material, bool flipped = false);
void add_solid(v1::Mesh& mesh, double near, double far, const std::string& material,
               bool flipped = false);

/// A result's hits, to three decimals: "glass 5, wood 6..7, hitbox 2.0 9 for 80!" has a sheet and a
/// solid of the level, and then a critical hit on entity 2's part 0.
[[nodiscard]] std::string story(const v1::ShotResult& result);

/// The weapon "gun" has range 100 and damage 100, and shots leave the origin along -Z. "glass"
/// costs 2 a face, "leaves" nothing, "wood" 1 and 2 a unit, and "flesh" 1 a unit.
class Yard {
 public:
  explicit Yard(const std::string& weapon = "", const std::string& setup = "");

  Yard& level(const v1::Mesh& mesh);
  Yard& sheet(double distance, const std::string& material = "stone", bool flipped = false);
  Yard& solid(double near, double far, const std::string& material, bool flipped = false);

  /// Adds an entity with a body of its own to the newest snapshot.
  Yard& entity(uint32_t id, const std::string& body, const std::string& more = "");
  /// Sends an entity of an earlier snapshot again.
  Yard& again(uint32_t id, const std::string& more = "");
  Yard& snapshot(const std::string& text);

  [[nodiscard]] v1::FireRequest request(const std::vector<std::string>& shots) const;
  [[nodiscard]] std::vector<v1::ShotResult> burst(const std::vector<std::string>& shots) const;
  [[nodiscard]] v1::ShotResult fire(const std::string& shot = "") const;
  [[nodiscard]] std::string tell(const std::string& shot = "") const { return story(fire(shot)); }

  /// "1: 2 3, 2:" if entity 1 sees 2 and 3, and 2 sees nobody.
  [[nodiscard]] std::string views(const std::string& query = "") const;

 private:
  v1::FireRequest request_;
  v1::Mesh level_;
};

/// A yard whose gun has this penetration budget.
[[nodiscard]] Yard piercing(double budget = 10, const std::string& setup = "");

[[nodiscard]] std::string views_of(const v1::SightResponse& response);

/// The error that a request or its first invalid shot gets; empty if there is none.
[[nodiscard]] std::string error_for(const v1::FireRequest& request);

}  // namespace salvo::mechanics
