// SPDX-License-Identifier: LGPL-2.1-or-later
// Corners are filed by strength as they are found, so that the strongest can be put in order
// without a look at the rest.
#pragma once

#include <algorithm>

#include "kernels/core/collectives.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/susan/job.h"

namespace cudavision::susan {

struct Bins {
  static constexpr int count = 512;
  /// Counters lie a sector apart, so that their atomics spread over the slices of the cache.
  static constexpr int counter_spacing = 8;
  static constexpr int counter_words = count * counter_spacing;

  /// The `scale` that spreads a picture's corners below `limit` over all bins.
  static std::uint64_t scale_for(unsigned limit, unsigned height) {
    const std::uint64_t steps = std::uint64_t{limit - full_weight} * height;
    return ~std::uint64_t{0} / std::max<std::uint64_t>(steps, count) * count;
  }

  /// Bins for each 2^64 steps. Each row of each USAN area is a step, so that even ties spread when
  /// the limit is low. With 0, the first bin takes all.
  std::uint64_t scale;
  unsigned height;    ///< Of the picture.
  unsigned capacity;  ///< Of each. More are counted, but not kept.
  Corner* corners;
  unsigned* counters;
  unsigned* next_counters;

  [[nodiscard]] __device__ Corner* corners_in(unsigned bin) const {
    return corners + bin * capacity;
  }

  /// Called by whole warps. Lanes with the same bin share one atomic.
  __device__ void insert(bool is_corner, int x, int y, unsigned usan_area) const {
    const unsigned inserting = __ballot_sync(whole_warp, is_corner);
    if (!is_corner) {
      return;
    }
    const unsigned bin = __umul64hi(std::uint64_t{usan_area - full_weight} * height + y, scale);
    const unsigned peers = __match_any_sync(inserting, bin);
    const unsigned earlier = __popc(peers & ((1U << threadIdx.x % warp_size) - 1));
    unsigned first = 0;
    if (earlier == 0) {
      first = atomicAdd(&counters[bin * counter_spacing], __popc(peers));
    }
    const unsigned slot = __shfl_sync(inserting, first, __ffs(peers) - 1) + earlier;
    if (slot < capacity) {
      corners_in(bin)[slot] = Corner::at(x, y, usan_area);
    }
  }

  /// Called by one whole block.
  __device__ void clear_next_counters() const {
    for (unsigned bin = threadIdx.x; bin < count; bin += blockDim.x) {
      next_counters[bin * counter_spacing] = 0;
    }
  }
};

/// Ranking takes time by the number of corners and the size of their bins. Beyond these, sorting
/// is faster.
inline constexpr unsigned max_ranked = 1U << 17;
inline constexpr int largest_bin = 8192;

struct Outcome {
  unsigned found;
  bool ranked;  ///< Not if there were too many, or if a bin that was needed lost some.
};

/// How many of a group member's share of the rivals are stronger than `corner`.
template <unsigned GroupSize>
__device__ unsigned count_stronger(Corner corner, const Corner* rivals, unsigned rival_count) {
  constexpr int batch = 8;
  unsigned stronger = 0;
  for (unsigned first = threadIdx.x % GroupSize; first < rival_count; first += batch * GroupSize) {
    // All loads come first, so that they are in flight together.
    std::uint64_t keys[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const unsigned rival = first + i * GroupSize;
      keys[i] = rival < rival_count ? rivals[rival].key : ~std::uint64_t{0};
    }
    for (const std::uint64_t key : keys) {
      stronger += key < corner.key ? 1 : 0;
    }
  }
  return stronger;
}

/// A corner's position in the table is the number that are stronger: all in earlier bins, and some
/// in its own, which a `GroupSize` of lanes counts.
template <unsigned GroupSize>
__global__ void __launch_bounds__(Bins::count)
    rank_corners(const Bins bins, unsigned max_corners, Corner* table, Outcome* outcome) {
  using Scan = FixedBlockScan<Bins::count>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ unsigned starts[Bins::count + 1];
  __shared__ unsigned needed;  // Corners in the bins that reach into the table.

  const unsigned own_count = bins.counters[threadIdx.x * Bins::counter_spacing];
  unsigned own_start = 0;
  unsigned found = 0;
  Scan(scan_storage).ExclusiveSum(own_count, own_start, found);
  starts[threadIdx.x] = own_start;
  if (threadIdx.x == 0) {
    starts[Bins::count] = found;
  }
  const unsigned kept = min(found, max_corners);
  if (own_start < kept && own_start + own_count >= kept) {
    needed = own_start + own_count;
  }
  const bool lost_some = __syncthreads_or(own_start < kept && own_count > bins.capacity);
  const bool ranked = !lost_some && kept <= max_ranked;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *outcome = {found, ranked};
  }
  if (!ranked || kept == 0) {
    return;
  }

  constexpr unsigned groups_in_warp = warp_size / GroupSize;
  const unsigned groups = gridDim.x * (Bins::count / GroupSize);
  const unsigned warp = threadIdx.x / warp_size * gridDim.x + blockIdx.x;
  for (unsigned first = warp * groups_in_warp; first < needed; first += groups) {
    // Groups beyond the end repeat the last corner, so that the warp stays whole.
    const unsigned own = first + threadIdx.x % warp_size / GroupSize;
    const unsigned i = min(own, needed - 1);
    unsigned bin = 0;
    for (unsigned step = Bins::count / 2; step > 0; step /= 2) {
      bin += starts[bin + step] <= i ? step : 0;
    }
    const unsigned start = starts[bin];
    const Corner* const rivals = bins.corners_in(bin);
    const Corner corner = rivals[i - start];
    const unsigned stronger =
        lanes_sum<GroupSize>(count_stronger<GroupSize>(corner, rivals, starts[bin + 1] - start));
    if (threadIdx.x % GroupSize == 0 && own == i && start + stronger < kept) {
      table[start + stronger] = corner;
    }
  }
}

}  // namespace cudavision::susan
