// SPDX-License-Identifier: LGPL-2.1-or-later
// The separable Gaussian filter, and the unsharp mask that is made from it. Every tap of the window
// is evaluated: there is no recursive filter or other approximation.
//
// gaussian.cpp makes a pass (pass.h) of the planes to filter, which stay interleaved as they are.
// cpu.cpp sums taps in float32. On the GPU, filtering a row or a column is a product with a banded
// Toeplitz matrix, which the tensor cores take in chunks of 16 samples:
//
//   matrices.cuh   the bands, in the order in which lanes hold them
//   products.cuh   the products along rows and down columns, in two precisions
//   writers.cuh    from their sums to samples
//   kernels.cuh    one launch that does both, or for wide windows two with their rows in between
//   cuda.cu        the choice among those, and their tiles
//
// The result is within one level of float64. Rounding takes half of that, and the rest is bounded:
// - Bytes, less 128, are multiplied in half precision. The weights move the blur by at most 1/16 of
//   a level along each axis, and rounding the filtered rows by 1/32. That allows a sharpen of 2.5.
// - Deeper samples, and stronger sharpening, split each factor into two such numbers. The upper
//   parts are whole multiples of a unit, so their products add up exactly. The blur is then within
//   0.05 of a 16-bit level, which sets max_sharpen.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::gaussian {

inline constexpr double max_sigma = 64;
inline constexpr double max_sharpen = 10;

struct Parameters {
  double sigma = 1;  ///< In pixels. 0 changes nothing.
  /// 0 gives the blurred picture, and any other input + sharpen (input - blurred), on intensity.
  double sharpen = 0;
};

struct Workspace {
  Scratch intensities;  ///< Of RGB that is sharpened.
  Scratch detail;       ///< What that adds to each pixel.
  Scratch filtered_rows;
  Scratch matrices;
  std::vector<double> matrices_key;  ///< All that they were made from.
};

/// Filters each channel but alpha, with replicated borders. `input` and `output` have one format
/// and size, and do not overlap.
void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters, Workspace& workspace);

}  // namespace cudavision::gaussian
