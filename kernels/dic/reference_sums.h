// SPDX-License-Identifier: LGPL-2.1-or-later
// All that IC-GN can work out from a subset alone, and what a match's score then says of it.
#pragma once

#include <numbers>

#include "kernels/dic/subset.h"

namespace cudavision::dic {

/// f stands for a reference value less `pivot`.
struct Texture {
  int pivot = 0;   ///< Near the mean, so that sums of floats do not cancel.
  float area = 0;  ///< Of the pixels that count.
  float mean = 0;
  float energy = 0;  ///< Of f about its mean. 0 for a flat subset.
  /// The sum of squared slopes along the directions where it is least and greatest.
  float weakest = 0;
  float strongest = 0;
  /// Of the centre's u and v, for noise of variance 1.
  float centre_variance = 0;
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

  /// How many times less sure the centre is than with even speckle of the same slopes. That is high
  /// where the detail is an edge, or lies to one side.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float looseness() const {
    return centre_variance * (weakest + strongest) / 2;
  }

  /// The variance of the differences that the match leaves.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float residual(float score) const {
    return 2 * (1 - score) * energy / area;
  }

  /// The square of the shift, in pixels, that would leave as much.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float misfit(float score) const {
    return 4 * (1 - score) * energy / (weakest + strongest);
  }

  /// Of the match's u and v, if what it leaves is white noise.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float variance(float score) const {
    // Half of that noise is the reference's, whose slopes swell the Hessian and hold nothing.
    constexpr float gain_of_slopes = 2 * (64 + 1) / (slope_scale * slope_scale);
    const float true_share = fmaxf(1 - gain_of_slopes * misfit(score) / 2, 0.5F);
    return residual(score) * centre_variance / (true_share * true_share);
  }

  /// Minus the logarithm of the chance that an unrelated picture scores as well. The subset has
  /// about one independent sample for each speckle, and the fit uses up some.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float evidence(float score) const {
    const float speckles = area * weakest / (energy * std::numbers::pi_v<float>);
    return -fmaxf(speckles - 8, 3) / 2 * logf(fmaxf(1 - score * score, 1e-6F));
  }
};

/// The derivatives of a pixel's value by a warp's parameters, in the warp's order.
template <int Parameters>
struct Jacobian {
  CUDAVISION_HOST_DEVICE Jacobian(float slope_x, float slope_y, float x, float y)
      : by{slope_x, slope_x * x, slope_x * y, slope_y, slope_y * x, slope_y * y} {
    CUDAVISION_UNROLL
    for (int n = AffineWarp::parameters; n < Parameters; n += 3) {
      const int axis = n - AffineWarp::parameters;
      by[n] = by[axis + 1] * x;
      by[n + 1] = by[axis + 1] * y;
      by[n + 2] = by[axis + 2] * y;
    }
  }

  float by[Parameters];
};

/// J stands for the Jacobian.
template <int Parameters>
struct ReferenceSums : Texture {
  float mean_slope[Parameters] = {};      ///< Of J.
  float contrast_slope[Parameters] = {};  ///< J's regression on f.
  /// The Cholesky factor of the Hessian, with its diagonal inverted.
  float factor[Parameters][Parameters] = {};

  /// Multiplies by the inverse of the Hessian.
  CUDAVISION_HOST_DEVICE void solve(float (&values)[Parameters]) const {
    CUDAVISION_UNROLL
    for (int row = 0; row < Parameters; ++row) {
      CUDAVISION_UNROLL
      for (int k = 0; k < row; ++k) {
        values[row] -= factor[row][k] * values[k];
      }
      values[row] *= factor[row][row];
    }
    CUDAVISION_UNROLL
    for (int row = Parameters - 1; row >= 0; --row) {
      CUDAVISION_UNROLL
      for (int k = row + 1; k < Parameters; ++k) {
        values[row] -= factor[k][row] * values[k];
      }
      values[row] *= factor[row][row];
    }
  }
};

using AffineReferenceSums = ReferenceSums<AffineWarp::parameters>;

/// Replaces the lower triangle of a positive definite matrix as ReferenceSums::factor describes.
template <int Size>
CUDAVISION_HOST_DEVICE void factorise(float (&matrix)[Size][Size]) {
  CUDAVISION_UNROLL
  for (int row = 0; row < Size; ++row) {
    CUDAVISION_UNROLL
    for (int column = 0; column <= row; ++column) {
      float rest = matrix[row][column];
      CUDAVISION_UNROLL
      for (int k = 0; k < column; ++k) {
        rest -= matrix[row][k] * matrix[column][k];
      }
      matrix[row][column] = column < row ? rest * matrix[column][column] : 1 / sqrtf(rest);
    }
  }
}

