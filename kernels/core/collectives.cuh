// SPDX-License-Identifier: LGPL-2.1-or-later
// Reductions, arg-best and scans over a warp or a one-dimensional block, in which every thread
// takes part. Kernels get these from here alone: CUDA 12 miscompiles the hardware's own reductions,
// and cooperative_groups::reduce and CUB's reductions would use them.
#pragma once

#include <cstdint>
#include <cub/block/block_scan.cuh>

#include "kernels/core/launch.cuh"

namespace cudavision {

// Reductions.

/// Gives every lane the values of its group of `Lanes` neighbours, combined.
template <int Lanes = warp_size, class Value, class Combine>
__device__ Value warp_reduce(Value value, const Combine& combine, unsigned callers = whole_warp) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(callers, value, distance));
  }
  return value;
}

template <int Lanes, class Value>
__device__ Value lanes_sum(Value value) {
  return warp_reduce<Lanes>(value, [](Value a, Value b) { return a + b; });
}

template <class Value>
__device__ Value warp_sum(Value value) {
  return lanes_sum<warp_size>(value);
}

template <class Value>
__device__ Value warp_min(Value value) {
  return warp_reduce(value, [](Value a, Value b) { return min(a, b); });
}

template <class Value>
__device__ Value warp_max(Value value) {
  return warp_reduce(value, [](Value a, Value b) { return max(a, b); });
}

// ptxas 12.0 can put the result of these in the wrong half of a pair of registers.
#if __CUDA_ARCH__ >= 800 && __CUDACC_VER_MAJOR__ >= 13
__device__ inline unsigned warp_sum(unsigned value) { return __reduce_add_sync(whole_warp, value); }

__device__ inline unsigned warp_min(unsigned value) { return __reduce_min_sync(whole_warp, value); }

__device__ inline unsigned warp_max(unsigned value) { return __reduce_max_sync(whole_warp, value); }

__device__ inline std::uint64_t warp_min(std::uint64_t value) {
  const unsigned high = warp_min(static_cast<unsigned>(value >> 32));
  return std::uint64_t{high} << 32 |
         warp_min(value >> 32 == high ? static_cast<unsigned>(value) : ~0U);
}
#endif

/// Gives every thread of a block of up to `MaxThreads` the same totals.
template <int MaxThreads, class Value, int Count>
__device__ void block_sum(Value (&values)[Count]) {
  const auto thread = static_cast<int>(threadIdx.x);
  const auto threads = static_cast<int>(blockDim.x);
#pragma unroll
  for (Value& value : values) {
    value = lanes_sum<warp_size>(value);
  }
  if (threads == warp_size) {
    return;
  }
  __shared__ Value of_warp[MaxThreads / warp_size][Count];
  if (thread % warp_size == 0) {
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      of_warp[thread / warp_size][n] = values[n];
    }
  }
  __syncthreads();
#pragma unroll
  for (int n = 0; n < Count; ++n) {
    values[n] = of_warp[0][n];
  }
#pragma unroll 1
  for (int warp = 1; warp < threads / warp_size; ++warp) {
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      values[n] += of_warp[warp][n];
    }
  }
  __syncthreads();
}

// Arg-best. A `Pair` is a struct of a double and a 32-bit index, and `Pair{}` stands for none.

/// Gives every lane the pair with the lowest number, and of those the lowest unsigned index.
template <class Pair>
__device__ Pair warp_arg_min(const Pair& own) {
  const auto& [number, index] = own;
  // Whole numbers in the order of the doubles. Adding 0 makes both zeros alike.
  const auto bits = static_cast<std::uint64_t>(__double_as_longlong(number + 0.0));
  const std::uint64_t rank = bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63;
  const bool is_lowest = rank == warp_min(rank);
  const unsigned first = warp_min(is_lowest ? index : ~0U);
  const int lane = __ffs(__ballot_sync(whole_warp, is_lowest && index == first)) - 1;
  return {__shfl_sync(whole_warp, number, lane), first};
}

/// The same for every thread of a block.
template <class Pair>
__device__ Pair block_arg_min(Pair own) {
  __shared__ double numbers[warp_size];
  __shared__ unsigned indices[warp_size];
  const auto [number, index] = warp_arg_min(own);
  const unsigned lane = threadIdx.x % warp_size;
  if (lane == 0) {
    numbers[threadIdx.x / warp_size] = number;
    indices[threadIdx.x / warp_size] = index;
  }
  __syncthreads();
  return warp_arg_min(lane < blockDim.x / warp_size ? Pair{numbers[lane], indices[lane]} : Pair{});
}

/// Gives every lane the pair that `beats()` all others, for an order of the pair's own.
template <class Pair>
__device__ Pair warp_best(Pair own) {
  for (int step = 1; step < warp_size; step *= 2) {
    const auto [number, index] = own;
    const Pair other{__shfl_xor_sync(whole_warp, number, step),
                     __shfl_xor_sync(whole_warp, index, step)};
    if (other.beats(own)) {
      own = other;
    }
  }
  return own;
}

/// The same for a block, whose first thread stores it. The index is signed.
template <class Pair>
__device__ void store_block_best(Pair own, Pair& result) {
  __shared__ double numbers[warp_size];
  __shared__ int indices[warp_size];
  const auto [number, index] = warp_best(own);
  if (threadIdx.x % warp_size == 0) {
    numbers[threadIdx.x / warp_size] = number;
    indices[threadIdx.x / warp_size] = index;
  }
  __syncthreads();
  if (threadIdx.x < warp_size) {
    const bool filled = threadIdx.x < blockDim.x / warp_size;
    own = warp_best(filled ? Pair{numbers[threadIdx.x], indices[threadIdx.x]} : Pair{});
    if (threadIdx.x == 0) {
      result = own;
    }
  }
}

// Scans of unsigned integers.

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

/// For a block whose size is known at compile time.
template <int Threads>
using FixedBlockScan = cub::BlockScan<unsigned, Threads, cub::BLOCK_SCAN_WARP_SCANS>;

}  // namespace cudavision
