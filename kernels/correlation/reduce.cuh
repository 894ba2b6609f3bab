// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <cstdint>

#include "kernels/core/launch.cuh"

namespace cudavision {

/// Gives every lane the whole warp's values, combined.
template <class Value, class Combine>
__device__ Value reduce_warp(Value value, const Combine& combine) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
}

template <class Value>
__device__ Value warp_sum(Value value) {
  return reduce_warp(value, [](Value a, Value b) { return a + b; });
}

template <class Value>
__device__ Value warp_min(Value value) {
  return reduce_warp(value, [](Value a, Value b) { return min(a, b); });
}

template <class Value>
__device__ Value warp_max(Value value) {
  return reduce_warp(value, [](Value a, Value b) { return max(a, b); });
}

// ptxas 12.0 can put the result of these in the wrong half of a pair of registers.
#if __CUDA_ARCH__ >= 800 && __CUDACC_VER_MAJOR__ >= 13
__device__ inline unsigned warp_sum(unsigned value) { return __reduce_add_sync(whole_warp, value); }

__device__ inline unsigned warp_min(unsigned value) { return __reduce_min_sync(whole_warp, value); }

__device__ inline std::uint64_t warp_min(std::uint64_t value) {
  const unsigned high = warp_min(static_cast<unsigned>(value >> 32));
  return std::uint64_t{high} << 32 |
         warp_min(value >> 32 == high ? static_cast<unsigned>(value) : ~0U);
}
#endif

}  // namespace cudavision
