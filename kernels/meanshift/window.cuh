// SPDX-License-Identifier: LGPL-2.1-or-later
// Sums the cells of a window that are like a colour. Nearly all of the filter's time goes here.
#pragma once

#include <type_traits>

#include "kernels/meanshift/cells.cuh"
#include "kernels/meanshift/patch.cuh"

namespace cudavision::meanshift {

inline constexpr int max_unrolled_radius = 8;

/// Whether sum_packed() serves. It needs the usual patch, which then fits on any GPU.
template <class Cells>
__host__ __device__ constexpr bool is_packed(int radius) {
  return std::is_same_v<Cells, ByteCells> && radius <= 5;
}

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
  // One word sums a row's count and columns, and in a short row the last part too.
  constexpr bool is_short = Side > 0 && Side < 16;
  constexpr int x_shift = is_short ? 20 : 0;
  constexpr int count_shift = is_short ? 27 : 16;

  Sums sums;
  unsigned& last_sum = sums.color.parts[Cells::last_part];
  unsigned running_counts = 0;  // Counts a cell of row y (side - y) times.
  const auto* row = window.corner;
#pragma unroll 1
  for (int y = 0; y < side; ++y, row += window.pitch) {
    unsigned word = 0;
#pragma unroll(Side > 0 ? Side : 4)
    for (int x = 0; x < side; ++x) {
      if (const auto cell = row[x]; window.cells.are_alike(cell, window.centre)) {
        asm volatile("");  // Keeps the additions predicated. Selecting their results costs more.
        Cells::add(cell, sums.color);
        word += (1 << count_shift) + (x << x_shift);
        (is_short ? word : last_sum) += Cells::unpack(cell).parts[Cells::last_part];
      }
    }
    // Each field takes the higher ones with it, which are subtracted at the end.
    last_sum += is_short ? word : 0;
    sums.x += word >> x_shift;
    sums.count += word >> count_shift;
    running_counts += sums.count;
  }
  last_sum -= is_short ? sums.x << x_shift : 0;
  sums.x -= sums.count << (count_shift - x_shift);
  sums.y = side * sums.count - running_counts;
  Cells::finish(sums.color);
  return sums;
}

/// Five sums in two words, so that a selected cell costs two additions. With the pitch known,
/// its address costs nothing.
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
    const unsigned* row = window.corner + y * Patch::usual(Side / 2).pitch;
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
  } else if constexpr (is_packed<Cells>(Radius)) {
    return sum_packed<2 * Radius + 1>(window);
  } else {
    return sum_by_rows<2 * Radius + 1>(window);
  }
}

}  // namespace cudavision::meanshift
