// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/displacement/icgn.h"

namespace cudavision::displacement {

/// A thread's piece of a column of a subset. The reference's values and slopes stay in registers
/// from one iteration to the next.
class ColumnPiece {
 public:
  static constexpr int most_rows = 8;

  CUDAVISION_HOST_DEVICE static int count_in(const Square& square) {
    return square.size * divide_up(square.size, most_rows);
  }

  /// A `number` beyond the last gives a piece of no rows.
  template <class Pixel>
  __device__ ColumnPiece(const Subset<Pixel>& subset, int pivot, const Square& square,
                         unsigned number) {
    const int skipped = static_cast<int>(number / square.size) * most_rows;
    rows_ = min(max(square.size - skipped, 0), most_rows);
    x_ = square.first() + static_cast<int>(number % square.size);
    top_ = min(square.first() + skipped, square.last());

    const Pixel* const first = subset.at(x_, top_);
    float column[most_rows + 2 * subset_apron];
#pragma unroll
    for (int n = -subset_apron; n < most_rows + subset_apron; ++n) {
      const Pixel* const pixel = first + min(n, last_row() + subset_apron) * subset.stride;
      column[subset_apron + n] = static_cast<float>(__ldg(pixel) - pivot);
      if (n >= 0 && n < most_rows) {
        slopes_x_[n] =
            slope_between(__ldg(pixel + 1) - __ldg(pixel - 1), __ldg(pixel + 2) - __ldg(pixel - 2));
      }
    }
#pragma unroll
    for (int n = 0; n < most_rows; ++n) {
      const float* const own = &column[subset_apron + n];
      values_[n] = *own;
      slopes_y_[n] = slope_between(own[1] - own[-1], own[2] - own[-2]);
    }
  }

  /// Adds the piece, with the spline of `Taps` taps. The whole warp calls this.
  template <int Taps, class Pixel>
  __device__ void compare(const Pairing<Pixel>& pairing, Comparison& sums) const {
    constexpr float reach = basis_of<Taps>().reach;
    const Warp& warp = pairing.warp;
    const float half = static_cast<float>(last_row()) / 2;
    const Axis u(warp.u(x_, top_), warp.uy, half);
    const Axis v(warp.v(x_, top_), warp.vy, half);
    if (__all_sync(whole_warp, fmaxf(u.furthest(half), v.furthest(half)) <= reach)) {
      add<Taps, true>(pairing, u, v, sums);
    } else {
      add<Taps, false>(pairing, u, v, sums);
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

  template <int Taps>
  __device__ static constexpr Basis basis_of() {
    return Taps == cubic_basis.taps ? cubic_basis : quintic_basis;
  }

  [[nodiscard]] __device__ int last_row() const { return max(rows_ - 1, 0); }

  /// While the piece stays `InOneCell`, one new row of taps serves each pixel.
  template <int Taps, bool InOneCell, class Pixel>
  __device__ void add(const Pairing<Pixel>& pairing, const Axis& u, const Axis& v,
                      Comparison& sums) const {
    constexpr Basis basis = basis_of<Taps>();
    const Warp& warp = pairing.warp;
    const int stride = pairing.spline.stride();
    const float* const corner =
        pairing.spline.at(warp.x + x_ + static_cast<int>(u.cell) + 1 - Taps / 2,
                          warp.y + top_ + static_cast<int>(v.cell) + 1 - Taps / 2);
    float taps[most_rows + Taps - 1][Taps];
    float along_x[2] = {};
    float along_y[2] = {};
#pragma unroll
    for (int n = 0; n < most_rows; ++n) {
      // Rows beyond the last repeat its reads, and count for nothing.
      const int row = min(n, last_row());
      float offset_u = u.at(InOneCell ? n : row);
      float offset_v = v.at(InOneCell ? n : row);
      int first = row * stride;
      if constexpr (!InOneCell) {
        const float right = rintf(offset_u);
        const float lower = rintf(offset_v);
        offset_u -= right;
        offset_v -= lower;
        first += static_cast<int>(lower) * stride + static_cast<int>(right);
      }
#pragma unroll
      for (int j = InOneCell && n > 0 ? Taps - 1 : 0; j < Taps; ++j) {
        const float* line = corner + (first + j * stride);
        asm("" : "+l"(line));  // Or the compiler would work out an address for each tap.
#pragma unroll
        for (int i = 0; i < Taps; ++i) {
          taps[n + j][i] = __ldg(line + i);
        }
      }

      float across[Taps];
      float down[Taps];
      basis.weigh(offset_u, across);
      basis.weigh(offset_v, down);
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
      g = n < rows_ ? g : 0;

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

  int x_;
  int top_;
  int rows_;
  float values_[most_rows];
  float slopes_x_[most_rows];
  float slopes_y_[most_rows];
};

}  // namespace cudavision::displacement
