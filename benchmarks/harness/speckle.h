// SPDX-License-Identifier: LGPL-2.1-or-later
// A speckled surface that never repeats, for searches over a whole frame.
#pragma once

#include "benchmarks/harness/host_frame.h"
#include "kernels/core/geometry.h"

namespace cudavision::bench {

/// A turn about the middle of the frame, and then a shift of up to 256 pixels.
struct Placement {
  Point shift;
  double radians = 0;

  [[nodiscard]] Point apply(const Video& video, const Point& point) const;
};

/// `video` is GRAY8.
HostFrame speckle(const Video& video, const Placement& placement, unsigned seed);

}  // namespace cudavision::bench
