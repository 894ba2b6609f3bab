// SPDX-License-Identifier: LGPL-2.1-or-later
// Corners are filed by strength as they are found, so that the strongest can be put in order
// without a look at the rest.
#pragma once

#include <cub/block/block_scan.cuh>

#include "kernels/core/launch.cuh"
#include "kernels/susan/job.h"

namespace cudavision::susan {

struct Bins {
  static constexpr int count = 512;
  /// Counters lie a sector apart, so that their atomics spread over the slices of the cache.
  static constexpr int counter_spacing = 8;
  static constexpr int counter_words = count * counter_spacing;

  unsigned scale;     ///< Bins for each 2^32 of likeness. With 0, the first bin takes all.
  unsigned capacity;  ///< Of each. More are counted, but not kept.
  Corner* corners;
  unsigned* counters;
  unsigned* next_counters;

  [[nodiscard]] __device__ Corner* corners_in(unsigned bin) const {
    return corners + bin * capacity;
  }

  /// Called by whole warps. Lanes with the same bin share one atomic.
  __device__ void file(bool is_corner, int x, int y, unsigned likeness) const {
    const unsigned filing = __ballot_sync(whole_warp, is_corner);
    if (!is_corner) {
      return;
    }
    const unsigned bin = __umulhi(likeness - full_weight, scale);
    const unsigned peers = __match_any_sync(filing, bin);
    const unsigned earlier = __popc(peers & ((1U << threadIdx.x % warp_size) - 1));
    unsigned first = 0;
    if (earlier == 0) {
      first = atomicAdd(&counters[bin * counter_spacing], __popc(peers));
    }
    const unsigned slot = __shfl_sync(filing, first, __ffs(peers) - 1) + earlier;
    if (slot < capacity) {
      corners_in(bin)[slot] = Corner::at(x, y, likeness);
    }
  }

  /// Called by one whole block.
  __device__ void clear_next_counters() const {
    for (unsigned bin = threadIdx.x; bin < count; bin += blockDim.x) {
      next_counters[bin * counter_spacing] = 0;
    }
  }
};

struct Outcome {
  unsigned found;
  bool overflowed;  ///< A bin that was needed lost corners, and the table was not written.
};

/// A corner's place in the table is the number that are stronger: all in earlier bins, and some in
/// its own, which a warp counts.
static __global__ void __launch_bounds__(Bins::count)
    rank_corners(const Bins bins, unsigned max_corners, Corner* table, Outcome* outcome) {
  using Scan = cub::BlockScan<unsigned, Bins::count, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ unsigned starts[Bins::count + 1];

  const unsigned own_count = bins.counters[threadIdx.x * Bins::counter_spacing];
  unsigned own_start = 0;
  unsigned found = 0;
  Scan(scan_storage).ExclusiveSum(own_count, own_start, found);
  starts[threadIdx.x] = own_start;
  if (threadIdx.x == 0) {
    starts[Bins::count] = found;
  }
  const bool overflowed = __syncthreads_or(own_start < max_corners && own_count > bins.capacity);
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *outcome = {found, overflowed};
  }
  if (overflowed) {
    return;
  }

  constexpr int warps = Bins::count / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  for (unsigned i = threadIdx.x / warp_size * gridDim.x + blockIdx.x; i < found;
       i += warps * gridDim.x) {
    unsigned bin = 0;
    for (unsigned step = Bins::count / 2; step > 0; step /= 2) {
      bin += starts[bin + step] <= i ? step : 0;
    }
    const unsigned start = starts[bin];
    if (start >= max_corners) {
      return;
    }
    const Corner* const rivals = bins.corners_in(bin);
    const unsigned rival_count = starts[bin + 1] - start;
    const Corner corner = rivals[i - start];
    unsigned stronger = 0;
#pragma unroll 8
    for (unsigned rival = lane; rival < rival_count; rival += warp_size) {
      stronger += rivals[rival].key < corner.key ? 1 : 0;
    }
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      stronger += __shfl_xor_sync(whole_warp, stronger, distance);
    }
    if (lane == 0 && start + stronger < max_corners) {
      table[start + stronger] = corner;
    }
  }
}

}  // namespace cudavision::susan
