// SPDX-License-Identifier: LGPL-2.1-or-later
// A block makes the table of one tile. Each warp has a run of the values, which it walks in steps
// of four for each lane.
#include "kernels/core/launch.cuh"
#include "kernels/equalize/curves.h"

namespace cudavision::equalize {
namespace {

constexpr unsigned max_block_size = 1024;
constexpr int group_size = 4;

/// The sum over the warp's lanes up to and including this one.
__device__ unsigned running_sum(unsigned own) {
#pragma unroll
  for (unsigned step = 1; step < warp_size; step *= 2) {
    const unsigned lower = __shfl_up_sync(whole_warp, own, step);
    own += threadIdx.x % warp_size >= step ? lower : 0;
  }
  return own;
}

__device__ unsigned of_last_lane(unsigned own) {
  return __shfl_sync(whole_warp, own, warp_size - 1);
}

struct BlockSum {
  unsigned earlier_warps;
  unsigned all;
};

/// Each call in a kernel needs `warp_sums` of its own.
__device__ BlockSum sum_over_block(unsigned own, unsigned (&warp_sums)[warp_size]) {
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  own = running_sum(own);
  if (lane == warp_size - 1) {
    warp_sums[warp] = own;
  }
  __syncthreads();
  const unsigned one_warp = lane < blockDim.x / warp_size ? warp_sums[lane] : 0;
  const unsigned through = running_sum(one_warp);
  return {__shfl_sync(whole_warp, through - one_warp, warp), of_last_lane(through)};
}

/// Calls `visit(first_value, counts)` for each of this thread's groups, in step with its warp.
template <class Visit>
__device__ void for_each_group(const TableJob& job, const Visit& visit) {
  const unsigned steps = job.bins / group_size / blockDim.x;
  const unsigned start = threadIdx.x / warp_size * warp_size * steps + threadIdx.x % warp_size;
  const auto* const groups = reinterpret_cast<const uint4*>(job.counts + blockIdx.x * job.bins);
#pragma unroll 4
  for (unsigned step = 0; step < steps; ++step) {
    const unsigned group = start + step * warp_size;
    const uint4 loaded = __ldg(groups + group);
    const unsigned counts[group_size] = {loaded.x, loaded.y, loaded.z, loaded.w};
    visit(group * group_size, counts);
  }
}

/// Calls `visit(first_value, sums)`, where sums[i] is the weight of all values below the group's
/// ith. `earlier` is that of the values of earlier warps.
template <class Weight, class Visit>
__device__ void accumulate(const TableJob& job, unsigned earlier, const Weight& weight,
                           const Visit& visit) {
  for_each_group(job, [&](unsigned first, const unsigned* counts) {
    unsigned sums[group_size + 1] = {};
#pragma unroll
    for (int i = 0; i < group_size; ++i) {
      sums[i + 1] = sums[i] + weight(first + i, counts[i]);
    }
    const unsigned through = earlier + running_sum(sums[group_size]);
    const unsigned before = through - sums[group_size];
#pragma unroll
    for (unsigned& sum : sums) {
      sum += before;
    }
    earlier = of_last_lane(through);
    visit(first, sums);
  });
}

template <class Weight, class Curve>
__device__ void fill_table(const TableJob& job, unsigned earlier, const Weight& weight,
                           const Curve& curve) {
  accumulate(job, earlier, weight, [&](unsigned first, const unsigned* sums) {
    auto* const kept = reinterpret_cast<float4*>(job.tables + blockIdx.x * job.bins + first);
    const auto level = [&](int i) { return curve.at(first + i, sums[i + 1]); };
    float4 own{level(0), level(1), level(2), level(3)};
    if (job.smooths()) {
      const float4 old = *kept;
      own = {mix(old.x, own.x, job.new_share), mix(old.y, own.y, job.new_share),
             mix(old.z, own.z, job.new_share), mix(old.w, own.w, job.new_share)};
    }
    *kept = own;
  });
}

__global__ void __launch_bounds__(max_block_size)
    make_frame_table(const __grid_constant__ TableJob job) {
  __shared__ unsigned warp_sums[warp_size];
  __shared__ Ends ends;
  unsigned own = 0;
  for_each_group(job, [&](unsigned /*first*/, const unsigned* counts) {
    own += counts[0] + counts[1] + counts[2] + counts[3];
  });
  const unsigned earlier = sum_over_block(own, warp_sums).earlier_warps;

  const auto weight = [](unsigned /*value*/, unsigned count) { return count; };
  // Exactly one value holds each rank.
  accumulate(job, earlier, weight, [&](unsigned first, const unsigned* sums) {
#pragma unroll
    for (int i = 0; i < group_size; ++i) {
      ends.note(job, first + i, sums[i], sums[i + 1]);
    }
  });
  __syncthreads();
  fill_table(job, earlier, weight, FrameCurve(job, ends));
}

__global__ void __launch_bounds__(max_block_size)
    make_tile_table(const __grid_constant__ TableJob job) {
  __shared__ unsigned warp_sums[3][warp_size];
  TileSums own;
  for_each_group(job, [&](unsigned first, const unsigned* counts) {
#pragma unroll
    for (int i = 0; i < group_size; ++i) {
      own.add(job, first + i, counts[i]);
    }
  });
  const BlockSum black = sum_over_block(own.black, warp_sums[0]);
  const BlockSum inner = sum_over_block(own.inner, warp_sums[1]);
  const BlockSum white = sum_over_block(own.white, warp_sums[2]);
  const auto weight = [&](unsigned value, unsigned count) {
    return inner_count(job, value, count);
  };
  fill_table(job, inner.earlier_warps, weight, TileCurve(job, {black.all, inner.all, white.all}));
}

}  // namespace

void make_tables(const Gpu& gpu, const TableJob& job) {
  launch(gpu, job.method == Method::clahe ? make_tile_table : make_frame_table,
         {dim3(job.tiles), lesser(job.bins / group_size, max_block_size)}, job);
}

}  // namespace cudavision::equalize
