// Penetration of random brushes on a grid, against the union of their intervals along each ray.
#include "tests/mechanics/yard.h"

namespace salvo::mechanics {
namespace {

constexpr double kBrushBudget = 200;
constexpr int kBrushScenes = 60;
constexpr int kRaysInScene = 24;

struct Stuff {
  const char* name;
  double surface_cost, depth_cost;
};

constexpr Stuff kStuffs[] = {{"wood", 1, 2}, {"flesh", 0, 1}};

struct Brush {
  Point low, high;
  const Stuff* stuff;
};

struct Line {
  Point origin, direction;
};

/// Where a line enters and leaves something.
using Chord = std::pair<double, double>;

Chord chord_of(const Brush& brush, const Line& line) {
  Chord chord(0, HUGE_VAL);
  const Point direction = line.direction.unit();
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    const double a = (brush.low.*axis - line.origin.*axis) / direction.*axis;
    const double b = (brush.high.*axis - line.origin.*axis) / direction.*axis;
    chord = {std::max(chord.first, std::min(a, b)), std::min(chord.second, std::max(a, b))};
  }
  return chord;
}

/// Each material is paid for over the union of its own brushes.
double cost_of_union(const std::vector<Brush>& brushes, const Line& line) {
  double cost = 0;
  for (const Stuff& stuff : kStuffs) {
    std::vector<Chord> chords;
    for (const Brush& brush : brushes) {
      if (brush.stuff == &stuff) chords.push_back(chord_of(brush, line));
    }
    std::ranges::sort(chords);
    double reached = 0;
    for (const auto& [entry, exit] : chords) {
      if (exit <= std::max(entry, reached)) continue;
      if (entry > reached + 1e-4) cost += stuff.surface_cost;
      cost += stuff.depth_cost * (exit - std::max(entry, reached));
      reached = exit;
    }
  }
  return cost;
}

class Brushes : public testing::Test {
 protected:
  double whole(int low, int high) { return low + chance_.below(high - low + 1); }

  /// Lies within 3 of the Z axis, and between two whole distances down it.
  Brush random_brush(int near, int far, const Stuff& stuff) {
    const double front = whole(near, far - 1);
    const Point low{whole(-3, 0), whole(-3, 0), -whole(static_cast<int>(front) + 1, far)};
    return {low,
            {whole(static_cast<int>(low.x) + 1, 3), whole(static_cast<int>(low.y) + 1, 3), -front},
            &stuff};
  }

  /// Starts a scene of brushes that touch and overlap. A quarter of them are there twice.
  void heap_up(int stuffs, bool flipped) {
    clear();
    for (int n = 0; n < 8; ++n) {
      const Brush brush = random_brush(2, 9, kStuffs[1 - chance_.below(stuffs)]);
      add(brush, flipped);
      if (chance_.below(4) == 0) add(brush, flipped);
    }
  }

  void clear() {
    brushes_.clear();
    mesh_.Clear();
  }

  void add(const Brush& brush, bool flipped) {
    brushes_.push_back(brush);
    add_brush(mesh_, brush.low, brush.high, brush.stuff->name, flipped);
  }

  std::vector<Line> random_lines() {
    std::vector<Line> lines;
    for (int n = 0; n < kRaysInScene; ++n) {
      const Point origin{chance_.between(-3, 3), chance_.between(-3, 3), 0};
      lines.push_back({origin, chance_.within(2) + Point{0, 0, -8} - origin});
    }
    return lines;
  }

