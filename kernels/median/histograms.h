// SPDX-License-Identifier: LGPL-2.1-or-later
// The median of bytes from histograms of columns, on the CPU. They are cumulative, so that every
// step is the same for all 256 levels, and the median is the number of levels that lie below it.
#pragma once

#include <array>
#include <vector>

#include "kernels/median/methods.h"

namespace cudavision::median {

/// Filters the part of a channel that lies in `tile`.
inline void filter_by_histograms(const Route& route, const Parameters& parameters,
                                 const Rect& tile) {
  constexpr int levels = 256;
  const Channel& input = route.input;
  const int size = parameters.size;
  const int radius = size / 2;
  const auto half = static_cast<std::int16_t>(size * size / 2);

  // From `levels - value` on, this is the histogram of that one value.
  std::array<std::uint8_t, 2 * levels> step{};
  std::fill_n(step.begin() + levels, levels, 1);
  std::vector<std::array<std::uint8_t, levels>> columns(tile.width + size - 1);
  // The window that is centred on row y gains a row and, if it is whole, loses one.
  const auto move_down = [&](int y, bool is_whole) {
    const int entering = replicate(y + radius, input.height);
    const int leaving = replicate(y - radius - 1, input.height);
    for (int i = 0; i < std::ssize(columns); ++i) {
      const int x = replicate(tile.x - radius + i, input.width);
      const std::uint8_t* const added = &step[levels - *input.at(x, entering)];
      const std::uint8_t* const removed = &step[is_whole ? levels - *input.at(x, leaving) : 0];
      std::uint8_t* const column = columns[i].data();
      CUDAVISION_INDEPENDENT_ITERATIONS
      for (int level = 0; level < levels; ++level) {
        column[level] += added[level] - removed[level];
      }
    }
  };

  for (int y = tile.y - size + 1; y < tile.y; ++y) {
    move_down(y, false);
  }
  const std::array<std::uint8_t, levels> none{};
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    move_down(y, y > tile.y);
    std::array<std::int16_t, levels> window{};
    for (int i = 0; i < std::ssize(columns); ++i) {
      const std::uint8_t* const added = columns[i].data();
      const std::uint8_t* const removed = (i >= size ? columns[i - size] : none).data();
      std::uint16_t median = 0;
      for (int level = 0; level < levels; ++level) {
        window[level] += static_cast<std::int8_t>(added[level] - removed[level]);
        median += window[level] <= half ? 1 : 0;
      }
      if (const int x = tile.x + i - size + 1; x >= tile.x) {
        *route.output.at(x, y) =
            unless_near<unsigned>(median, *input.at(x, y), parameters.threshold);
      }
    }
  }
}

}  // namespace cudavision::median
