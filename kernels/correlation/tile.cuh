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
  using SmallSum = typename Shape::SmallSum;
  static constexpr int run = Shape::run;

  Sum products[run][4] = {};
  SmallSum sums[run][4] = {};
  Sum squares[run][4] = {};
  /// Over the whole block, these add up to the pattern's moments.
  SmallSum pattern_sum = 0;
  Sum pattern_squares = 0;

  __device__ static int column(int i, unsigned thread = threadIdx.x) {
    return thread / 4 * 2 + 1 - i / 2;
  }
  __device__ static int row(int n, int i, unsigned thread = threadIdx.x) {
    return (thread % 4 * 2 + i % 2) * run + n;
  }

  /// The whole block calls this, once. `places` starts at the tile's first place, and its width
  /// lets idle warps rest. Sums mean nothing where the pattern sticks out of the scene. If `mask`
  /// has data, only samples under its ones count, and the pattern is 0 under its zeros.
  __device__ void correlate(Stage<Shape>& stage, const Samples& scene, const Rect& places,
                            const Samples& pattern, const Samples& mask = {}) {
    const bool busy = warp_left() < places.width;
    const int span = pattern.width + strip_width - 1;
    SmallSum top_sums[4] = {};
    Sum top_squares[4] = {};
    Chunk chunk;
    do {
      chunk.strips = min(divide_up(span - chunk.left, strip_width), Shape::strips);
      chunk.rows = min(pattern.height - chunk.top, Shape::chunk_rows);
      if (chunk.top + chunk.left > 0) {
        __syncthreads();
      }
      stage.load_scene(scene, places.x, places.y, chunk);
      stage.template load_pattern<bytes>(pattern, chunk,
                                         [&](const auto& digits) { count_pattern(digits); });
      __syncthreads();
      if (busy && mask.data == nullptr) {
        add_moment_steps(stage, chunk, pattern.width, top_sums, top_squares);
      }
      if (busy) {
        add_products(stage, chunk);
      }
      if (mask.data != nullptr) {
        __syncthreads();
        stage.template load_pattern<1>(mask, chunk, [](const auto& /*digits*/) {});
        __syncthreads();
        if (busy) {
          add_masked_moments(stage, chunk);
        }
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
  static constexpr unsigned ones = 0x01010101;
  static constexpr int pitch = Stage<Shape>::scene_pitch;
  static constexpr int digit_pitch = sizeof(Stage<Shape>::scene[0]) / sizeof(unsigned);

  __device__ static int warp_left() { return threadIdx.x / warp_size * strip_width; }
  __device__ static int lane_group() { return threadIdx.x % warp_size / 4; }
  __device__ static int lane_in_group() { return threadIdx.x % 4; }

  /// The pattern's column that meets this lane's word of the first strip at column(0). At column(2)
  /// it is the next one, so one load serves both.
  __device__ static int band_start() { return 4 * lane_in_group() - 2 * lane_group() - 1; }

  /// What this lane gives load_right() for the warp's first strip: rows `step` apart, each paired
  /// with the row `gap` below it.
  __device__ static const unsigned* scene_rows(const Stage<Shape>& stage, int step, int gap) {
    return &stage.scene[0][threadIdx.x % 8 * step + threadIdx.x / 8 % 2 * gap][warp_left() / 4];
  }

  /// The digits of a lane's samples, and then those of their squares.
  __device__ static void load_with_squares(const unsigned* rows, uint2 (&all)[3 * bytes],
                                           uint2 keep = {~0U, ~0U}) {
#pragma unroll
    for (int d = 0; d < Stage<Shape>::planes; ++d) {
      const uint2 words = load_right(rows + d * digit_pitch);
      all[d] = {words.x & keep.x, words.y & keep.y};
    }
    if constexpr (!Shape::stages_squares) {
      unsigned squared[2][2 * bytes];
      square_digits<bytes>(all[0].x, all[bytes - 1].x, squared[0]);
      square_digits<bytes>(all[0].y, all[bytes - 1].y, squared[1]);
#pragma unroll
      for (int d = 0; d < 2 * bytes; ++d) {
        all[bytes + d] = {squared[0][d], squared[1][d]};
      }
    }
  }

  __device__ void count_pattern(const unsigned (&digits)[bytes]) {
#pragma unroll
    for (int d = 0; d < bytes; ++d) {
      pattern_sum += __dp4a(digits[d], ones, 0U) << 8 * d;
#pragma unroll
      for (int e = 0; e < bytes; ++e) {
        pattern_squares += Sum{__dp4a(digits[d], digits[e], 0U)} << 8 * (d + e);
      }
    }
  }

  /// Correlates one digit of the staged pattern with the bytes that `read` makes of scene_rows(),
  /// and adds the result, times 256 to the power of `order`.
  template <class Read, class Total>
  __device__ static void sweep(const Stage<Shape>& stage, const Chunk& chunk, int digit,
                               const Read& read, int order, Total (&totals)[run][4]) {
    constexpr int pattern_pitch = Stage<Shape>::pattern_pitch;
    const int half = divide_up(chunk.rows, 2);
    // Where it can, the sweep goes on from the totals, which saves registers.
    const bool continues = sizeof(Total) == sizeof(int) && order == 0;
    int partial[run][4];
#pragma unroll
    for (int i = 0; i < 4 * run; ++i) {
      partial[i / 4][i % 4] = continues ? totals[i / 4][i % 4] : 0;
    }
#pragma unroll 1
    for (int strip = 0; strip < chunk.strips; ++strip) {
      const unsigned* rows = scene_rows(stage, run, half) + strip * 4;
      const unsigned* shifted = &stage.pattern[digit][0][Stage<Shape>::pattern_margin +
                                                         strip * strip_width + band_start()];
      uint2 window[run];
#pragma unroll
      for (int n = 0; n < run - 1; ++n) {
        window[n] = read(rows + n * pitch);
      }
      const auto step = [&](int y) {
        window[(y + run - 1) % run] = read(rows + (y + run - 1) * pitch);
        const uint2 above = *reinterpret_cast<const uint2*>(shifted + y * pattern_pitch);
        const uint2 below = *reinterpret_cast<const uint2*>(shifted + (half + y) * pattern_pitch);
        const unsigned left[] = {above.x, above.y, below.x, below.y};
#pragma unroll
        for (int n = 0; n < run; ++n) {
          multiply_add<std::uint8_t>(left, window[(y + n) % run], partial[n]);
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
    const unsigned weight = 1U << 8 * order;
#pragma unroll
    for (int i = 0; i < 4 * run; ++i) {
      Total& total = totals[i / 4][i % 4];
      total =
          (continues ? 0 : total) + Total{static_cast<unsigned>(partial[i / 4][i % 4])} * weight;
    }
  }

  __device__ void add_products(const Stage<Shape>& stage, const Chunk& chunk) {
#pragma unroll 1
    for (int i = 0; i < bytes * bytes; ++i) {
      const auto read = [&](const unsigned* rows) {
        return load_right(rows + i / bytes * digit_pitch);
      };
      sweep(stage, chunk, i % bytes, read, i / bytes + i % bytes, products);
    }
  }

  __device__ void add_masked_moments(const Stage<Shape>& stage, const Chunk& chunk) {
#pragma unroll 1
    for (int digit = 0; digit < bytes; ++digit) {
      const auto read = [&](const unsigned* rows) {
        return load_right(rows + digit * digit_pitch);
      };
      sweep(stage, chunk, 0, read, digit, sums);
    }
#pragma unroll 1
    for (int digit = 0; digit < 2 * bytes; ++digit) {
      const auto read = [&](const unsigned* rows) {
        uint2 all[3 * bytes];
        load_with_squares(rows, all);
        uint2 chosen = all[bytes];
#pragma unroll
        for (int other = 1; other < 2 * bytes; ++other) {
          chosen = other == digit ? all[bytes + other] : chosen;
        }
        return chosen;
      };
      sweep(stage, chunk, 0, read, digit, squares);
    }
  }

  /// Adds the digits that load_with_squares() gives, each summed apart, to the moments.
  __device__ static void add_digits(const int (&partial)[3 * bytes][4], SmallSum (&sum)[4],
                                    Sum (&square)[4]) {
#pragma unroll
    for (int i = 0; i < 4 * 3 * bytes; ++i) {
      if (const int d = i / 4; d < bytes) {
        sum[i % 4] += static_cast<SmallSum>(partial[d][i % 4]) << 8 * d;
      } else {
        square[i % 4] += static_cast<Sum>(partial[d][i % 4]) << 8 * (d - bytes);
      }
    }
  }

  /// Without a mask, a window's moments are those of the one above it, less a row and plus a row.
  /// This adds to `sums[n]` and `squares[n]` the change from the start of a run to the place after
  /// n, and to `top_sums` and `top_squares` the lane's share of the top window's moments.
  __device__ void add_moment_steps(const Stage<Shape>& stage, const Chunk& chunk, int width,
                                   SmallSum (&top_sums)[4], Sum (&top_squares)[4]) {
    unsigned bands[Shape::strips][4];  // Under the pattern: -1 for one row, and 1 for its partner.
#pragma unroll
    for (int i = 0; i < 2 * Shape::strips; ++i) {
      unsigned(&band)[4] = bands[i / 2];
      band[i % 2] = columns_inside(chunk.left + i / 2 * strip_width + band_start() + i % 2, width);
      band[2 + i % 2] = band[i % 2] & ones;
    }

    int top[3 * bytes][4] = {};
#pragma unroll 1
    for (int y = 0; y < chunk.rows; y += 16) {
      const unsigned first = y + lane_group() < chunk.rows ? ~0U : 0;
      const unsigned second = y + 8 + lane_group() < chunk.rows ? ~0U : 0;
#pragma unroll
      for (int strip = 0; strip < Shape::strips; ++strip) {
        const unsigned left[] = {bands[strip][2], bands[strip][3], bands[strip][2],
                                 bands[strip][3]};
        uint2 all[3 * bytes];
        load_with_squares(scene_rows(stage, 1, 8) + y * pitch + 4 * strip, all, {first, second});
#pragma unroll
        for (int d = 0; d < 3 * bytes; ++d) {
          multiply_add<std::int8_t>(left, all[d], top[d]);
        }
      }
    }
    add_digits(top, top_sums, top_squares);

    int change[3 * bytes][4] = {};
#pragma unroll
    for (int n = 0; n < run; ++n) {
#pragma unroll
      for (int strip = 0; strip < Shape::strips; ++strip) {
        uint2 all[3 * bytes];
        load_with_squares(scene_rows(stage, run, chunk.rows) + n * pitch + 4 * strip, all);
#pragma unroll
        for (int d = 0; d < 3 * bytes; ++d) {
          multiply_add<std::int8_t>(bands[strip], all[d], change[d]);
        }
      }
      add_digits(change, sums[n], squares[n]);
    }
  }

  /// Turns the changes down column(i) into totals. The four lanes of a group share that column.
  template <class Total>
  __device__ static void integrate(Total top, Total (&values)[run][4], int i) {
    const Total own = values[run - 1][i] + values[run - 1][i + 1];
    Total through = own;
#pragma unroll
    for (int distance = 1; distance < 4; distance *= 2) {
      top += __shfl_xor_sync(whole_warp, top, distance);
      const Total earlier = __shfl_up_sync(whole_warp, through, distance, 4);
      through += lane_in_group() >= distance ? earlier : 0;
    }
    const Total starts[] = {top + through - own, top + through - values[run - 1][i + 1]};
#pragma unroll
    for (int j = 0; j < 2; ++j) {
#pragma unroll
      for (int n = run - 1; n >= 0; --n) {
        values[n][i + j] = starts[j] + (n > 0 ? values[n - 1][i + j] : 0);
      }
    }
  }
};

}  // namespace cudavision::correlation
