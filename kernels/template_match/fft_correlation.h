// SPDX-License-Identifier: LGPL-2.1-or-later
// Exact cross-correlation on the CPU by FFT, for large templates.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/imgproc/samples.h"

namespace cudavision::template_match {

/// Pieces that cover a rectangle at the origin, in raster order.
inline std::vector<Rect> cut(int width, int height, int piece_width, int piece_height) {
  std::vector<Rect> pieces;
  for (int y = 0; y < height; y += piece_height) {
    for (int x = 0; x < width; x += piece_width) {
      pieces.push_back(
          {x, y, std::min(piece_width, width - x), std::min(piece_height, height - y)});
    }
  }
  return pieces;
}

/// The same numbers as correlation::window_products(), by Fourier transforms where that is faster.
std::vector<std::uint64_t> fastest_products(const imgproc::Samples& scene,
                                            const imgproc::Samples& pattern);

}  // namespace cudavision::template_match
