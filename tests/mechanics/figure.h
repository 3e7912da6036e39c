// A person of capsules in a random pose, with their geometry in double precision.
#pragma once

#include "tests/mechanics/yard.h"

namespace salvo::mechanics {

struct Limb {
  Point a, b;
  double radius;
};

struct Figure {
  std::string body;  ///< For Yard::entity, with `placement`. Its eye is in its head.
  std::string placement;
  std::vector<Limb> limbs;  ///< As posed, in the world.
};

/// About 1.8 high, with a cosmetic pack. It leans, swings its arms and legs, and is then turned
/// about its feet.
[[nodiscard]] Figure random_figure(exact::Chance& chance, Point feet, const Turn& turn);

/// Whether the line from the origin along a unit direction meets the figure.
[[nodiscard]] bool is_on_line(const Figure& figure, Point direction);

}  // namespace salvo::mechanics
