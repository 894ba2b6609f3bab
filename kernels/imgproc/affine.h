// SPDX-License-Identifier: LGPL-2.1-or-later
// First-order warps of a small square of pixels.
#pragma once

#include <cmath>

#include "kernels/core/host_device.h"

namespace cudavision::imgproc {

/// A box with its edges included.
struct Bounds {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  /// False if `other` has a NaN.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool contains(const Bounds& other) const {
    return other.left >= left && other.top >= top && other.right <= right && other.bottom <= bottom;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds grown(float by) const {
    return {left - by, top - by, right + by, bottom + by};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds clipped(const Bounds& to) const {
    return {fmaxf(left, to.left), fmaxf(top, to.top), fminf(right, to.right),
            fminf(bottom, to.bottom)};
  }
};

/// Takes (i, j) of a subset to (x + i + u(i, j), y + j + v(i, j)) in the frame. The whole pixels
/// are kept apart so that the floats stay small, and exact enough in the largest frame.
struct AffineWarp {
  /// They come in the order u, du/dx, du/dy, v, dv/dx, dv/dy.
  static constexpr int parameters = 6;

  int x = 0;
  int y = 0;
  float u0 = 0;
  float ux = 0;
  float uy = 0;
  float v0 = 0;
  float vx = 0;
  float vy = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE float u(float i, float j) const {
    return u0 + ux * i + uy * j;
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE float v(float i, float j) const {
    return v0 + vx * i + vy * j;
  }

  /// The box around the centres of a square's pixels: `size` on a side, from `first()` to `last()`.
  template <class Square>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds bounds(const Square& square) const {
    const float middle = static_cast<float>(square.first() + square.last()) / 2;
    const float half = static_cast<float>(square.size - 1) / 2;
    const float across = static_cast<float>(x) + middle + u(middle, middle);
    const float down = static_cast<float>(y) + middle + v(middle, middle);
    const float half_width = half * (fabsf(1 + ux) + fabsf(uy));
    const float half_height = half * (fabsf(vx) + fabsf(1 + vy));
    return {across - half_width, down - half_height, across + half_width, down + half_height};
  }

  /// Whether the subset keeps its handedness, and between a quarter and four times its area.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_plausible() const {
    const float area = (1 + ux) * (1 + vy) - uy * vx;
    return area > 0.25F && area < 4;
  }

  /// Makes this the warp that undoes `step` first.
  CUDAVISION_HOST_DEVICE void compose_inverse(const float (&step)[parameters]) {
    const float scale = 1 / ((1 + step[1]) * (1 + step[5]) - step[2] * step[4]);
    const float xx = (1 + step[5]) * scale;
    const float xy = -step[2] * scale;
    const float yx = -step[4] * scale;
    const float yy = (1 + step[1]) * scale;
    const AffineWarp old = *this;
    ux = (1 + old.ux) * xx + old.uy * yx - 1;
    uy = (1 + old.ux) * xy + old.uy * yy;
    vx = old.vx * xx + (1 + old.vy) * yx;
    vy = old.vx * xy + (1 + old.vy) * yy - 1;
    u0 -= (1 + ux) * step[0] + uy * step[3];
    v0 -= vx * step[0] + (1 + vy) * step[3];
  }

  /// Moves whole pixels from u0 and v0 to x and y.
  CUDAVISION_HOST_DEVICE void recentre() {
    const float across = rintf(u0);
    const float down = rintf(v0);
    x += static_cast<int>(across);
    y += static_cast<int>(down);
    u0 -= across;
    v0 -= down;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE AffineWarp recentred() const {
    AffineWarp same = *this;
    same.recentre();
    return same;
  }
};

}  // namespace cudavision::imgproc
