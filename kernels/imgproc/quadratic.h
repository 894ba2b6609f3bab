// SPDX-License-Identifier: LGPL-2.1-or-later
// Second-order warps of a small square of pixels.
#pragma once

#include "kernels/imgproc/affine.h"

namespace cudavision::imgproc {

/// An affine warp, and what i², ij and j² add to it.
struct QuadraticWarp : AffineWarp {
  /// The affine ones, then those of `bend`.
  static constexpr int parameters = 12;

  float bend[2][3] = {};  ///< For u and for v.

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): templates take either warp.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float u(float i, float j) const {
    return u0 + (ux + bend[0][0] * i) * i + (uy + bend[0][1] * i + bend[0][2] * j) * j;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE float v(float i, float j) const {
    return v0 + (vx + bend[1][0] * i) * i + (vy + bend[1][1] * i + bend[1][2] * j) * j;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  /// Perhaps a little larger than the box around the square's pixels.
  template <class Square>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds bounds(const Square& square) const {
    const auto furthest = [&](const float(&terms)[3]) {
      return (fabsf(terms[0]) + fabsf(terms[1]) + fabsf(terms[2])) *
             static_cast<float>(square.first() * square.first());
    };
    const Bounds box = AffineWarp::bounds(square);
    const float across = furthest(bend[0]);
    const float down = furthest(bend[1]);
    return {box.left - across, box.top - down, box.right + across, box.bottom + down};
  }

  /// Leaves out products of the step with `bend`. They vanish with the step, so move no optimum.
  CUDAVISION_HOST_DEVICE void compose_inverse(const float (&step)[parameters]) {
    AffineWarp::compose_inverse({step[0], step[1], step[2], step[3], step[4], step[5]});
    CUDAVISION_UNROLL
    for (int n = 0; n < 3; ++n) {
      bend[0][n] -= (1 + ux) * step[6 + n] + uy * step[9 + n];
      bend[1][n] -= vx * step[6 + n] + (1 + vy) * step[9 + n];
    }
  }
};

}  // namespace cudavision::imgproc
