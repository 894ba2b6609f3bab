// SPDX-License-Identifier: LGPL-2.1-or-later
// The exact median of a square window. No method's time depends on the picture, and none needs
// memory between the input and the output.
//
//   network.h     Sizes 3 and 5. Each row of a window is sorted once, and windows that lie above
//                 each other share the merges of their common rows. This is the separable sorting
//                 network of A. Adams, "Fast Median Filters Using Separable Sorting Networks", ACM
//                 Transactions on Graphics 40(4), 2021. It works on planes as they lie.
//   bit_planes.h  Larger sizes. The median is found a bit at a time from the top, by counting the
//                 candidates that have that bit, as in P.-E. Danielsson, "Getting the Median
//                 Faster", Computer Graphics and Image Processing 17(1), 1981. A word holds one bit
//                 of 32 or 64 samples, so one population count does the work for all of them. It
//                 works on one channel at a time.
//   histograms.h  Larger sizes of 8 bits on the CPU. Histograms of columns slide down, and
//                 their sum along the row, as in S. Perreault and P. Hebert, "Median Filtering in
//                 Constant Time", IEEE Transactions on Image Processing 16(9), 2007.
//
// cpu.cpp runs them on the CPU, and a .cu file of the same name each of the first two on the GPU.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::median {

inline constexpr int max_size = 31;

struct Parameters {
  int size = 3;  ///< Odd.
  /// A sample that is within this many stored values of its median stays.
  unsigned threshold = 0;
};

/// The median of each channel but alpha, over `size` x `size` of its own samples, with replicated
/// borders. `input` and `output` have one format and size, and do not overlap.
void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters);

}  // namespace cudavision::median
