// SPDX-License-Identifier: LGPL-2.1-or-later
// Sums and lists that many threads fill at once.
#pragma once

#include "kernels/core/steps.h"
#ifdef __CUDACC__
#include "kernels/core/collectives.cuh"
#endif

namespace cudavision::label {

using Wide = unsigned long long;  // The type that CUDA's atomics take.

/// Takes `count` places of a list that has `size` so far, and gives the first. The order of a list
/// differs between runs, so no result may depend on it. A GPU's blocks must be one-dimensional.
CUDAVISION_HOST_DEVICE inline unsigned take_places(unsigned& size, unsigned count) {
#ifdef __CUDA_ARCH__
  // Atomics on one address take turns, so lanes that arrive together share one.
  if (__activemask() == whole_warp) {
    const unsigned through = warp_inclusive_scan(count);
    const bool adds = threadIdx.x % warp_size == warp_size - 1 && through > 0;
    return of_last_lane(adds ? atomicAdd(&size, through) : 0U) + through - count;
  }
#endif
  return count > 0 ? atomic_add(size, count) : 0;
}

}  // namespace cudavision::label
