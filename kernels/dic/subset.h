// SPDX-License-Identifier: LGPL-2.1-or-later
// A point's subset in its reference, and all that IC-GN can work out from that alone.
// The work is shared by a `Group` (core/group.h).
#pragma once

#include "kernels/imgproc/affine.h"
#include "kernels/imgproc/bspline.h"

namespace cudavision::dic {

using imgproc::AffineWarp;
using imgproc::Basis;
using imgproc::Bounds;
using imgproc::cubic_basis;
using imgproc::quintic_basis;
using imgproc::Spline;
using imgproc::spline_taps;
using imgproc::warp_parameters;

/// The square of a subset, in coordinates about its centre.
struct Square {
  int size = 0;
  /// A group shares the square out as pieces of columns, this many rows long.
  int piece_rows = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int first() const { return -(size / 2); }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int last() const { return first() + size - 1; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE float area() const { return size * size; }

  /// Calls `visit(x, top, bottom)` for each of this member's pieces. `bottom` is past the end.
  template <class Group, class Visit>
  CUDAVISION_HOST_DEVICE void share_out(const Group& group, const Visit& visit) const {
    const int pieces = size * divide_up(size, piece_rows);
    for (int piece = group.rank(); piece < pieces; piece += group.size()) {
      const int top = piece / size * piece_rows;
      visit(first() + piece % size, first() + top,
            first() + (top + piece_rows < size ? top + piece_rows : size));
    }
  }
};

/// Slopes take this many pixels beyond the square.
inline constexpr int subset_apron = 2;

/// The fourth-order central difference, from the rises over two pixels and over four, times
/// `slope_scale`.
template <class Value>
CUDAVISION_HOST_DEVICE float slope_between(Value near, Value far) {
  return static_cast<float>(8 * near - far);
}
inline constexpr float slope_scale = 12;

template <class Pixel>
struct Subset {
  const Pixel* centre = nullptr;
  int stride = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE const Pixel* at(int x, int y) const {
    return centre + (y * stride + x);
  }
};

/// f stands for a reference value less `pivot`, and J for its derivative by the warp's parameters.
struct ReferenceSums {
  int pivot = 0;  ///< Near the mean, so that sums of floats do not cancel.
  float mean = 0;
  float energy = 0;                            ///< Of f about its mean. 0 for a flat subset.
  float mean_slope[warp_parameters] = {};      ///< Of J.
  float contrast_slope[warp_parameters] = {};  ///< J's regression on f.
  /// The Cholesky factor of the Hessian, with its diagonal inverted.
  float factor[warp_parameters][warp_parameters] = {};
  /// The sum of squared slopes along the directions where it is least and greatest.
  float weakest = 0;
  float strongest = 0;
  /// The detail is small and far from the centre, whose movement is then mostly extrapolated.
  bool is_lopsided = false;

  /// Whether a match that scored `score` fixes the subset in every direction. One on a straight
  /// edge does not: all the slope that it has along the edge is noise.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool pins_down(float score) const {
    // With less, rounding to whole levels alone would move it by a tenth of a pixel.
    constexpr float min_slopes = 16;
    const float noise = (1 - score) * energy;
    return weakest > min_slopes && weakest > 0.002F * strongest &&
           (weakest > 0.1F * strongest || weakest > 1.5F * noise);
  }

  /// Multiplies by the inverse of the Hessian.
  CUDAVISION_HOST_DEVICE void solve(float (&values)[warp_parameters]) const {
    CUDAVISION_UNROLL
    for (int row = 0; row < warp_parameters; ++row) {
      for (int k = 0; k < row; ++k) {
        values[row] -= factor[row][k] * values[k];
      }
      values[row] *= factor[row][row];
    }
    CUDAVISION_UNROLL
    for (int row = warp_parameters - 1; row >= 0; --row) {
      for (int k = row + 1; k < warp_parameters; ++k) {
        values[row] -= factor[k][row] * values[k];
      }
      values[row] *= factor[row][row];
    }
  }
};

/// Replaces the lower triangle of a positive definite matrix as ReferenceSums::factor describes.
CUDAVISION_HOST_DEVICE inline void factorise(float (&matrix)[warp_parameters][warp_parameters]) {
  CUDAVISION_UNROLL
  for (int row = 0; row < warp_parameters; ++row) {
    CUDAVISION_UNROLL
    for (int column = 0; column <= row; ++column) {
      float rest = matrix[row][column];
      for (int k = 0; k < column; ++k) {
        rest -= matrix[row][k] * matrix[column][k];
      }
      matrix[row][column] = column < row ? rest * matrix[column][column] : 1 / sqrtf(rest);
    }
  }
}

/// The sums over a subset that its ReferenceSums is made of.
struct Moments {
  static constexpr int products = 21;

