// SPDX-License-Identifier: LGPL-2.1-or-later
// What the CPU and CUDA paths are asked to do.
#pragma once

#include <cstdlib>
#include <limits>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::bilateral {

/// A neighbour's weight is 2^-((scale_x dx)^2 + (scale_y dy)^2 + (scale_value dI)^2).
/// No format subsamples y more than x, so radius_y >= radius_x.
struct Window {
  int radius_x = 0;
  int radius_y = 0;
  double scale_x = 0;
  double scale_y = 0;
  double scale_value = 0;

  /// The base-2 logarithm of the spatial part of the weight. A kernel may be built for a larger
  /// window, so outside this one the weight is 0.
  [[nodiscard]] double exponent(int dx, int dy) const {
    if (std::abs(dx) > radius_x || std::abs(dy) > radius_y) {
      return -std::numeric_limits<double>::infinity();
    }
    return -(scale_x * dx) * (scale_x * dx) - (scale_y * dy) * (scale_y * dy);
  }
};

/// Channels of one size and sample format that are filtered with one window.
struct Pass {
  static constexpr int max_channels = 3;

  Window window;
  int channel_count = 0;
  Channel inputs[max_channels];
  Channel outputs[max_channels];
};

void run(const Cpu& cpu, const Pass& pass);

#ifdef CUDAVISION_HAVE_CUDA
/// For core/bands.cuh.
inline constexpr double work_per_weight = 8;

void run(const Gpu& gpu, const Pass& pass);
#endif

}  // namespace cudavision::bilateral
