// SPDX-License-Identifier: LGPL-2.1-or-later
// The exact sums of a tile of places, on integer tensor cores.
//
// One row of the pattern, shifted by 0 to 15, makes the 16 rows of a matrix. Its product with a
// strip of 8 scene rows adds that row's share to 16 x 8 places. The 8 rows are `run` apart, so the
// words that serve place n of a run with one pattern row serve place n - 1 with the next, and each
// is loaded once. The inner dimension holds two strips: one for each half of the pattern's rows.
#pragma once

#include "kernels/correlation/mma.cuh"
#include "kernels/correlation/stage.cuh"

namespace cudavision::correlation {

/// A lane's share of a tile. Index [n][i] is the place at column(i), row(n, i).
template <class Shape>
class Tile {
 public:
  using Sum = typename Shape::Sum;
  static constexpr int run = Shape::run;

  Sum products[run][4] = {};
  Sum sums[run][4] = {};
  Sum squares[run][4] = {};

  __device__ static int column(int i) { return warp_left() + lane_group() + i / 2 * 8; }
  __device__ static int row(int n, int i) { return (2 * lane_in_group() + i % 2) * run + n; }

  /// The whole block calls this, once. `places` starts at the tile's first place, and its width
  /// lets idle warps rest. Sums mean nothing where the pattern sticks out of the scene. If `mask`
  /// has data, only samples under its ones count, and the pattern is 0 under its zeros.
  __device__ void correlate(Stage<Shape>& stage, const Samples& scene, const Rect& places,
                            const Samples& pattern, const Samples& mask = {}) {
    const bool busy = warp_left() < places.width;
    const int span = pattern.width + strip_width - 1;
    Sum top_sums[4] = {};
    Sum top_squares[4] = {};
    Chunk chunk;
    do {
      chunk.strips = min(divide_up(span - chunk.left, strip_width), Shape::strips);
      chunk.rows = min(pattern.height - chunk.top, Shape::chunk_rows);
      if (chunk.top + chunk.left > 0) {
        __syncthreads();
      }
      stage.load_scene(scene, places.x, places.y, chunk);
      stage.template load_pattern<bytes>(pattern, chunk);
      __syncthreads();
      if (busy) {
        add_products(stage, chunk);
      }
      if (mask.data != nullptr) {
        __syncthreads();
        stage.template load_pattern<1>(mask, chunk);
        __syncthreads();
        if (busy) {
          add_masked_moments(stage, chunk);
        }
      } else if (busy) {
        add_moment_steps(stage, chunk, pattern.width, top_sums, top_squares);
      }
      if (chunk.left += Shape::strips * strip_width; chunk.left >= span) {
        chunk = {.top = chunk.top + Shape::chunk_rows};
      }
    } while (!Shape::one_chunk && chunk.top < pattern.height);
    if (mask.data == nullptr) {
#pragma unroll
      for (int i = 0; i < 4; i += 2) {
        integrate(top_sums[i] + top_sums[i + 1], sums, i);
        integrate(top_squares[i] + top_squares[i + 1], squares, i);
      }
    }
  }

 private:
  static constexpr int bytes = Shape::bytes;
  static constexpr int pitch = Stage<Shape>::scene_pitch;
  static constexpr int digit_pitch = sizeof(Stage<Shape>::scene[0]) / sizeof(unsigned);

  __device__ static int warp_left() { return threadIdx.x / warp_size * strip_width; }
  __device__ static int lane_group() { return threadIdx.x % warp_size / 4; }
  __device__ static int lane_in_group() { return threadIdx.x % 4; }

  /// This lane's word in the warp's first strip.
  __device__ static const unsigned* scene_word(const Stage<Shape>& stage, int y) {
    return &stage.scene[0][y][warp_left() / 4 + lane_in_group()];
  }

  __device__ static void square_digits_at(const unsigned* word, unsigned (&digits)[bytes],
                                          unsigned (&squared)[2 * bytes]) {
#pragma unroll
    for (int digit = 0; digit < bytes; ++digit) {
      digits[digit] = word[digit * digit_pitch];
    }
    square_digits<bytes>(digits, squared);
  }

