// SPDX-License-Identifier: LGPL-2.1-or-later
// The points that each point is compared with, and sought from.
#pragma once

#include <vector>

#include "kernels/dic/dic.h"

namespace cudavision::dic {

/// Indices of points, or -1. Nothing outside the region lies between a point and its neighbours.
struct alignas(16) Neighbours {
  static constexpr int directions = 8;

  /// First the nearest in each direction. Then the nearest whose subsets hardly overlap the
  /// point's, and so cannot share a false match with it.
  int of[2 * directions];
};

/// `region` is in host memory.
std::vector<Neighbours> find_neighbours(const Layout& layout, const imgproc::ClearanceMap& region);

}  // namespace cudavision::dic
