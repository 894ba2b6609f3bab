// SPDX-License-Identifier: LGPL-2.1-or-later
// Vectors and linear maps of the plane, in floats.
#pragma once

#include <cmath>

#include "kernels/core/host_device.h"

namespace cudavision::imgproc {

struct Vector2 {
  float x = 0;
  float y = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE float length() const { return sqrtf(x * x + y * y); }

  CUDAVISION_HOST_DEVICE Vector2 operator+(Vector2 other) const {
    return {x + other.x, y + other.y};
  }
  CUDAVISION_HOST_DEVICE Vector2 operator-(Vector2 other) const {
    return {x - other.x, y - other.y};
  }
  CUDAVISION_HOST_DEVICE Vector2 operator*(float factor) const { return {x * factor, y * factor}; }
};

/// By rows. The identity unless it is given others.
struct Matrix2 {
  float xx = 1;
  float xy = 0;
  float yx = 0;
  float yy = 1;

  CUDAVISION_HOST_DEVICE static Matrix2 rotation(float radians) {
    return {cosf(radians), -sinf(radians), sinf(radians), cosf(radians)};
  }

  CUDAVISION_HOST_DEVICE Vector2 operator*(Vector2 vector) const {
    return {xx * vector.x + xy * vector.y, yx * vector.x + yy * vector.y};
  }

  CUDAVISION_HOST_DEVICE Matrix2 operator*(const Matrix2& other) const {
    return {xx * other.xx + xy * other.yx, xx * other.xy + xy * other.yy,
            yx * other.xx + yy * other.yx, yx * other.xy + yy * other.yy};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Matrix2 inverse() const {
    const float scale = 1 / (xx * yy - xy * yx);
    return {yy * scale, -xy * scale, -yx * scale, xx * scale};
  }

  /// The most that the two maps differ by along an axis, within 1 of the origin along each.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float distance_to(const Matrix2& other) const {
    return fmaxf(fabsf(xx - other.xx) + fabsf(xy - other.xy),
                 fabsf(yx - other.yx) + fabsf(yy - other.yy));
  }
};

}  // namespace cudavision::imgproc
