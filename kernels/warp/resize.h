// SPDX-License-Identifier: LGPL-2.1-or-later
// A map that only shrinks and shifts averages down the columns and then along the rows. That gives
// the values of sampling.h for far less work.
#pragma once

#include "kernels/warp/sampling.h"

namespace cudavision::warp {

inline constexpr int longest_resize_step = 64;

/// Whether the pass is such a one, and needs no fill.
bool shrinks_along_axes(const Pass& pass);

enum class Axis { across, down };

/// The columns or rows of the input that one of the output is made of.
struct Run {
  int first;
  int length;
};

[[nodiscard]] CUDAVISION_HOST_DEVICE inline int longest_run(const Pass& pass, Axis axis) {
  return static_cast<int>(pass.matrix[axis == Axis::down ? 4 : 0]) + pass.taps + 1;
}

/// Writes longest_run() weights, `stride` apart. Those after the run are 0.
template <int Taps>
CUDAVISION_HOST_DEVICE Run weigh_run(const Pass& pass, Axis axis, int index, float* weights,
                                     int stride) {
  const bool is_down = axis == Axis::down;
  const int x = is_down ? 0 : index;
  const int y = is_down ? index : 0;
  const Tile tile(pass, x, y);
  const Footprint footprint(pass, tile, x, y);
  const Spread spread(is_down ? footprint.down : footprint.across);
  const auto kernel_at = [&](int point) {
    const Vector2 position = footprint.centre + spread.offset(point);
    return Kernel<Taps, Exact>(is_down ? position.y : position.x, pass.cubic_a,
                               1 / static_cast<float>(spread.count));
  };
  const auto sample_at = [&](int tap) {
    return is_down ? replicate(tile.origin_y + tap, pass.from.height)
                   : replicate(tile.origin_x + tap, pass.from.width);
  };

  for (int n = 0; n < longest_run(pass, axis); ++n) {
    weights[std::ptrdiff_t{n} * stride] = 0;
  }
  Run run{sample_at(kernel_at(0).first()), 0};
  for (int point = 0; point < spread.count; ++point) {
    const auto kernel = kernel_at(point);
    CUDAVISION_UNROLL
    for (int tap = 0; tap < Taps; ++tap) {
      if (const int n = sample_at(kernel.first() + tap) - run.first; kernel.weights[tap] != 0) {
        weights[std::ptrdiff_t{n} * stride] += kernel.weights[tap];
        run.length = n < run.length ? run.length : n + 1;
      }
    }
  }
  return run;
}

void resize(const Cpu& cpu, const Pass& pass);
#ifdef CUDAVISION_HAVE_CUDA
void resize(const Gpu& gpu, const Pass& pass);
#endif

}  // namespace cudavision::warp