  // One array, for a group to add up.
  float all[2 + 2 * warp_parameters + products] = {};

  CUDAVISION_HOST_DEVICE float& f() { return all[0]; }
  CUDAVISION_HOST_DEVICE float& ff() { return all[1]; }
  CUDAVISION_HOST_DEVICE float& j(int n) { return all[2 + n]; }
  CUDAVISION_HOST_DEVICE float& jf(int n) { return all[2 + warp_parameters + n]; }
  CUDAVISION_HOST_DEVICE float& jj(int row, int column) {
    return all[2 + 2 * warp_parameters + row * (row + 1) / 2 + column];
  }

  CUDAVISION_HOST_DEVICE void add(float value, float slope_x, float slope_y, float x, float y) {
    const float jacobian[] = {slope_x, slope_x * x, slope_x * y, slope_y, slope_y * x, slope_y * y};
    f() += value;
    ff() += value * value;
    CUDAVISION_UNROLL
    for (int row = 0; row < warp_parameters; ++row) {
      j(row) += jacobian[row];
      jf(row) += jacobian[row] * value;
      CUDAVISION_UNROLL
      for (int column = 0; column <= row; ++column) {
        jj(row, column) += jacobian[row] * jacobian[column];
      }
    }
  }
};

CUDAVISION_HOST_DEVICE inline ReferenceSums reference_sums_from(Moments& sums, int pivot,
                                                                const Square& square) {
  ReferenceSums reference{.pivot = pivot, .mean = sums.f() / square.area()};
  reference.energy = sums.ff() - reference.mean * sums.f();
  if (reference.energy <= 0) {
    return {};
  }
  // What a change of brightness or contrast could explain is taken out of the Hessian.
  auto& hessian = reference.factor;
  CUDAVISION_UNROLL
  for (int row = 0; row < warp_parameters; ++row) {
    const float covariance = sums.jf(row) - reference.mean * sums.j(row);
    reference.mean_slope[row] = sums.j(row) / square.area();
    reference.contrast_slope[row] = covariance / reference.energy;
    CUDAVISION_UNROLL
    for (int column = 0; column <= row; ++column) {
      hessian[row][column] = sums.jj(row, column) - sums.j(row) * reference.mean_slope[column] -
                             covariance * reference.contrast_slope[column];
    }
  }
  const float middle = (hessian[0][0] + hessian[3][3]) / 2;
  const float spread = hypotf(hessian[0][0] - middle, hessian[3][0]);
  if (middle <= 0.0001F * (sums.jj(0, 0) + sums.jj(3, 3))) {
    return {};  // A ramp, which looks the same wherever it is.
  }
  reference.weakest = middle - spread;
  reference.strongest = middle + spread;

  // A disc's rotation or a corner's scale cannot be seen. Damping leaves those as they were, and
  // moves no optimum.
  const float damping = 0.0001F * middle * square.area();
  CUDAVISION_UNROLL
  for (int n = 0; n < warp_parameters; ++n) {
    hessian[n][n] += n % 3 == 0 ? 0 : damping;
  }
  const float determinant = reference.weakest * reference.strongest;
  const float rigid_variances[] = {hessian[3][3] / determinant, hessian[0][0] / determinant};
  factorise(hessian);

  // How much less sure the centre is for the subset's freedom to deform. Speckle that fills only a
  // quarter of the square gives 7.
  constexpr float max_inflation = 10;
  CUDAVISION_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    float variances[warp_parameters] = {};
    variances[3 * axis] = 1;
    reference.solve(variances);
    reference.is_lopsided |= variances[3 * axis] > max_inflation * rigid_variances[axis];
  }
  return reference;
}

template <class Group, class Pixel>
CUDAVISION_HOST_DEVICE ReferenceSums sum_reference(const Group& group, const Subset<Pixel>& subset,
                                                   const Square& square) {
  unsigned total[1] = {};
  square.share_out(group, [&](int x, int top, int bottom) {
    for (int y = top; y < bottom; ++y) {
      total[0] += *subset.at(x, y);
    }
  });
  group.sum(total);
  const unsigned count = square.size * square.size;
  const auto pivot = static_cast<int>((total[0] + count / 2) / count);

  Moments sums;
  square.share_out(group, [&](int x, int top, int bottom) {
    for (int y = top; y < bottom; ++y) {
      const Pixel* pixel = subset.at(x, y);
      const auto slope = [&](int step) {
        return slope_between(pixel[step] - pixel[-step], pixel[2 * step] - pixel[-2 * step]) *
               (1 / slope_scale);
      };
      sums.add(*pixel - pivot, slope(1), slope(subset.stride), x, y);
    }
  });
  group.sum(sums.all);
  return reference_sums_from(sums, pivot, square);
}

}  // namespace cudavision::dic
