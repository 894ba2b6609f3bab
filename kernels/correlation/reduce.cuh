// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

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

}  // namespace cudavision
