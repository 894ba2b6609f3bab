// SPDX-License-Identifier: LGPL-2.1-or-later
// The Brown-Conrady model of a lens, with OpenCV's names and order.
#pragma once

#include "kernels/core/geometry.h"

namespace cudavision::warp {

template <class Real>
struct Distortion {
  Real k1 = 0;
  Real k2 = 0;
  Real p1 = 0;
  Real p2 = 0;
  Real k3 = 0;

  bool operator==(const Distortion&) const = default;

  /// Moves a point, in focal lengths from the axis, to where the lens shows it.
  CUDAVISION_HOST_DEVICE void apply(Real& x, Real& y) const {
    const Real square = x * x + y * y;
    const Real gain = 1 + square * (k1 + square * (k2 + square * k3)) + 2 * (p1 * y + p2 * x);
    x = x * gain + p2 * square;
    y = y * gain + p1 * square;
  }
};

/// In pixels.
struct Camera {
  double fx = 1;
  double fy = 1;
  double cx = 0;
  double cy = 0;
};

}  // namespace cudavision::warp
