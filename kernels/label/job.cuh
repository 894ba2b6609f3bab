// SPDX-License-Identifier: LGPL-2.1-or-later
// What the kernels of one frame share.
#pragma once

#include "kernels/core/collectives.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/label/label_map.h"

namespace cudavision::label {

struct StripCounts {
  unsigned pieces;   ///< More than the map's capacity if some were dropped.
  unsigned regions;  ///< The roots in this strip that are within the area limits.
};

/// Tells the host what it got, or how much room a second try needs.
struct Outcome {
  unsigned max_pieces;
  unsigned regions;
};

struct Job {
  Parameters parameters;
  LabelMap map;
  RegionSums* sums;  ///< For each piece. In the end, a root's are its whole region's.
  StripCounts* counts;

  Outcome* outcome;  ///< In pinned host memory.
  Region* regions;   ///< There too, unless further kernels read them.
  unsigned region_capacity;

  [[nodiscard]] __device__ unsigned pieces_kept(int strip) const {
    return min(counts[strip].pieces, map.piece_capacity);
  }
};

/// Where many lanes have sums for one `target`, gathers them in one lane and empties the others:
/// atomics on one address take turns, and a large region is the target of most. Called by whole
/// warps.
__device__ inline void combine_in_warp(unsigned target, PieceSums& sums) {
  constexpr int crowd = 4;
  const unsigned peers = __match_any_sync(whole_warp, sums.area > 0 ? target : ~0U);
  for (unsigned crowded = __ballot_sync(whole_warp, sums.area > 0 && __popc(peers) >= crowd);
       crowded != 0;) {
    const unsigned leader = __ffs(crowded) - 1;
    const unsigned group = __shfl_sync(whole_warp, peers, leader);
    const PieceSums own = peers == group ? sums : PieceSums{};
    const PieceSums total{warp_sum(own.sum_x), warp_sum(own.sum_y), warp_sum(own.area),
                          warp_min(own.left),  warp_min(own.top),   warp_max(own.right),
                          warp_max(own.bottom)};
    if (peers == group) {
      sums = threadIdx.x % warp_size == leader ? total : PieceSums{};
    }
    crowded &= ~group;
  }
}

/// Returns the area from before.
template <class Sum>
__device__ unsigned add_atomically(BasicSums<Sum>& to, const PieceSums& sums) {
  const unsigned area = atomicAdd(&to.area, sums.area);
  atomicAdd(&to.sum_x, Sum{sums.sum_x});
  atomicAdd(&to.sum_y, Sum{sums.sum_y});
  atomicMin(&to.left, sums.left);
  atomicMin(&to.top, sums.top);
  atomicMax(&to.right, sums.right);
  atomicMax(&to.bottom, sums.bottom);
  return area;
}

}  // namespace cudavision::label
