// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/displacement/icgn.h"

namespace cudavision::displacement {

/// Adds a piece of a column, with the spline of `Taps` taps. They stay in registers, and one new
/// row of them serves the next pixel, unless the warp has carried that into another cell. That row,
/// and the next row of the subset, are loaded a pixel early to hide the wait.
template <int Taps, class Pixel>
__device__ void compare_column(const Pairing<Pixel>& pairing, int x, int top, int bottom,
                               Comparison& sums) {
  constexpr Basis basis = Taps == cubic_basis.taps ? cubic_basis : quintic_basis;
  constexpr int first_weight = (spline_taps - Taps) / 2;
  const Warp& warp = pairing.warp;
  const float column_u = warp.u(x, 0);
  const float column_v = warp.v(x, 0);

  float taps[Taps][Taps] = {};
  const float* next_taps = nullptr;
  const auto load_row = [&](float(&row)[Taps]) {
#pragma unroll
    for (int n = 0; n < Taps; ++n) {
      row[n] = __ldg(next_taps + n);
    }
    next_taps += pairing.spline.stride();
  };
  float cell_u = HUGE_VALF;
  float cell_v = HUGE_VALF;

  const int stride = pairing.subset.stride;
  const Pixel* pixel = pairing.subset.at(x, top);
  int above[] = {pixel[-stride], pixel[-2 * stride]};
  int own = *pixel;
  int below[] = {pixel[stride], pixel[2 * stride]};

  float along_x[2] = {};
  float along_y[2] = {};
  for (int y = top; y < bottom;) {
#pragma unroll
    for (int oldest = 0; oldest < Taps; ++oldest) {
      const bool has_next = y + 1 < bottom;
      const int next_below = has_next ? pixel[3 * stride] : 0;
      const float slope_x = slope_between(pixel[1] - pixel[-1], pixel[2] - pixel[-2]);
      const float slope_y = slope_between(below[0] - above[0], below[1] - above[1]);

      const auto row = static_cast<float>(y);
      const float u = column_u + warp.uy * row;
      const float v = column_v + warp.vy * row;
      if (fmaxf(fabsf(u - cell_u), fabsf(v - cell_v)) > basis.reach) {
        const float whole_u = floorf(u);
        const float whole_v = floorf(v);
        cell_u = whole_u + 0.5F;
        cell_v = whole_v + 0.5F;
        next_taps = pairing.spline.at(warp.x + x + static_cast<int>(whole_u) + 1 - Taps / 2,
                                      warp.y + y + static_cast<int>(whole_v) + 1 - Taps / 2);
#pragma unroll
        for (int n = 0; n < Taps; ++n) {
          load_row(taps[(oldest + n) % Taps]);
        }
      }

      float across[spline_taps];
      float down[spline_taps];
      basis.weigh(u - cell_u, across);
      basis.weigh(v - cell_v, down);
      float g = -pairing.frame_pivot;
#pragma unroll
      for (int j = 0; j < Taps; ++j) {
        float(&line)[Taps] = taps[(oldest + j) % Taps];
        float value = across[first_weight] * line[0];
#pragma unroll
        for (int i = 1; i < Taps; ++i) {
          value += across[first_weight + i] * line[i];
        }
        g += down[first_weight + j] * value;
        if (j == 0 && has_next) {
          load_row(line);
        }
      }

      sums.g() += g;
      sums.gg() += g * g;
      sums.fg() += static_cast<float>(own - pairing.subset_pivot) * g;
      along_x[0] += slope_x * g;
      along_x[1] += slope_x * (g * row);
      along_y[0] += slope_y * g;
      along_y[1] += slope_y * (g * row);

      above[1] = above[0];
      above[0] = own;
      own = below[0];
      below[0] = below[1];
      below[1] = next_below;
      pixel += stride;
      if (++y == bottom) {
        break;
      }
    }
  }
  sums.add_column(x, along_x[0], along_x[1], along_y[0], along_y[1]);
}

}  // namespace cudavision::displacement
