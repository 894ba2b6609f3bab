// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps that make a mask to be labelled: of the foreground within a region, or with its holes
// filled. A hole is a connected part of the background that does not touch the region's border.
#pragma once

#include "kernels/label/atomics.h"
#include "kernels/label/planes.h"

namespace cudavision::label {

/// Marks the foreground, or else the rest of the region.
struct WriteMask {
  Foreground foreground;
  bool inverts;
  MaskPlane mask;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    mask(x, y) = foreground.region.contains(x, y) && foreground.contains(x, y) != inverts ? 1 : 0;
  }
};

struct MarkOpenBackground {
  imgproc::RegionView region;
  IdPlane background;
  unsigned* is_open;  ///< By id.

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    if (is_on_border(region, x, y) && background(x, y) != 0) {
      atomic_set(is_open[background(x, y)]);
    }
  }
};

struct FillHoles {
  imgproc::RegionView region;
  IdPlane background;
  const unsigned* is_open;
  MaskPlane mask;

  CUDAVISION_HOST_DEVICE void operator()(int x, int y) const {
    mask(x, y) = is_open[background(x, y)] == 0 && region.contains(x, y) ? 1 : 0;
  }
};

}  // namespace cudavision::label
