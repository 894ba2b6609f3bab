// SPDX-License-Identifier: LGPL-2.1-or-later
// The exact sums of a tile of positions: products with the pattern, and the moments of each window.
#pragma once

#include "kernels/correlation/sweep.cuh"

namespace cudavision::correlation {

/// Of two bytes on tensor cores, for core/bands.cuh.
inline constexpr double work_per_product = 0.5;

/// A lane's share of a tile. Index [n][i] is the position at column(i), row(n, i).
template <class Shape>
class Tile {
 public:
  using Sum = Shape::Sum;
  using SmallSum = Shape::SmallSum;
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

  /// The whole block calls this, once. `positions` starts at the tile's first position, and its
  /// width lets idle warps rest. Sums mean nothing beyond it, or where the pattern sticks out of
  /// the scene. If `mask` has data, only samples under its ones count, and the pattern is 0 under
  /// its zeros.
  __device__ void correlate(Stage<Shape>& stage, const Samples& scene, const Rect& positions,
                            const Samples& pattern, const Samples& mask = {}) {
    const int columns = positions.width - warp_left();
    const bool busy = columns > 0;
    const int span = pattern.width + strip_width - 1;
    Chunk chunk;
    do {
      chunk.strips = min(divide_up(span - chunk.left, strip_width), Shape::strips);
      chunk.rows = min(pattern.height - chunk.top, Shape::chunk_rows);
      if (chunk.top + chunk.left > 0) {
        __syncthreads();
      }
      stage.load_scene(scene, positions.x, positions.y, chunk);
      stage.template load_pattern<bytes>(pattern, chunk,
                                         [&](const auto& digits) { count_pattern(digits); });
      __syncthreads();
      // Whichever needs more registers goes first, while the other's results take none.
      if (busy && bytes == 2) {
        add_products(stage, chunk, pattern.width, columns);
      }
      if (busy && mask.data == nullptr) {
        add_moment_steps(stage, chunk, pattern.width);
        if constexpr (Shape::one_chunk) {
          integrate_moments();
        }
      }
      if (busy && bytes == 1) {
        add_products(stage, chunk, pattern.width, columns);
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
    if (!Shape::one_chunk && mask.data == nullptr) {
      integrate_moments();
    }
  }

 private:
  static constexpr int bytes = Shape::bytes;
  static constexpr unsigned ones = 0x01010101;
  static constexpr int pitch = Stage<Shape>::scene_pitch;
  static constexpr int digit_pitch = sizeof(Stage<Shape>::scene[0]) / sizeof(unsigned);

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

  /// `columns` of positions are wanted, from the warp's first. Few of them may need fewer strips.
  __device__ void add_products(const Stage<Shape>& stage, Chunk chunk, int width, int columns) {
    chunk.strips = min(chunk.strips, divide_up(width + columns - 1 - chunk.left, strip_width));
    const auto read = [](const unsigned* rows, int digit) {
      return load_right(rows + digit * digit_pitch);
    };
    sweep<bytes>(stage, chunk, read, 0, products);
  }

  __device__ void add_masked_moments(const Stage<Shape>& stage, const Chunk& chunk) {
#pragma unroll 1
    for (int digit = 0; digit < bytes; ++digit) {
      const auto read = [&](const unsigned* rows, int /*only*/) {
        return load_right(rows + digit * digit_pitch);
      };
      sweep<1>(stage, chunk, read, digit, sums);
    }
#pragma unroll 1
    for (int digit = 0; digit < 2 * bytes; ++digit) {
      const auto read = [&](const unsigned* rows, int /*only*/) {
        uint2 all[3 * bytes];
        load_with_squares(rows, all);
        uint2 chosen = all[bytes];
#pragma unroll
        for (int other = 1; other < 2 * bytes; ++other) {
          chosen = other == digit ? all[bytes + other] : chosen;
        }
        return chosen;
      };
      sweep<1>(stage, chunk, read, digit, squares);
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
  /// This adds to `sums[n]` and `squares[n]` the change from the start of a run to the position
  /// after n, and to `top_sums_` and `top_squares_` the lane's share of the top window's moments.
  __device__ void add_moment_steps(const Stage<Shape>& stage, const Chunk& chunk, int width) {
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
    add_digits(top, top_sums_, top_squares_);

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

  __device__ void integrate_moments() {
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
      integrate(top_sums_[i] + top_sums_[i + 1], sums, i);
      integrate(top_squares_[i] + top_squares_[i + 1], squares, i);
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

  SmallSum top_sums_[4] = {};
  Sum top_squares_[4] = {};
};

}  // namespace cudavision::correlation
