// SPDX-License-Identifier: LGPL-2.1-or-later
// Strain from the displacements of a grid, by pointwise least squares.
#pragma once

#include <cmath>

#include "kernels/dic/dic.h"

namespace cudavision::dic {

/// The measurement of a point with its Green-Lagrange strain, from planes fitted to the
/// displacements of the found points in a window of the grid. It has none unless those span an
/// area.
CUDAVISION_HOST_DEVICE inline Measurement with_strain(const Measurement* measurements, int index,
                                                      const Grid& grid, int window) {
  Measurement own = measurements[index];
  if (grid.step == 0 || !own.found()) {
    return own;
  }
  const int column = index % grid.columns;
  const int row = index / grid.columns;
  const int radius = window / 2;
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
      const Measurement& other = measurements[index + j * grid.columns + i];
      if (!other.found()) {
        continue;
      }
      ++count;
      x += i;
      y += j;
      xx += i * i;
      xy += i * j;
      yy += j * j;
      const float moved[] = {static_cast<float>(other.u - own.u),
                             static_cast<float>(other.v - own.v)};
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
    return own;
  }
  const float scale = 1 / (static_cast<float>(determinant) * static_cast<float>(grid.step));
  float by_x[2];
  float by_y[2];
  for (int n = 0; n < 2; ++n) {
    const float with_x = count * sums[n][1] - x * sums[n][0];
    const float with_y = count * sums[n][2] - y * sums[n][0];
    by_x[n] = (spread_y * with_x - slant * with_y) * scale;
    by_y[n] = (spread_x * with_y - slant * with_x) * scale;
  }
  own.exx = by_x[0] + (by_x[0] * by_x[0] + by_x[1] * by_x[1]) / 2;
  own.eyy = by_y[1] + (by_y[0] * by_y[0] + by_y[1] * by_y[1]) / 2;
  own.exy = (by_y[0] + by_x[1] + by_x[0] * by_y[0] + by_x[1] * by_y[1]) / 2;
  return own;
}

}  // namespace cudavision::dic