/// The sums over a subset that its ReferenceSums is made of.
template <int Parameters>
struct Moments {
  // One array, for a group to add up.
  float all[2 + 2 * Parameters + Parameters * (Parameters + 1) / 2] = {};

  CUDAVISION_HOST_DEVICE float& f() { return all[0]; }
  CUDAVISION_HOST_DEVICE float& ff() { return all[1]; }
  CUDAVISION_HOST_DEVICE float& j(int n) { return all[2 + n]; }
  CUDAVISION_HOST_DEVICE float& jf(int n) { return all[2 + Parameters + n]; }
  CUDAVISION_HOST_DEVICE float& jj(int row, int column) {
    return all[2 + 2 * Parameters + row * (row + 1) / 2 + column];
  }

  CUDAVISION_HOST_DEVICE void add(float value, const Jacobian<Parameters>& jacobian) {
    f() += value;
    ff() += value * value;
    CUDAVISION_UNROLL
    for (int row = 0; row < Parameters; ++row) {
      j(row) += jacobian.by[row];
      jf(row) += jacobian.by[row] * value;
      CUDAVISION_UNROLL
      for (int column = 0; column <= row; ++column) {
        jj(row, column) += jacobian.by[row] * jacobian.by[column];
      }
    }
  }
};

template <int Parameters>
CUDAVISION_HOST_DEVICE ReferenceSums<Parameters> reference_sums_from(Moments<Parameters>& sums,
                                                                     int pivot, float area,
                                                                     const Square& square) {
  ReferenceSums<Parameters> reference;
  reference.pivot = pivot;
  reference.area = area;
  reference.mean = sums.f() / area;
  reference.energy = sums.ff() - reference.mean * sums.f();
  if (reference.energy <= 0) {
    return {};
  }
  // What a change of brightness or contrast could explain is taken out of the Hessian.
  auto& hessian = reference.factor;
  CUDAVISION_UNROLL
  for (int row = 0; row < Parameters; ++row) {
    const float covariance = sums.jf(row) - reference.mean * sums.j(row);
    reference.mean_slope[row] = sums.j(row) / area;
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
  for (int n = 0; n < Parameters; ++n) {
    const bool is_bend = n >= AffineWarp::parameters;
    hessian[n][n] += is_bend ? damping * square.area() / 100 : n % 3 == 0 ? 0 : damping;
  }
  const float determinant = reference.weakest * reference.strongest;
  const float rigid_variances[] = {hessian[3][3] / determinant, hessian[0][0] / determinant};
  factorise(hessian);

  // How much less sure the centre is for the subset's freedom to deform. Speckle that fills only a
  // quarter of the square gives 7 for an affine warp, and half of it 20 for a quadratic one.
  constexpr float max_inflation = Parameters == AffineWarp::parameters ? 10 : 60;
  CUDAVISION_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    float variances[Parameters] = {};
    variances[3 * axis] = 1;
    reference.solve(variances);
    reference.centre_variance += variances[3 * axis] / 2;
    reference.is_lopsided |= variances[3 * axis] > max_inflation * rigid_variances[axis];
  }
  return reference;
}

template <int Parameters, class Group>
CUDAVISION_HOST_DEVICE ReferenceSums<Parameters> sum_reference(const Group& group,
                                                               const Pattern& pattern) {
  unsigned total_and_count[2] = {};
  pattern.for_each_pixel(group, [&](float, float, int value, float, float) {
    total_and_count[0] += value;
    ++total_and_count[1];
  });
  group.sum(total_and_count);
  const auto [total, count] = total_and_count;
  constexpr unsigned smallest_share = 8;
  if (static_cast<float>(count * smallest_share) < pattern.square.area() ||
      count < 2 * Parameters) {
    return {};
  }
  const auto pivot = static_cast<int>((total + count / 2) / count);

  Moments<Parameters> sums;
  pattern.for_each_pixel(group, [&](float x, float y, int value, float slope_x, float slope_y) {
    sums.add(static_cast<float>(value - pivot),
             {slope_x * (1 / slope_scale), slope_y * (1 / slope_scale), x, y});
  });
  group.sum(sums.all);
  return reference_sums_from(sums, pivot, static_cast<float>(count), pattern.square);
}

}  // namespace cudavision::dic
