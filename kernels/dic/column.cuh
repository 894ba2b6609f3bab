// SPDX-License-Identifier: LGPL-2.1-or-later
// The inner loop of IC-GN on the GPU: interpolates the warped subset and sums it.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/dic/icgn.h"

namespace cudavision::dic {

/// A thread's piece of a column of a subset. The reference's values and slopes stay in registers
/// from one iteration to the next.
class ColumnPiece {
 public:
  static constexpr int max_rows = 8;

  CUDAVISION_HOST_DEVICE static int count_in(const Square& square) {
    return square.size * divide_up(square.size, max_rows);
  }

  ColumnPiece() = default;

  /// The last piece of a column overlaps the one above it, so that every piece has the same length.
  /// A `number` beyond the last gives a piece that counts for nothing.
  template <class Pixel>
  __device__ ColumnPiece(const Subset<Pixel>& subset, int pivot, const Square& square,
                         unsigned number)
      : x_(square.first() + static_cast<int>(number % square.size)) {
    const int last_row = last_row_in(square);
    const int start = square.first() + static_cast<int>(number / square.size) * max_rows;
    top_ = min(start, square.last() - last_row);
    overlap_ = start - top_;

    const Pixel* const first = subset.at(x_, top_);
    float column[max_rows + 2 * subset_apron];
#pragma unroll
    for (int n = -subset_apron; n < max_rows + subset_apron; ++n) {
      const Pixel* const pixel = first + min(n, last_row + subset_apron) * subset.stride;
      column[subset_apron + n] = static_cast<float>(*pixel - pivot);
      if (n >= 0 && n < max_rows) {
        slopes_x_[n] = slope_between(pixel[1] - pixel[-1], pixel[2] - pixel[-2]);
      }
    }
#pragma unroll
    for (int n = 0; n < max_rows; ++n) {
      const float* const own = &column[subset_apron + n];
      values_[n] = *own;
      slopes_y_[n] = slope_between(own[1] - own[-1], own[2] - own[-2]);
    }
  }

  /// Adds the piece, with the spline of `Taps` taps. The whole warp calls this.
  template <int Taps, class Pixel>
  __device__ void compare(const Pairing<Pixel>& pairing, const Square& square,
                          AffineSums& sums) const {
    constexpr float valid_radius = imgproc::basis_of<Taps>().valid_radius;
    const AffineWarp& warp = pairing.warp;
    const int last_row = last_row_in(square);
    const float half = static_cast<float>(last_row) / 2;
    const Axis u(warp.u(x_, top_), warp.uy, half);
    const Axis v(warp.v(x_, top_), warp.vy, half);
    if (last_row == max_rows - 1 &&
        __all_sync(whole_warp, fmaxf(u.furthest(half), v.furthest(half)) <= valid_radius)) {
      add<Taps, true>(pairing, u, v, last_row, sums);
    } else {
      add<Taps, false>(pairing, u, v, last_row, sums);
    }
  }

 private:
  /// The piece's displacement along one axis, from the middle of a cell of the spline.
  struct Axis {
    float cell;
    float top;  ///< In the first row.
    float slope;

    /// Takes the cell that `row` is in.
    __device__ Axis(float at_top, float per_row, float row)
        : cell(floorf(at_top + per_row * row)), top(at_top - (cell + 0.5F)), slope(per_row) {}

    [[nodiscard]] __device__ float at(float row) const { return top + slope * row; }

    /// Over the rows from 0 to twice `half`.
    [[nodiscard]] __device__ float furthest(float half) const {
      return fabsf(at(half)) + fabsf(slope) * half;
    }
  };

  __device__ static int last_row_in(const Square& square) { return min(square.size, max_rows) - 1; }

  /// If the piece is `Plain`, with all its rows and in one cell, one new row of taps serves each
  /// pixel.
  template <int Taps, bool Plain, class Pixel>
  __device__ void add(const Pairing<Pixel>& pairing, const Axis& u, const Axis& v, int last_row,
                      AffineSums& sums) const {
    constexpr Basis basis = imgproc::basis_of<Taps>();
    const AffineWarp& warp = pairing.warp;
    const int stride = pairing.spline.stride();
    const float* const corner =
        pairing.spline.at(warp.x + x_ + static_cast<int>(u.cell) + 1 - Taps / 2,
                          warp.y + top_ + static_cast<int>(v.cell) + 1 - Taps / 2);
    float taps[max_rows + Taps - 1][Taps];
    float along_x[2] = {};
    float along_y[2] = {};
#pragma unroll
    for (int n = 0; n < max_rows; ++n) {
      // Rows beyond the last repeat its reads, and count for nothing.
      const int row = Plain ? n : min(n, last_row);
      const float right = Plain ? 0 : rintf(u.at(row));
      const float lower = Plain ? 0 : rintf(v.at(row));
      const int first = (row + static_cast<int>(lower)) * stride + static_cast<int>(right);
#pragma unroll
      for (int j = Plain && n > 0 ? Taps - 1 : 0; j < Taps; ++j) {
        const float* line = corner + (first + j * stride);
        asm("" : "+l"(line));  // Or the compiler would work out an address for each tap.
#pragma unroll
        for (int i = 0; i < Taps; ++i) {
          taps[n + j][i] = __ldg(line + i);
        }
      }

      float across[Taps];
      float down[Taps];
      basis.weigh(u.at(row) - right, across);
      basis.weigh(v.at(row) - lower, down);
      float g = -pairing.frame_pivot;
#pragma unroll
      for (int j = 0; j < Taps; ++j) {
        float value = across[0] * taps[n + j][0];
#pragma unroll
        for (int i = 1; i < Taps; ++i) {
          value += across[i] * taps[n + j][i];
        }
        g += down[j] * value;
      }
      g = n >= overlap_ && n == row ? g : 0;

      sums.g() += g;
      sums.gg() += g * g;
      sums.fg() += values_[n] * g;
      along_x[0] += slopes_x_[n] * g;
      along_x[1] += slopes_x_[n] * (g * n);
      along_y[0] += slopes_y_[n] * g;
      along_y[1] += slopes_y_[n] * (g * n);
    }
    const auto top = static_cast<float>(top_);
    sums.add_column(x_, along_x[0], along_x[1] + top * along_x[0], along_y[0],
                    along_y[1] + top * along_y[0]);
  }

  int x_ = 0;
  int top_ = 0;
  int overlap_ = 0;  ///< The rows at its top that do not count.
  float values_[max_rows] = {};
  float slopes_x_[max_rows] = {};
  float slopes_y_[max_rows] = {};
};

}  // namespace cudavision::dic
