// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/label/measures.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/label/label.h"

namespace cudavision::label {
namespace {

/// Of two quantities a and b over `count` pixels. The sums are first moved to the whole parts of
/// the means, exactly, so that a small region far from the origin loses no digits.
double covariance(std::uint64_t count, std::uint64_t sum_a, std::uint64_t sum_b,
                  std::uint64_t sum_ab) {
  const std::uint64_t rest_a = sum_a % count;
  const std::uint64_t rest_b = sum_b % count;
  const auto moved =
      static_cast<std::int64_t>(sum_ab - sum_a / count * sum_b - sum_b / count * rest_a);
  const auto n = static_cast<double>(count);
  return (n * static_cast<double>(moved) - static_cast<double>(rest_a * rest_b)) / (n * n);
}

}  // namespace

Shape shape_of(const Region& region, const ShapeSums& sums, const Hull& hull) {
  using std::numbers::pi;
  const double perimeter =
      pi / 4 * (sums.straight_entries + sums.diagonal_entries / std::numbers::sqrt2);
  const double xx = covariance(region.area, region.sum_x, region.sum_x, sums.sum_xx);
  const double xy = covariance(region.area, region.sum_x, region.sum_y, sums.sum_xy);
  const double yy = covariance(region.area, region.sum_y, region.sum_y, sums.sum_yy);
  const double spread = std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);
  const double angle = std::atan2(2 * xy, xx - yy) / pi * 90;
  const double edge = std::sqrt(hull.edge_squared);
  return {.perimeter = perimeter,
          .circularity = 4 * pi * region.area / (perimeter * perimeter),
          .major = std::sqrt(8 * (xx + yy + spread)),
          .minor = std::sqrt(8 * std::max(xx + yy - spread, 0.0)),
          .angle = angle > -90 ? angle : 90,
          .length = hull.long_side / edge,
          .breadth = hull.short_side / edge,
          .feret = std::sqrt(hull.diameter_squared),
          .solidity = 2.0 * region.area / hull.twice_area,
          .holes = static_cast<int>(1 - sums.euler)};
}

Intensity intensity_of(const Region& region, const IntensitySums& sums) {
  const double variance = covariance(region.area, sums.sum, sums.sum, sums.sum_of_squares);
  return {static_cast<double>(sums.sum) / region.area, ~sums.not_min, sums.max,
          std::sqrt(std::max(variance, 0.0))};
}

}  // namespace cudavision::label
