// SPDX-License-Identifier: LGPL-2.1-or-later
// The bilateral filter with Gaussian weights, from C. Tomasi and R. Manduchi, "Bilateral Filtering
// for Gray and Color Images", ICCV 1998. A sample becomes the mean of its window, weighted by a
// spatial Gaussian of the distance and a range Gaussian of the difference in value. Every tap of
// the window is evaluated: there is no bilateral grid or other approximation.
//
// bilateral.cpp groups the channels that share a window into passes (pass.h). A pass reads the
// input and writes the output, with no buffer in between. It is cpu.cpp, or one launch of the
// kernel that cuda.cu chooses:
//
//   sweep.cuh   Radii up to 8. A weight is the same from both its pixels, so it is computed once
//               and added to both. The sums of unfinished rows stay in registers.
//   tiled.cuh   Larger radii, whose sums would not fit. Each pixel computes all its own weights.
//
// Both take the range weight from weights.cuh: from a table in shared memory for 8 bits, and from
// an exponential for deeper samples or where the table does not fit.
//
// The result is within one level of float64. Rounding takes half of that, and the rest is bounded:
// - The centre weighs 1, so the denominator is never small.
// - The sweep's tabulated weights are multiples of 2^-23. Radius 8 has 288 neighbours, each off by
//   one such unit at worst, which moves an 8-bit mean by under 0.01. Their sum fits in 32 bits.
// - Computed weights multiply differences from the centre, not values, and tiled.cuh and cpu.cpp
//   sum each row of the window apart. So float32 serves 16 bits at radius 32.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::bilateral {

inline constexpr int max_radius = 32;

/// Range sigmas are in stored values. A sigma of 0 leaves its channels unchanged.
struct Parameters {
  double sigma_space = 0;
  double sigma_color = 0;
  double sigma_chroma = 0;
  int radius = 0;  ///< 0 derives it from sigma_space.
};

/// The exact bilateral filter of each channel but alpha, over a square window with replicated
/// borders. `input` and `output` have one format and size, and do not overlap.
void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters);

}  // namespace cudavision::bilateral
