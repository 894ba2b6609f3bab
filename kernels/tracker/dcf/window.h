// SPDX-License-Identifier: LGPL-2.1-or-later
// The part of a frame that the filter sees: a box and its surroundings, as 32x32 cells.
#pragma once

#include <cmath>

#include "kernels/tracker/dcf/tuning.h"
#include "kernels/tracker/geometry.h"

namespace cudavision::tracker::dcf {

CUDAVISION_HOST_DEVICE inline float to_float(Fixed number) {
  return static_cast<float>(number) / unit;
}

/// A window along one axis.
struct WindowAxis {
  float centre;  ///< In pixels.
  float cell;    ///< In pixels.
  float box;     ///< The box's side, in cells.

  /// The position in pixels of one in cells from the window's edge.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float pixel(float position) const {
    return centre + (position - cells / 2.0F) * cell;
  }

  /// The share of a cell that lies in the box, when that has moved by `shift` cells.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float cover(int index, int shift = 0) const {
    const float distance = fabsf(static_cast<float>(index - shift) + 0.5F - cells / 2.0F);
    return clamp_to(box / 2 + 0.5F - distance, 0.0F, 1.0F);
  }

  /// How many whole cells it takes to cover `distance`, as far as a window shows.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int reach(Fixed distance) const {
    return static_cast<int>(min_of(ceilf(to_float(distance) / cell), max_reach));
  }
};

struct SearchWindow {
  WindowAxis x;
  WindowAxis y;

  CUDAVISION_HOST_DEVICE explicit SearchWindow(const Pose& pose) {
    const float width = to_float(pose.x.extent());
    const float height = to_float(pose.y.extent());
    const float stretch = sqrtf(clamp_to(width / height, 1 / max_aspect, float{max_aspect}));
    x = {to_float(pose.x.centre), width / (box_cells * stretch), box_cells * stretch};
    y = {to_float(pose.y.centre), height / (box_cells / stretch), box_cells / stretch};
  }
};

}  // namespace cudavision::tracker::dcf
