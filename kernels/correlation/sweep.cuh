// SPDX-License-Identifier: LGPL-2.1-or-later
// A warp's products of a staged pattern and scene, on integer tensor cores.
//
// Correlation along a row is a product with a banded Toeplitz matrix, whose 16 rows are one row of
// the pattern shifted by 0 to 15. Its product with a strip of 8 scene rows adds that pattern row's
// share to 16 x 8 positions. The matrix is never stored: each lane reads its entries from the
// staged row at its own offset, band_start().
//
// The 8 rows are `run` apart, so the words that serve position n of a run with one pattern row
// serve position n - 1 with the next, and each is loaded once. The inner dimension holds two
// strips: one for each half of the pattern's rows.
#pragma once

#include "kernels/correlation/mma.cuh"
#include "kernels/correlation/stage.cuh"

namespace cudavision::correlation {

__device__ inline int warp_left() {
  return static_cast<int>(threadIdx.x / warp_size) * strip_width;
}
__device__ inline int lane_group() { return static_cast<int>(threadIdx.x % warp_size / 4); }
__device__ inline int lane_in_group() { return static_cast<int>(threadIdx.x % 4); }

/// The pattern's column that meets this lane's word of the first strip, for the right one of its
/// two columns of positions. For the left one it is the next, so one load serves both.
__device__ inline int band_start() { return 4 * lane_in_group() - 2 * lane_group() - 1; }

/// What this lane gives load_right() for the warp's first strip: rows `step` apart, each paired
/// with the row `gap` below it.
template <class Shape>
__device__ const unsigned* scene_rows(const Stage<Shape>& stage, int step, int gap) {
  return &stage.scene[0][threadIdx.x % 8 * step + threadIdx.x / 8 % 2 * gap][warp_left() / 4];
}

/// Correlates `Digits` digits of the staged pattern with as many of the scene, which
/// `read(scene_rows(), digit)` loads. Adds the result, times 256 to the power of `order`.
template <int Digits, class Shape, class Read, class Total>
__device__ void sweep(const Stage<Shape>& stage, const Chunk& chunk, const Read& read, int order,
                      Total (&totals)[Shape::run][4]) {
  constexpr int run = Shape::run;
  constexpr int pitch = Stage<Shape>::scene_pitch;
  constexpr int pattern_pitch = Stage<Shape>::pattern_pitch;
  constexpr int orders = 2 * Digits - 1;
  const int half = divide_up(chunk.rows, 2);
  // Where it can, the sweep goes on from the totals, which saves registers.
  const bool continues = sizeof(Total) == sizeof(int) && order == 0;
  int partial[orders][run][4] = {};
#pragma unroll
  for (int i = 0; i < 4 * run; ++i) {
    partial[0][i / 4][i % 4] = continues ? totals[i / 4][i % 4] : 0;
  }
#pragma unroll 1
  for (int strip = 0; strip < chunk.strips; ++strip) {
    const unsigned* rows = scene_rows(stage, run, half) + strip * 4;
    const unsigned* shifted =
        &stage.pattern[0][0][Stage<Shape>::pattern_margin + strip * strip_width + band_start()];
    uint2 window[run][Digits];
    const auto load_row = [&](int y) {
#pragma unroll
      for (int digit = 0; digit < Digits; ++digit) {
        window[y % run][digit] = read(rows + y * pitch, digit);
      }
    };
#pragma unroll
    for (int y = 0; y < run - 1; ++y) {
      load_row(y);
    }
    const auto step = [&](int y) {
      load_row(y + run - 1);
#pragma unroll
      for (int digit = 0; digit < Digits; ++digit) {
        const unsigned* const words = shifted + (digit * Shape::chunk_rows + y) * pattern_pitch;
        const uint2 above = *reinterpret_cast<const uint2*>(words);
        const uint2 below = *reinterpret_cast<const uint2*>(words + half * pattern_pitch);
        const unsigned left[] = {above.x, above.y, below.x, below.y};
#pragma unroll
        for (int i = 0; i < Digits * run; ++i) {
          const int n = i % run;
          multiply_add<std::uint8_t>(left, window[(y + n) % run][i / run],
                                     partial[digit + i / run][n]);
        }
      }
    };
    int remaining = half;
#pragma unroll 1
    for (; remaining >= run; remaining -= run) {
#pragma unroll
      for (int y = 0; y < run; ++y) {
        step(y);
      }
      rows += run * pitch;
      shifted += run * pattern_pitch;
    }
#pragma unroll
    for (int y = 0; y < run - 1; ++y) {
      if (y >= remaining) {
        break;
      }
      step(y);
    }
  }
#pragma unroll
  for (int i = 0; i < 4 * run; ++i) {
    Total total = continues ? 0 : totals[i / 4][i % 4];
#pragma unroll
    for (int k = 0; k < orders; ++k) {
      const unsigned weight = 1U << 8 * (order + k);
      total += Total{static_cast<unsigned>(partial[k][i / 4][i % 4])} * weight;
    }
    totals[i / 4][i % 4] = total;
  }
}

}  // namespace cudavision::correlation
