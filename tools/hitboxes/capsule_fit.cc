#include "tools/hitboxes/capsule_fit.h"

#include <algorithm>
#include <limits>
#include <vector>

namespace salvo {
namespace {

/// A shot through the skin that misses is worse than one beside it that hits.
constexpr double kInsideFraction = 0.75;
/// A limb's skin is an open tube, which alone would not stop the capsule from bulging out of it.
constexpr double kCostPerOvershoot = 0.01;
constexpr int kStepHalvings = 9;
constexpr int kMostPassesPerStep = 24;

using Segment = std::array<Point, 2>;

class CapsuleSearch {
 public:
  explicit CapsuleSearch(std::span<const Point> samples)
      : samples_(samples), low_(samples[0]), high_(samples[0]), distances_(samples.size()) {
    for (const Point& sample : samples) {
      mean_ = add_scaled(mean_, sample, 1 / static_cast<double>(samples.size()));
      for (size_t axis = 0; axis < 3; ++axis) {
        low_[axis] = std::min(low_[axis], sample[axis]);
        high_[axis] = std::max(high_[axis], sample[axis]);
      }
    }
  }

  /// A torso may suit an upright capsule or a lying one, so each axis is tried as a start.
  FittedCapsule best() {
    Trial winner{.cost = std::numeric_limits<double>::infinity()};
    for (const Point& axis : {principal_axis(), Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
      const Trial trial = refine(try_segment(segment_along(axis)));
      if (trial.cost < winner.cost) winner = trial;
    }
    return {winner.ends[0], winner.ends[1], winner.radius};
  }

 private:
  struct Trial {
    Segment ends;
    double radius;
    double cost;
  };

  /// By power iteration on the covariance.
  [[nodiscard]] Point principal_axis() const {
    Point axis = normalized(difference(high_, low_));
    for (int iteration = 0; iteration < 32; ++iteration) {
      Point next{};
      for (const Point& sample : samples_) {
        const Point offset = difference(sample, mean_);
        next = add_scaled(next, offset, dot_product(offset, axis));
      }
      axis = normalized(next);
    }
    return axis;
  }

  /// From one standard deviation before the mean to one after it.
  [[nodiscard]] Segment segment_along(const Point& axis) const {
    double sum = 0;
    for (const Point& sample : samples_)
      sum += std::pow(dot_product(difference(sample, mean_), axis), 2);
    const double deviation = std::sqrt(sum / static_cast<double>(samples_.size()));
    return {add_scaled(mean_, axis, -deviation), add_scaled(mean_, axis, deviation)};
  }

  /// The cost is the quantile loss, for which the best radius is a quantile of the distances.
  Trial try_segment(Segment ends) {
    // Otherwise a flat patch of skin would get a huge capsule that only touches it.
    for (Point& end : ends) {
      for (size_t axis = 0; axis < 3; ++axis)
        end[axis] = std::clamp(end[axis], low_[axis], high_[axis]);
    }
    const Point along = difference(ends[1], ends[0]);
    const double length_squared = dot_product(along, along);
    for (size_t n = 0; n < samples_.size(); ++n) {
      const Point offset = difference(samples_[n], ends[0]);
      const double t = length_squared > 0 ? dot_product(offset, along) / length_squared : 0;
      distances_[n] = norm(add_scaled(offset, along, -std::clamp(t, 0.0, 1.0)));
    }
    const auto count = static_cast<double>(distances_.size());
    const auto quantile = distances_.begin() + static_cast<int64_t>(kInsideFraction * count);
    std::nth_element(distances_.begin(), quantile, distances_.end());
    double loss = 0;
    for (const double distance : distances_) {
      const double outside = distance - *quantile;
      loss += outside * (outside > 0 ? kInsideFraction : kInsideFraction - 1);
    }
    double overshoot = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto [least, most] = std::minmax(ends[0][axis], ends[1][axis]);
      overshoot += std::max(low_[axis] - (least - *quantile), 0.0) +
                   std::max(most + *quantile - high_[axis], 0.0);
    }
    return {ends, *quantile, loss / count + kCostPerOvershoot * overshoot};
  }

  /// Compass search: moves either end, or both, along each axis while that lowers the cost.
  Trial refine(Trial trial) {
    constexpr std::array<double, 2> kMoves[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}};
    double step = norm(difference(high_, low_)) / 8;
    for (int halving = 0; halving < kStepHalvings; ++halving, step /= 2) {
      for (int pass = 0; pass < kMostPassesPerStep; ++pass) {
        const double cost_before = trial.cost;
        const Point along = normalized(difference(trial.ends[1], trial.ends[0]));
        for (const Point& axis : {along, Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
          for (const auto& [first, second] : kMoves) {
            const Trial moved = try_segment({add_scaled(trial.ends[0], axis, first * step),
                                             add_scaled(trial.ends[1], axis, second * step)});
            if (moved.cost < trial.cost) trial = moved;
          }
        }
        if (trial.cost == cost_before) break;
      }
    }
    return trial;
  }

  std::span<const Point> samples_;
  Point low_;
  Point high_;
  Point mean_{};
  std::vector<double> distances_;
};

}  // namespace

FittedCapsule fit_capsule(std::span<const Point> samples) { return CapsuleSearch(samples).best(); }

}  // namespace salvo