  /// Correlates one digit of the staged pattern with the bytes that `read` makes of a scene word,
  /// and adds the result, times 256 to the power of `order`.
  template <class Read>
  __device__ static void sweep(const Stage<Shape>& stage, const Chunk& chunk, int digit,
                               const Read& read, int order, Sum (&totals)[run][4]) {
    constexpr int pattern_pitch = Stage<Shape>::pattern_pitch;
    const int half = divide_up(chunk.rows, 2);
    // Where it can, the sweep goes on from the totals, which saves registers.
    const bool continues = sizeof(Sum) == sizeof(int) && order == 0;
    int partial[run][4];
#pragma unroll
    for (int i = 0; i < 4 * run; ++i) {
      partial[i / 4][i % 4] = continues ? totals[i / 4][i % 4] : 0;
    }
#pragma unroll 1
    for (int strip = 0; strip < chunk.strips; ++strip) {
      const unsigned* upper = scene_word(stage, lane_group() * run) + strip * 4;
      const unsigned* shifted =
          &stage.pattern[digit][0][Stage<Shape>::pattern_margin + strip * strip_width +
                                   4 * lane_in_group() - lane_group()];
      const auto pair = [&](int y) {
        return uint2{read(upper + y * pitch), read(upper + (half + y) * pitch)};
      };
      uint2 window[run];
#pragma unroll
      for (int n = 0; n < run - 1; ++n) {
        window[n] = pair(n);
      }
      const auto step = [&](int y) {
        window[(y + run - 1) % run] = pair(y + run - 1);
        const unsigned* const above = shifted + y * pattern_pitch;
        const unsigned* const below = above + half * pattern_pitch;
        const unsigned rows[] = {above[0], above[-8], below[0], below[-8]};
#pragma unroll
        for (int n = 0; n < run; ++n) {
          multiply_add<std::uint8_t>(rows, window[(y + n) % run], partial[n]);
        }
      };
      int remaining = half;
#pragma unroll 1
      for (; remaining >= run; remaining -= run) {
#pragma unroll
        for (int y = 0; y < run; ++y) {
          step(y);
        }
        upper += run * pitch;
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
    const unsigned weight = 1U << 8 * order;
#pragma unroll
    for (int i = 0; i < 4 * run; ++i) {
      Sum& total = totals[i / 4][i % 4];
      total = (continues ? 0 : total) + Sum{static_cast<unsigned>(partial[i / 4][i % 4])} * weight;
    }
  }

  __device__ void add_products(const Stage<Shape>& stage, const Chunk& chunk) {
#pragma unroll 1
    for (int i = 0; i < bytes * bytes; ++i) {
      const auto read = [&](const unsigned* word) { return word[i / bytes * digit_pitch]; };
      sweep(stage, chunk, i % bytes, read, i / bytes + i % bytes, products);
    }
  }

  __device__ void add_masked_moments(const Stage<Shape>& stage, const Chunk& chunk) {
#pragma unroll 1
    for (int digit = 0; digit < bytes; ++digit) {
      const auto read = [&](const unsigned* word) { return word[digit * digit_pitch]; };
      sweep(stage, chunk, 0, read, digit, sums);
    }
#pragma unroll 1
    for (int digit = 0; digit < 2 * bytes; ++digit) {
      const auto read = [&](const unsigned* word) {
        unsigned digits[bytes];
        unsigned squared[2 * bytes];
        square_digits_at(word, digits, squared);
        unsigned chosen = squared[0];
#pragma unroll
        for (int other = 1; other < 2 * bytes; ++other) {
          chosen = other == digit ? squared[other] : chosen;
        }
        return chosen;
      };
      sweep(stage, chunk, 0, read, digit, squares);
    }
  }

  /// Without a mask, a window's moments are those of the one above it, less a row and plus a row.
  /// This adds those steps to `sums` and `squares`, and the lane's share of the top window's
  /// moments to `top_sums` and `top_squares`.
  __device__ void add_moment_steps(const Stage<Shape>& stage, const Chunk& chunk, int width,
                                   Sum (&top_sums)[4], Sum (&top_squares)[4]) {
    constexpr unsigned ones = 0x01010101;
    uint2 bands[Shape::strips];  // -1 under the pattern.
#pragma unroll
    for (int strip = 0; strip < Shape::strips; ++strip) {
      const int x = chunk.left + strip * strip_width + 4 * lane_in_group() - lane_group();
      bands[strip] = {columns_inside(x, width), columns_inside(x - 8, width)};
    }
    // Adds row `second`, and row `first` times the bytes of `sign`. Ones are for the top window,
    // which ends with the chunk's rows.
    const auto add_rows = [&](int first, unsigned sign, int second, Sum(&sum)[4], Sum(&square)[4]) {
      int partial[3 * bytes][4] = {};
#pragma unroll
      for (int strip = 0; strip < Shape::strips; ++strip) {
        if (strip >= chunk.strips) {
          break;
        }
        const uint2 band = bands[strip];
        const unsigned left[] = {band.x & sign, band.y & sign, band.x & ones, band.y & ones};
        unsigned digits[2][bytes] = {};
        unsigned squared[2][2 * bytes] = {};
        if (sign != ones || first < chunk.rows) {
          square_digits_at(scene_word(stage, first) + 4 * strip, digits[0], squared[0]);
        }
        if (sign != ones || second < chunk.rows) {
          square_digits_at(scene_word(stage, second) + 4 * strip, digits[1], squared[1]);
        }
#pragma unroll
        for (int d = 0; d < 3 * bytes; ++d) {
          multiply_add<std::int8_t>(left,
                                    d < bytes ? uint2{digits[0][d], digits[1][d]}
                                              : uint2{squared[0][d - bytes], squared[1][d - bytes]},
                                    partial[d]);
        }
      }
#pragma unroll
      for (int i = 0; i < 4 * 3 * bytes; ++i) {
        const int d = i / 4;
        (d < bytes ? sum : square)[i % 4] += static_cast<Sum>(partial[d][i % 4])
                                             << 8 * (d < bytes ? d : d - bytes);
      }
    };
#pragma unroll 1
    for (int y = 0; y < chunk.rows; y += 16) {
      add_rows(y + lane_group(), ones, y + 8 + lane_group(), top_sums, top_squares);
    }
#pragma unroll
    for (int n = 0; n < run; ++n) {
      const int y = lane_group() * run + n;
      add_rows(y, ~0U, y + chunk.rows, sums[n], squares[n]);
    }
  }

  /// Turns the steps down column(i) into totals. The four lanes of a group share that column.
  __device__ static void integrate(Sum top, Sum (&values)[run][4], int i) {
    Sum own = 0;
#pragma unroll
    for (int n = 0; n < run; ++n) {
      own += values[n][i] + values[n][i + 1];
    }
    Sum through = own;
#pragma unroll
    for (int distance = 1; distance < 4; distance *= 2) {
      top += __shfl_xor_sync(whole_warp, top, distance);
      const Sum earlier = __shfl_up_sync(whole_warp, through, distance, 4);
      through += lane_in_group() >= distance ? earlier : 0;
    }
    Sum total = top + through - own;
#pragma unroll
    for (int n = 0; n < 2 * run; ++n) {
      Sum& value = values[n % run][i + n / run];
      const Sum step = value;
      value = total;
      total += step;
    }
  }
};

}  // namespace cudavision::correlation
