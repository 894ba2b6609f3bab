// SPDX-License-Identifier: LGPL-2.1-or-later
// A point's Measurement, with strain from the displacements of a grid by pointwise least squares.
#pragma once

#include <cmath>
#include <numbers>

#include "kernels/core/border.h"
#include "kernels/dic/job.h"

namespace cudavision::dic {

inline constexpr float degrees_per_radian = 180 / std::numbers::pi_v<float>;

/// Walks the usual windows' lines of sight once, and not in every frame.
struct LookRound {
  Job job;

  static double work(const Job& job) {
    return 20.0 * Sight::side * Sight::side * (1 + Sight::radius * job.grid.step);
  }

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const Vector2 origin = step_between({}, job.points[index].origin);
    Sight sight;
    for (int n = 0; n < Sight::side * Sight::side; ++n) {
      const int right = (n % Sight::side - Sight::radius) * job.grid.step;
      const int down = (n / Sight::side - Sight::radius) * job.grid.step;
      sight.bits |= job.region.is_clear(origin.x, origin.y, right, down) ? 1ULL << n : 0;
    }
    job.sights[index] = sight;
  }
};

/// The derivatives of u and of v. NaN if they are not known.
struct DisplacementGradient {
  float by_x[2] = {NAN, NAN};
  float by_y[2] = {NAN, NAN};
};

/// From planes fitted to the displacements of the found points that a point can see in its window
/// of the grid. They must span an area.
CUDAVISION_HOST_DEVICE inline DisplacementGradient fit_planes(const Job& job, int index) {
  const Grid& grid = job.grid;
  const Point& own = job.matches[index].pose.shift;
  const int column = index % grid.columns;
  const int row = index / grid.columns;
  const int radius = job.method.strain_window / 2;
  const Vector2 origin{static_cast<float>(grid.x + column * grid.step),
                       static_cast<float>(grid.y + row * grid.step)};
  const bool sees_all =
      job.region.data == nullptr || job.region.at(origin.x, origin.y) > radius * grid.step;
  const Sight sight = sees_all ? Sight{} : job.sights[index];
  const auto sees = [&](int i, int j) {
    return radius <= Sight::radius
               ? sight.sees(i, j)
               : job.region.is_clear(origin.x, origin.y, i * grid.step, j * grid.step);
  };
  const int left = replicate(column - radius, grid.columns) - column;
  const int right = replicate(column + radius, grid.columns) - column;
  const int bottom = replicate(row + radius, grid.rows) - row;

  int count = 0;
  int x = 0;
  int y = 0;
  int xx = 0;
  int xy = 0;
  int yy = 0;
  // For u and v: the sums of the value, and of its products with x and y.
  float sums[2][3] = {};
  for (int j = replicate(row - radius, grid.rows) - row; j <= bottom; ++j) {
    for (int i = left; i <= right; ++i) {
      const int other = index + j * grid.columns + i;
      if (!job.is_found[other] || !(sees_all || sees(i, j))) {
        continue;
      }
      ++count;
      x += i;
      y += j;
      xx += i * i;
      xy += i * j;
      yy += j * j;
      const Vector2 step = step_between(own, job.matches[other].pose.shift);
      const float moved[] = {step.x, step.y};
      for (int n = 0; n < 2; ++n) {
        sums[n][0] += moved[n];
        sums[n][1] += moved[n] * static_cast<float>(i);
        sums[n][2] += moved[n] * static_cast<float>(j);
      }
    }
  }

  // In whole numbers, so that points on one line give exactly 0.
  const std::int64_t spread_x = std::int64_t{count} * xx - std::int64_t{x} * x;
  const std::int64_t spread_y = std::int64_t{count} * yy - std::int64_t{y} * y;
  const std::int64_t slant = std::int64_t{count} * xy - std::int64_t{x} * y;
  const std::int64_t determinant = spread_x * spread_y - slant * slant;
  if (determinant == 0) {
    return {};
  }
  const float scale = 1 / (static_cast<float>(determinant) * static_cast<float>(grid.step));
  DisplacementGradient gradient;
  for (int n = 0; n < 2; ++n) {
    const float with_x = count * sums[n][1] - x * sums[n][0];
    const float with_y = count * sums[n][2] - y * sums[n][0];
    gradient.by_x[n] = (spread_y * with_x - slant * with_y) * scale;
    gradient.by_y[n] = (spread_x * with_y - slant * with_x) * scale;
  }
  return gradient;
}

/// Every measure is a function of the stretch U, so none sees a rotation: (U² - I) / 2, U - I or
/// ln U.
CUDAVISION_HOST_DEVICE inline void set_strain(const DisplacementGradient& gradient, Strain strain,
                                              Measurement& into) {
  const auto& [by_x, by_y] = gradient;
  into.exx = by_x[0] + (by_x[0] * by_x[0] + by_x[1] * by_x[1]) / 2;
  into.eyy = by_y[1] + (by_y[0] * by_y[0] + by_y[1] * by_y[1]) / 2;
  into.exy = (by_y[0] + by_x[1] + by_x[0] * by_y[0] + by_x[1] * by_y[1]) / 2;
  if (strain == Strain::green) {
    return;
  }
  const auto from_green = [&](float green) {
    const float hencky = log1pf(2 * green) / 2;
    return strain == Strain::hencky ? hencky : expm1f(hencky);
  };
  const float mean = (into.exx + into.eyy) / 2;
  const float half_difference = (into.exx - into.eyy) / 2;
  const float radius = hypotf(half_difference, into.exy);
  const float major = from_green(mean + radius);
  const float minor = from_green(mean - radius);
  const float ratio = radius == 0 ? 0 : (major - minor) / (2 * radius);
  into.exx = (major + minor) / 2 + ratio * half_difference;
  into.eyy = (major + minor) / 2 - ratio * half_difference;
  into.exy *= ratio;
}

/// That of the polar decomposition.
CUDAVISION_HOST_DEVICE inline float rotation_of(const Matrix2& gradient) {
  return atan2f(gradient.yx - gradient.xy, gradient.xx + gradient.yy) * degrees_per_radian;
}

CUDAVISION_HOST_DEVICE inline Measurement measurement_of(const Job& job, int index) {
  const Match& match = job.matches[index];
  Measurement measurement;
  measurement.score = match.score;
  measurement.seen_in = job.points[index].seen_in;
  if (!job.is_found[index]) {
    return measurement;
  }
  measurement.u = match.pose.shift.x;
  measurement.v = match.pose.shift.y;
  measurement.sigma = sqrtf(match.variance);
  if (job.grid.step > 0) {
    const DisplacementGradient gradient = fit_planes(job, index);
    set_strain(gradient, job.method.strain, measurement);
    const auto& [by_x, by_y] = gradient;
    measurement.rotation = rotation_of({1 + by_x[0], by_y[0], by_x[1], 1 + by_y[1]});
  } else if (job.method.refinement == Refinement::icgn) {
    measurement.rotation = rotation_of(match.pose.gradient);
  }
  return measurement;
}

}  // namespace cudavision::dic
