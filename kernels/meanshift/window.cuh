// SPDX-License-Identifier: LGPL-2.1-or-later
// Sums the cells of a window that are like a colour. Nearly all of the filter's time goes here.
#pragma once

#include <type_traits>

#include "kernels/meanshift/cells.cuh"

namespace cudavision::meanshift {

inline constexpr int max_unrolled_radius = 8;
inline constexpr int max_packed_radius = 5;

template <class Cells>
struct Window {
  Cells cells;
  const Cells::Cell* corner;
  int pitch;
  Cells::Cell centre;
};

/// A `Side` of 0 stands for `side`.
template <int Side, class Cells>
__device__ Sums sum_by_rows(const Window<Cells>& window, int side = Side) {
  Sums sums;
  const auto* row = window.corner;
#pragma unroll 1
  for (int y = 0; y < side; ++y, row += window.pitch) {
    unsigned count_and_x = 0;
#pragma unroll(Side > 0 ? Side : 4)
    for (int x = 0; x < side; ++x) {
      if (const auto cell = row[x]; window.cells.are_alike(cell, window.centre)) {
        Cells::add(cell, sums.color);
        count_and_x += (1 << 16) + x;
      }
    }
    sums.count += count_and_x >> 16;
    sums.x += count_and_x & 0xFFFF;
    sums.y += (count_and_x >> 16) * y;
  }
  Cells::finish(sums.color);
  return sums;
}

/// Five sums in two words, so that a selected cell costs two additions.
template <int Side>
__device__ Sums sum_packed(const Window<ByteCells>& window) {
  constexpr int x_shift = 15;
  constexpr int count_shift = 25;
  static_assert(Side * Side * 255 < 1 << x_shift);
  static_assert(Side * Side * (Side / 2) < 1 << (count_shift - x_shift));
  static_assert(Side * Side < 1 << (32 - count_shift));

  unsigned whole_cells = 0;
  unsigned count_x_and_last = 0;
  unsigned running_counts = 0;  // Counts a cell of row y (Side - y) times.
#pragma unroll
  for (int y = 0; y < Side; ++y) {
    const unsigned* row = window.corner + y * window.pitch;
#pragma unroll
    for (int x = 0; x < Side; ++x) {
      if (const unsigned cell = row[x]; window.cells.are_alike(cell, window.centre)) {
        whole_cells += cell;
        count_x_and_last += __funnelshift_r(cell, (1 << count_shift | x << x_shift) >> 8, 24);
      }
    }
    running_counts += count_x_and_last >> count_shift;
  }
  const unsigned count = count_x_and_last >> count_shift;
  const unsigned last = count_x_and_last % (1 << x_shift);
  const unsigned first_two = whole_cells - (last << 24);
  return {.count = count,
          .x = count_x_and_last % (1 << count_shift) >> x_shift,
          .y = Side * count - running_counts,
          .color = {{first_two & 0xFFFF, first_two >> 16, last}}};
}

/// Takes the fastest way for the radius.
template <class Cells, int Radius = max_unrolled_radius>
__device__ Sums sum_window(const Window<Cells>& window, int radius) {
  if constexpr (Radius == 0) {
    return sum_by_rows<0>(window, 2 * radius + 1);
  } else if (radius != Radius) {
    return sum_window<Cells, Radius - 1>(window, radius);
  } else if constexpr (std::is_same_v<Cells, ByteCells> && Radius <= max_packed_radius) {
    return sum_packed<2 * Radius + 1>(window);
  } else {
    return sum_by_rows<2 * Radius + 1>(window);
  }
}

}  // namespace cudavision::meanshift
