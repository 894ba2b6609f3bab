// SPDX-License-Identifier: LGPL-2.1-or-later
// Running sums of unsigned integers over a warp or a block, in which every thread takes part.
#pragma once

#include "kernels/core/launch.cuh"

namespace cudavision {

/// The sum over the warp's lanes up to and including this one.
template <class Sum>
__device__ Sum warp_inclusive_scan(Sum own) {
#pragma unroll
  for (unsigned step = 1; step < warp_size; step *= 2) {
    const Sum lower = __shfl_up_sync(whole_warp, own, step);
    own += threadIdx.x % warp_size >= step ? lower : 0;
  }
  return own;
}

template <class Sum>
__device__ Sum of_last_lane(Sum own) {
  return __shfl_sync(whole_warp, own, warp_size - 1);
}

template <class Sum>
struct BlockSum {
  Sum earlier_warps;
  Sum in_warp;  ///< Up to and including this lane.
  Sum all;

  [[nodiscard]] __device__ Sum through() const { return earlier_warps + in_warp; }
};

/// Each call in a kernel needs `warp_sums` of its own, in shared memory.
template <class Sum>
__device__ BlockSum<Sum> block_scan(Sum own, Sum (&warp_sums)[warp_size]) {
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  own = warp_inclusive_scan(own);
  if (lane == warp_size - 1) {
    warp_sums[warp] = own;
  }
  __syncthreads();
  const Sum one_warp = lane < blockDim.x / warp_size ? warp_sums[lane] : 0;
  const Sum through = warp_inclusive_scan(one_warp);
  return {__shfl_sync(whole_warp, through - one_warp, warp), own, of_last_lane(through)};
}

}  // namespace cudavision
