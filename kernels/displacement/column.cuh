// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/displacement/icgn.h"

namespace cudavision::displacement {

/// Adds a piece of a column. Its taps stay in registers, and one new row of them serves the next
/// pixel, unless the warp has carried that into another cell.
template <class Pixel>
__device__ void compare_column(const Pairing<Pixel>& pairing, int x, int top,
                                           int bottom, Comparison& sums) {
  const Warp& warp = pairing.warp;
  const Basis& basis = pairing.spline.basis;
  const float column_u = warp.u(x, 0);
  const float column_v = warp.v(x, 0);
  float taps[spline_taps][spline_taps] = {};
  const float* next_taps = nullptr;
  const auto load_row = [&](float(&row)[spline_taps]) {
    #pragma unroll
    for (int n = 0; n < spline_taps; ++n) {
      row[n] = next_taps[n];
    }
    next_taps += pairing.spline.stride();
  };
  float cell_u = HUGE_VALF;
  float cell_v = HUGE_VALF;
  float along_x[2] = {};
  float along_y[2] = {};
  const Pixel* pixel = pairing.subset.at(x, top);

  for (int y = top; y < bottom;) {
    #pragma unroll
    for (int oldest = 0; oldest < spline_taps; ++oldest) {
      const auto row = static_cast<float>(y);
      const float u = column_u + warp.uy * row;
      const float v = column_v + warp.vy * row;
      if (fmaxf(fabsf(u - cell_u), fabsf(v - cell_v)) > basis.reach) {
        const float whole_u = floorf(u);
        const float whole_v = floorf(v);
        cell_u = whole_u + 0.5F;
        cell_v = whole_v + 0.5F;
        next_taps = pairing.spline.at(warp.x + x + static_cast<int>(whole_u) - 2,
                                      warp.y + y + static_cast<int>(whole_v) - 2);
        #pragma unroll
        for (int n = 0; n < spline_taps - 1; ++n) {
          load_row(taps[(oldest + n) % spline_taps]);
        }
      }
      load_row(taps[(oldest + spline_taps - 1) % spline_taps]);

      float across[spline_taps];
      float down[spline_taps];
      basis.weigh(u - cell_u, across);
      basis.weigh(v - cell_v, down);
      float g = -pairing.frame_pivot;
      #pragma unroll
      for (int j = 0; j < spline_taps; ++j) {
        const float(&line)[spline_taps] = taps[(oldest + j) % spline_taps];
        float value = across[0] * line[0];
        #pragma unroll
        for (int i = 1; i < spline_taps; ++i) {
          value += across[i] * line[i];
        }
        g += down[j] * value;
      }

      const float by_x = Subset<Pixel>::slope(pixel, 1) * g;
      const float by_y = Subset<Pixel>::slope(pixel, pairing.subset.stride) * g;
      sums.g() += g;
      sums.gg() += g * g;
      sums.fg() += static_cast<float>(*pixel - pairing.subset_pivot) * g;
      along_x[0] += by_x;
      along_x[1] += by_x * row;
      along_y[0] += by_y;
      along_y[1] += by_y * row;
      pixel += pairing.subset.stride;
      if (++y == bottom) {
        break;
      }
    }
  }
  sums.add_column(x, along_x[0], along_x[1], along_y[0], along_y[1]);
}

}  // namespace cudavision::displacement
