// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads a StagedRegion on the GPU by quads.
#pragma once

#include "kernels/core/quads.cuh"
#include "kernels/imgproc/region.h"

namespace cudavision::imgproc {

/// The four bytes of a mask from pixel `index` on, which need not be aligned. Those past the mask's
/// end mean nothing.
__device__ inline unsigned load_mask_quad(const std::uint8_t* inside, unsigned index) {
  const auto* const words = reinterpret_cast<const unsigned*>(inside);
  return __funnelshift_r(__ldg(words + index / 4), __ldg(words + (index + 3) / 4), index % 4 * 8);
}

/// For the quads from (x, top) down, which may lie anywhere: byte i is 0xFF if pixel x + i is
/// inside, or else 0.
template <int Rows>
__device__ void find_inside(const RegionView& region, int x, int top, unsigned (&inside)[Rows]) {
  const Rect& roi = region.roi;
  const auto left_of = [x](int column) {
    return __funnelshift_lc(~0U, 0, 8 * clamp_to(column - x, 0, quad_size));
  };
  const unsigned columns = left_of(roi.x + roi.width) & ~left_of(roi.x);
  const int last_row = roi.y + roi.height - 1;
#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    inside[row] = top + row >= roi.y && top + row <= last_row ? columns : 0;
  }
  if (region.inside != nullptr && columns != 0 && top <= last_row && top + Rows > roi.y) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const unsigned bytes =
          load_mask_quad(region.inside, min(top + row, last_row) * region.width + x);
      inside[row] = (inside[row] & bytes) * 0xFF;
    }
  }
}

}  // namespace cudavision::imgproc
