#include "tests/mechanics/figure.h"

namespace salvo::mechanics {

Figure random_figure(exact::Chance& chance, Point feet, const Turn& turn) {
  constexpr Point kHips{0, 0.95, 0};
  Figure figure{.placement =
                    fmt::format("pose {{position {} rotation {}}} ", text_of(feet), text_of(turn))};
  const auto add = [&](const Limb& limb, const Turn& lean, const char* more = "") {
    figure.body += (limb.b - limb.a).length() == 0
                       ? ball(limb.a.x, limb.a.y, -limb.a.z, limb.radius, more)
                       : fmt::format("parts {{capsule {{a {} b {} radius: {}}} {}}} ",
                                     text_of(limb.a), text_of(limb.b), limb.radius, more);
    const Point shift = kHips - lean(kHips);
    const Quat q = lean.rounded();
    figure.placement += fmt::format("part_poses: [{}, {}, {}, {}, {}, {}, {}] ", shift.x, shift.y,
                                    shift.z, q.x, q.y, q.z, q.w);
    const auto posed = [&](Point p) { return feet + turn(lean(p) + shift); };
    figure.limbs.push_back({posed(limb.a), posed(limb.b), limb.radius});
  };
  const auto add_jointed = [&](Point root, double length, double radius, double swing,
                               const Turn& lean) {
    for (int bone = 0; bone < 2; ++bone) {
      const Point end = root + chance.turn().times(swing)({0, -length, 0});
      add({root, end, radius}, lean);
      root = end;
    }
  };

  constexpr Point kHead{0, 1.66, 0};
  const Turn lean = chance.turn().times(0.25);
  add({kHead, kHead, 0.12}, lean, "critical: true");
  add({{0, 1, 0}, {0, 1.35, 0}, 0.18}, lean);
  add({{0, 1.1, 0.22}, {0, 1.35, 0.22}, 0.12}, lean, "role: ROLE_COSMETIC");
  for (const double side : {-1, 1}) {
    add_jointed({0.23 * side, 1.43, 0}, 0.3, 0.05, 0.6, lean);
    add_jointed({0.1 * side, 0.92, 0}, 0.42, 0.08, 0.25, {});
  }
  figure.placement += "eye " + text_of(kHips + lean(kHead - kHips));
  return figure;
}

bool is_on_line(const Figure& figure, Point direction) {
  return std::ranges::any_of(figure.limbs, [&](const Limb& limb) {
    // Seen along the line, the limb's axis is a segment and the line is a point.
    const Point a = limb.a.cross(direction);
    const Point axis = limb.b.cross(direction) - a;
    const double along = axis.dot(axis) > 0 ? -a.dot(axis) / axis.dot(axis) : 0;
    return (a + axis * std::clamp(along, 0.0, 1.0)).length() <= limb.radius;
  });
}

}  // namespace salvo::mechanics
