// Sight of random figures behind random cover, against dense rays.
#include "tests/mechanics/figure.h"

namespace salvo::mechanics {
namespace {

/// A wall in a plane across the Z axis. It hides all that lies beyond `edge` along `outward`.
struct Cover {
  Point edge, outward;
};

/// A viewer at the origin, a figure down -Z, and a plane for cover between them.
class Standoff {
 public:
  explicit Standoff(exact::Chance& chance) : chance_(chance) {
    const double distance = chance.between(4, 40);
    const Point feet{chance.between(-1, 1), chance.between(-3, 0), -distance};
    const Figure figure = random_figure(chance, feet, {.degrees = chance.between(-180, 180)});
    yard_.entity(1, "").entity(2, figure.body, figure.placement);
    scale_ = chance.between(0.3, 1 - 1.5 / distance);
    for (int column = -30; column <= 30; ++column) {
      for (int row = -15; row <= 60; ++row) {
        const Point through = feet + Point{0.04 * column, 0.04 * row, 0};
        if (is_on_line(figure, through.unit())) silhouette_.push_back(through * scale_);
      }
    }
  }

  /// One wall at any angle, two that make a corner, two with a gap, or four round a window.
  std::vector<Cover> random_cover() {
    const Point at = silhouette_[chance_.below(static_cast<int>(silhouette_.size()))];
    const double degrees = chance_.below(2) == 0 ? 90 * chance_.below(4) : chance_.between(0, 360);
    const int kind = chance_.below(6);
    const std::vector<int> quarters[] = {{0}, {0}, {0}, {0, 1}, {0, 2}, {0, 1, 2, 3}};
    std::vector<Cover> walls;
    for (const int quarter : quarters[kind]) {
      const Point outward = Turn{{0, 0, 1}, degrees + 90 * quarter}({1, 0, 0});
      const double clear = kind < 4 ? chance_.between(-0.05, 0.05) : chance_.between(0.05, 0.3);
      walls.push_back({at + outward * (clear * scale_), outward});
    }
    return walls;
  }

  [[nodiscard]] double share_shown(const std::vector<Cover>& walls) const {
    const auto shown = std::ranges::count_if(silhouette_, [&](Point p) {
      return std::ranges::all_of(
          walls, [&](const Cover& wall) { return (p - wall.edge).dot(wall.outward) < 0; });
    });
    return static_cast<double>(shown) / static_cast<double>(silhouette_.size());
  }

  [[nodiscard]] bool is_seen(const std::vector<Cover>& walls, const std::string& query = "") {
    v1::Mesh mesh;
    for (const auto& [edge, outward] : walls) {
      const Point along = outward.cross({0, 0, 20});
      const Point far = edge + outward * 20;
      add_quad(mesh, {edge - along, edge + along, far + along, far - along}, "stone");
    }
    return yard_.level(mesh).views("viewers: 1 " + query) == "1: 2";
  }

 private:
  exact::Chance& chance_;
  Yard yard_;
  double scale_;                   ///< The plane's distance over the figure's.
  std::vector<Point> silhouette_;  ///< Where rays that hit the figure cross the plane.
};

TEST(Peeks, ThatShowATwentiethOfTheSilhouetteAreNearlyAllReported) {
  exact::Chance chance;
  int peeks = 0;
  int narrow_peeks = 0;
  int missed = 0;
  for (int pose = 0; pose < 60; ++pose) {
    Standoff standoff(chance);
    for (int n = 0; n < 50; ++n) {
      const std::vector<Cover> walls = standoff.random_cover();
      const double share = standoff.share_shown(walls);
      if (share < 0.05) continue;
      ++peeks;
      narrow_peeks += share < 0.15 ? 1 : 0;
      missed += standoff.is_seen(walls) ? 0 : 1;
    }
  }
  EXPECT_GT(narrow_peeks, 300);
  EXPECT_LE(missed, peeks / 200) << "of " << peeks;
}

TEST(Peeks, AreNeverLostByAMargin) {
  exact::Chance chance;
  int seen = 0;
  for (int pose = 0; pose < 20; ++pose) {
    Standoff standoff(chance);
    for (int n = 0; n < 100; ++n) {
      const std::vector<Cover> walls = standoff.random_cover();
      // Only where little shows does any one point matter.
      if (standoff.share_shown(walls) > 0.1 || !standoff.is_seen(walls)) continue;
      ++seen;
      for (const char* field : {"margin", "eye_margin"}) {
        const std::string query = fmt::format("{}: {}", field, std::pow(10, chance.between(-2, 1)));
        ASSERT_TRUE(standoff.is_seen(walls, query)) << pose << ", " << n << ", " << query;
      }
    }
  }
  EXPECT_GT(seen, 100);
}

/// A box with walls of no thickness, turned by `turn`, that clears the figure by `gap` on each
/// side.
v1::Mesh cell_round(const Figure& figure, const Turn& turn, double gap) {
  Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point high = low * -1;
  for (const Limb& limb : figure.limbs) {
    for (const Point end : {turn.times(-1)(limb.a), turn.times(-1)(limb.b)}) {
      for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
        low.*axis = std::min(low.*axis, end.*axis - limb.radius - gap);
        high.*axis = std::max(high.*axis, end.*axis + limb.radius + gap);
      }
    }
  }
  v1::Mesh cell;
  add_brush(cell, low, high, "stone", false, turn);
  return cell;
}

TEST(SealedPlayers, NeitherSeeNorAreSeenAtAnyMarginOrRotation) {
  exact::Chance chance;
  for (int trial = 0; trial < 200; ++trial) {
    const Point place = chance.within(trial % 4 < 2 ? 10 : 1000);
    const Figure inmate = random_figure(chance, place, chance.turn());
    const Point apart = chance.within(1).unit() * chance.between(6, 20);
    const Figure visitor = random_figure(chance, place + apart, chance.turn());
    Yard yard;
    yard.entity(1, visitor.body, visitor.placement).entity(2, inmate.body, inmate.placement);
    ASSERT_EQ(yard.views(), "1: 2, 2: 1");

    const v1::Mesh cell = cell_round(inmate, chance.turn(), 0.002);
    if (trial % 2 == 0) {
      yard.level(cell);
    } else {
      yard.entity(3, mesh_part(cell, "role: ROLE_OBSTACLE"));
    }
    const double margin = std::pow(10, chance.between(-2, 2));
    const double eye_margin = std::pow(10, chance.between(-2, 2));
    for (const std::string& query :
         {std::string(), fmt::format("margin: {} eye_margin: {}", margin, eye_margin)}) {
      ASSERT_EQ(yard.views(query), "1:, 2:") << trial << ", " << query;
    }
  }
}

}  // namespace
}  // namespace salvo::mechanics
