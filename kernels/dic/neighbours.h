// SPDX-License-Identifier: LGPL-2.1-or-later
// The points that each point is compared with, and sought from.
#pragma once

#include <vector>

#include "kernels/dic/dic.h"

namespace cudavision::dic {

/// Indices of points, or -1. Nothing outside the region lies between a point and its neighbours.
struct alignas(16) Neighbours {
  static constexpr int directions = 8;
  static constexpr int slots = 2 * directions;

  /// First the nearest in each direction. Then the nearest whose subsets hardly overlap the
  /// point's, and so cannot share a false match with it.
  int of[slots];
};

/// Calls `visit(slot, index)` for this member's share of the neighbours in some slots.
template <class Group, class Visit>
CUDAVISION_HOST_DEVICE void for_each_neighbour(const Group& group, const Neighbours& neighbours,
                                               int first_slot, int end_slot, const Visit& visit) {
  for (int slot = first_slot + group.rank(); slot < end_slot; slot += group.size()) {
    if (const int other = neighbours.of[slot]; other >= 0) {
      visit(slot, other);
    }
  }
}

/// `region` is in host memory.
std::vector<Neighbours> find_neighbours(const Layout& layout, const imgproc::ClearanceMap& region);

}  // namespace cudavision::dic
