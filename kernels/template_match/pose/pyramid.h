// SPDX-License-Identifier: LGPL-2.1-or-later
// The frame, shrunk by taking the means of squares of 1, 2, 3, 4, 6, 8, 12, ... pixels.
#pragma once

#include "kernels/template_match/planes.h"

namespace cudavision::template_match {

inline constexpr int level_count = 18;

constexpr int factor_of(int level) { return level == 0 ? 1 : (3 - level % 2) << (level - 1) / 2; }

/// The level that this one is made from, and that a fit goes on to.
constexpr int finer_level(int level) { return level > 2 ? level - 2 : 0; }

constexpr Size size_on(int level, Size full) {
  return {divide_up(full.width, factor_of(level)), divide_up(full.height, factor_of(level))};
}

struct Pyramid {
  Planes levels[level_count];
};

/// A step for each run of pixels down a column. The last row and column are repeated.
struct Shrink {
  static constexpr int run = 4;

  Planes from;
  Planes to;
  int factor;  ///< 2 or 3.

  [[nodiscard]] int count() const { return to.width() * divide_up(to.height(), run); }

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = index % to.width();
    const int top = index / to.width() * run;
    for (int c = 0; c < to.count; ++c) {
      if (from.channels[0].bytes == 1) {
        factor == 2 ? shrink<std::uint8_t, 2>(c, x, top) : shrink<std::uint8_t, 3>(c, x, top);
      } else {
        factor == 2 ? shrink<std::uint16_t, 2>(c, x, top) : shrink<std::uint16_t, 3>(c, x, top);
      }
    }
  }

 private:
  template <class Sample, int Factor>
  CUDAVISION_HOST_DEVICE void shrink(int channel, int x, int top) const {
    const Samples& plane = from.channels[channel];
    unsigned sums[run] = {};
    CUDAVISION_UNROLL
    for (int j = 0; j < run * Factor; ++j) {
      const auto* const row =
          reinterpret_cast<const Sample*>(plane.row(min_of(top * Factor + j, plane.height - 1)));
      CUDAVISION_UNROLL
      for (int i = 0; i < Factor; ++i) {
        sums[j / Factor] += row[min_of(x * Factor + i, plane.width - 1)];
      }
    }
    CUDAVISION_UNROLL
    for (int j = 0; j < run; ++j) {
      if (top + j < to.height()) {
        to.store(channel, x, top + j, (sums[j] + Factor * Factor / 2) / (Factor * Factor));
      }
    }
  }
};

}  // namespace cudavision::template_match
