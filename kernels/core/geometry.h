// SPDX-License-Identifier: LGPL-2.1-or-later
// Points, boxes and sizes, in pixels. A point's whole coordinates are the centre of a pixel; a
// box's are its top left corner.
#pragma once

#include "kernels/core/host_device.h"

namespace cudavision {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  bool operator==(const Box&) const = default;
};

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

/// A box of whole pixels.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
};

CUDAVISION_HOST_DEVICE constexpr int divide_up(int dividend, int divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// The first multiple of `step` that is not below `value`, which is not negative.
template <class Integer>
CUDAVISION_HOST_DEVICE constexpr Integer round_up(Integer value, int step) {
  return (value + step - 1) / step * step;
}

}  // namespace cudavision