  /// Fires at the brushes as a level and as a mesh part. Each ray must pay what it would if it
  /// were moved by one of the `shifts`.
  void expect_union(const std::vector<Line>& lines, const std::vector<Point>& shifts = {{}}) {
    std::vector<std::string> shots;
    shots.reserve(lines.size());
    for (const Line& line : lines)
      shots.push_back("origin " + text_of(line.origin) + "aim " + text_of(line.direction));
    const Yard empty = piercing(kBrushBudget);
    for (const Yard& yard : {Yard(empty).level(mesh_),
                             Yard(empty).entity(2, mesh_part(mesh_, "role: ROLE_OBSTACLE"))}) {
      for (const v1::ShotResult& result : yard.burst(shots)) {
        const Line& line = lines[result.id() - 1];
        const double paid = kBrushBudget - result.ray_penetration_left().at(0);
        const auto explains = [&](Point shift) {
          return std::abs(cost_of_union(brushes_, {line.origin + shift, line.direction}) - paid) <
                 2e-3;
        };
        ++rays_;
        paying_rays_ += paid > 0 ? 1 : 0;
        if (result.ray_stopped(0) || !std::ranges::any_of(shifts, explains)) {
          add_miss(shots[result.id() - 1] + "gives " + story(result));
        }
      }
    }
  }

  void TearDown() override {
    EXPECT_EQ(misses_, 0) << "of " << rays_ << ". The first: " << first_miss_;
    EXPECT_GT(paying_rays_, rays_ / 2);
  }

  exact::Chance chance_;

 private:
  void add_miss(const std::string& text) {
    if (misses_++ > 0) return;
    first_miss_ = text;
    for (const Brush& brush : brushes_)
      first_miss_ += "\n" + text_of(brush.low) + text_of(brush.high) + brush.stuff->name;
  }

  std::vector<Brush> brushes_;
  v1::Mesh mesh_;
  int rays_ = 0;
  int paying_rays_ = 0;
  int misses_ = 0;
  std::string first_miss_;
};

/// A ray through an edge may be taken to pass on any side of it.
std::vector<Point> hair_shifts() {
  std::vector<Point> shifts;
  shifts.reserve(shifts.size() + 16);
  for (int n = 0; n < 16; ++n) {
    shifts.push_back(Turn{{0, 0, 1}, 22.5 * n + 11}({1e-6, 0, 0}));
  }
  return shifts;
}

TEST_F(Brushes, ThatAreFlushDoubledOrMixedCostTheirUnionWithEitherWinding) {
  for (int scene = 0; scene < kBrushScenes; ++scene) {
    heap_up(1 + scene % 2, scene % 3 == 0);
    expect_union(random_lines());
  }
}

TEST_F(Brushes, ThatAreDoubledInsideOutCostTheirUnion) {
  // Double-sided faces do not say which way is in, so these brushes stand apart from the others.
  for (int scene = 0; scene < kBrushScenes; ++scene) {
    clear();
    for (int near = 2; near < 14; near += 4) {
      const Brush brush = random_brush(near, near + 3, kStuffs[chance_.below(2)]);
      add(brush, false);
      if (chance_.below(3) > 0) {
        add(brush, true);
      } else {
        add(random_brush(near, near + 3, kStuffs[chance_.below(2)]), false);
      }
    }
    expect_union(random_lines());
  }
}

TEST_F(Brushes, CostTheirUnionAlongTheLinesOfTheGrid) {
  // Whole coordinates run along sides and edges, and halves cross the faces' diagonals.
  for (int scene = 0; scene < kBrushScenes; ++scene) {
    heap_up(1 + scene % 2, scene % 3 == 0);
    std::vector<Line> lines(kRaysInScene);
    for (Line& line : lines) line = {{whole(-4, 4) / 2, whole(-4, 4) / 2, 0}, {0, 0, -1}};
    expect_union(lines, hair_shifts());
  }
}

TEST_F(Brushes, CostTheirUnionAcrossTheEdgesOfTheGrid) {
  for (int scene = 0; scene < kBrushScenes; ++scene) {
    heap_up(1, scene % 3 == 0);
    std::vector<Line> lines(kRaysInScene);
    for (Line& line : lines) {
      const Point direction{whole(-2, 2) / 2, whole(-2, 2) / 2, -1};
      line = {Point{whole(-1, 1), whole(-2, 2) / 2, -5} - direction * 5, direction};
    }
    expect_union(lines, hair_shifts());
  }
}

}  // namespace
}  // namespace salvo::mechanics
