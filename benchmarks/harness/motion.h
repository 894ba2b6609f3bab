// SPDX-License-Identifier: LGPL-2.1-or-later
// Video that moves, made from one picture.
#pragma once

#include <compare>
#include <vector>

#include "benchmarks/harness/host_frame.h"
#include "kernels/core/geometry.h"

namespace cudavision::bench {

/// A camera that pans round a circle, so that a clip's last frame leads on to its first.
struct Motion {
  double speed = 3;  ///< Pixels a frame.
  double noise = 0;  ///< The share of each sample that is uniform noise, new in every frame.

  auto operator<=>(const Motion&) const = default;
};

struct Clip {
  std::vector<HostFrame> frames;
  std::vector<Point> shifts;  ///< Of each frame, from the picture.
};

Clip make_clip(const HostFrame& picture, const Motion& motion, std::size_t frames);

/// Moved by Lanczos interpolation, with the border replicated.
HostFrame shifted(const HostFrame& picture, Point shift);

}  // namespace cudavision::bench
