// SPDX-License-Identifier: LGPL-2.1-or-later
// The discrete cosine transform of eight values, factored as by Arai, Agui and Nakajima (1988). Its
// coefficients are not normalised: the inverse gives eight times the values.
#pragma once

#include "kernels/denoise/picture.h"

namespace cudavision::denoise {

/// The variance of coefficient `k` for white noise of variance 1: 16 cos^2(k pi / 16), or 8 for 0.
CUDAVISION_HOST_DEVICE constexpr float dct_power(int k) {
  return k == 1   ? 15.391036F
         : k == 2 ? 13.656854F
         : k == 3 ? 11.061467F
         : k == 5 ? 4.938533F
         : k == 6 ? 2.343146F
         : k == 7 ? 0.608964F
                  : 8;
}

/// On values that lie `Step` apart.
template <int Step, class Real>
CUDAVISION_HOST_DEVICE void forward_dct(Real* line) {
  const auto at = [&](int n) -> Real& { return line[n * Step]; };
  const Real sums[] = {at(0) + at(7), at(1) + at(6), at(2) + at(5), at(3) + at(4)};
  const Real steps[] = {at(0) - at(7), at(1) - at(6), at(2) - at(5), at(3) - at(4)};

  const Real outer = sums[0] + sums[3];
  const Real inner = sums[1] + sums[2];
  const Real bend = sums[0] - sums[3];
  const Real turned = (sums[1] - sums[2] + bend) * 0.70710678F;
  at(0) = outer + inner;
  at(4) = outer - inner;
  at(2) = bend + turned;
  at(6) = bend - turned;

  const Real near = steps[3] + steps[2];
  const Real far = steps[1] + steps[0];
  const Real middle = (steps[2] + steps[1]) * 0.70710678F;
  const Real shared = (near - far) * 0.38268343F;
  const Real sine = near * 0.54119610F + shared;
  const Real cosine = far * 1.30656296F + shared;
  const Real plus = steps[0] + middle;
  const Real minus = steps[0] - middle;
  at(1) = plus + cosine;
  at(7) = plus - cosine;
  at(5) = minus + sine;
  at(3) = minus - sine;
}

template <int Step, class Real>
CUDAVISION_HOST_DEVICE void inverse_dct(Real* line) {
  const auto at = [&](int n) -> Real& { return line[n * Step]; };
  const Real outer = at(0) + at(4);
  const Real inner = at(0) - at(4);
  const Real bend = at(2) + at(6);
  const Real turned = (at(2) - at(6)) * 1.41421356F - bend;
  const Real sums[] = {outer + bend, inner + turned, inner - turned, outer - bend};

  const Real plus = at(1) + at(7);
  const Real minus = at(5) + at(3);
  const Real cosine = at(1) - at(7);
  const Real sine = at(5) - at(3);
  const Real shared = (sine + cosine) * 1.84775907F;
  Real steps[4];
  steps[0] = plus + minus;
  steps[1] = shared - sine * 2.61312593F - steps[0];
  steps[2] = (plus - minus) * 1.41421356F - steps[1];
  steps[3] = shared - cosine * 1.08239220F - steps[2];
  CUDAVISION_DEVICE_UNROLL
  for (int n = 0; n < 4; ++n) {
    at(n) = sums[n] + steps[n];
    at(7 - n) = sums[n] - steps[n];
  }
}

inline constexpr int patch_area = patch_side * patch_side;

/// The variance of a patch's coefficient for white noise of variance 1.
CUDAVISION_HOST_DEVICE constexpr float white_power(int n) {
  return dct_power(n / patch_side) * dct_power(n % patch_side);
}

/// Of a patch, row by row.
template <class Real>
CUDAVISION_HOST_DEVICE void transform_patch(Real (&patch)[patch_area]) {
  CUDAVISION_DEVICE_UNROLL
  for (int j = 0; j < patch_side; ++j) {
    forward_dct<1>(patch + j * patch_side);
  }
  CUDAVISION_DEVICE_UNROLL
  for (int i = 0; i < patch_side; ++i) {
    forward_dct<patch_side>(patch + i);
  }
}

CUDAVISION_HOST_DEVICE inline void load_patch(const FloatPlane& plane, int x, int y,
                                              float (&patch)[patch_area]) {
  const float* const corner = plane.at(cell_side * (x - 1), cell_side * (y - 1));
  CUDAVISION_DEVICE_UNROLL
  for (int n = 0; n < patch_area; n += 4) {
    const Float4 four = load_aligned(corner + n / patch_side * plane.stride + n % patch_side);
    CUDAVISION_DEVICE_UNROLL
    for (int i = 0; i < 4; ++i) {
      patch[n + i] = four[i];
    }
  }
}

}  // namespace cudavision::denoise
