// SPDX-License-Identifier: LGPL-2.1-or-later
// Updates that many threads of either processor make at once. Nothing else is ordered by them.
#pragma once

#include "kernels/core/steps.h"
#ifdef __CUDACC__
#include "kernels/core/collectives.cuh"
#endif

namespace cudavision::label {

using Wide = unsigned long long;  // The type that CUDA's atomics take.

/// Gives the value from before.
template <class Sum>
CUDAVISION_HOST_DEVICE Sum atomic_add(Sum& sum, std::type_identity_t<Sum> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&sum, value);
#else
  return std::atomic_ref(sum).fetch_add(value, std::memory_order_relaxed);
#endif
}

CUDAVISION_HOST_DEVICE inline void atomic_or(unsigned& bits, unsigned more) {
#ifdef __CUDA_ARCH__
  atomicOr(&bits, more);
#else
  std::atomic_ref(bits).fetch_or(more, std::memory_order_relaxed);
#endif
}

template <class Value>
CUDAVISION_HOST_DEVICE Value atomic_load(Value& shared) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile Value&>(shared);
#else
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
#endif
}

CUDAVISION_HOST_DEVICE inline void atomic_store(unsigned& shared, unsigned value) {
#ifdef __CUDA_ARCH__
  static_cast<volatile unsigned&>(shared) = value;
#else
  std::atomic_ref(shared).store(value, std::memory_order_relaxed);
#endif
}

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
