// SPDX-License-Identifier: LGPL-2.1-or-later
// Black bars round a picture of another shape. Their edges stand still through shake and cuts, so
// nothing that touches them tells how the camera moves.
#pragma once

#include <algorithm>

#include "kernels/imgproc/samples.h"

namespace cudavision::stabilize {

/// How much of a plane each of two opposite bars takes, with its blurred edge. 0 if there are none.
struct Bars {
  int sides = 0;
  int top_and_bottom = 0;

  [[nodiscard]] Bars with(Bars other) const {
    return {std::max(sides, other.sides), std::max(top_and_bottom, other.top_and_bottom)};
  }

  [[nodiscard]] Bars scaled(int factor) const { return {sides * factor, top_and_bottom * factor}; }

  [[nodiscard]] Rect between(Size plane) const {
    return {sides, top_and_bottom, plane.width - 2 * sides, plane.height - 2 * top_and_bottom};
  }

  /// Whether a square round that point reaches into one.
  [[nodiscard]] bool touch(Size plane, Point centre, int side) const {
    const auto reaches = [&](int bar, double position, int length) {
      return bar > 0 && std::min(position, length - 1 - position) < bar + (side - 1) / 2.0;
    };
    return reaches(sides, centre.x, plane.width) || reaches(top_and_bottom, centre.y, plane.height);
  }
};

/// Of a plane in host memory. A bar is dark and even but for captions, ends at a long straight
/// edge, and has its like on the other side.
Bars find_bars(const imgproc::Samples& plane);

}  // namespace cudavision::stabilize
