// SPDX-License-Identifier: LGPL-2.1-or-later
// A row of the grid makes the table of one tile. Each warp has a run of the values, which it walks
// in steps of four for each lane. Every block sums all the steps, and fills in its share of them.
#include <algorithm>
#include <bit>

#include "kernels/core/collectives.cuh"
#include "kernels/equalize/curves.h"

namespace cudavision::equalize {
namespace {

constexpr unsigned max_block_size = 1024;
constexpr int group_size = 4;

struct Steps {
  __device__ static Steps all(const TableJob& job) {
    return {0, job.bins / group_size / blockDim.x};
  }

  __device__ static Steps own(const TableJob& job) {
    const unsigned share = all(job).end / gridDim.x;
    return {blockIdx.x * share, (blockIdx.x + 1) * share};
  }

  unsigned begin;
  unsigned end;
};

/// Calls `visit(step, first_value, counts)` for each of this thread's groups, with its whole warp.
template <class Visit>
__device__ void for_each_group(const TableJob& job, const Steps& steps, const Visit& visit) {
  const unsigned start =
      threadIdx.x / warp_size * warp_size * Steps::all(job).end + threadIdx.x % warp_size;
  const auto* const groups = reinterpret_cast<const uint4*>(job.counts + blockIdx.y * job.bins);
#pragma unroll 4
  for (unsigned step = steps.begin; step < steps.end; ++step) {
    const unsigned group = start + step * warp_size;
    const uint4 loaded = __ldg(groups + group);
    const unsigned counts[group_size] = {loaded.x, loaded.y, loaded.z, loaded.w};
    visit(step, group * group_size, counts);
  }
}

/// Calls `visit(first_value, sums)`, where sums[i] is the weight of all values below the group's
/// ith. `earlier` is that of the values before the warp's first step.
template <class Weight, class Visit>
__device__ void accumulate(const TableJob& job, const Steps& steps, unsigned earlier,
                           const Weight& weight, const Visit& visit) {
  for_each_group(job, steps, [&](unsigned /*step*/, unsigned first, const unsigned* counts) {
    unsigned sums[group_size + 1] = {};
#pragma unroll
    for (int i = 0; i < group_size; ++i) {
      sums[i + 1] = sums[i] + weight(first + i, counts[i]);
    }
    const unsigned through = earlier + warp_inclusive_scan(sums[group_size]);
    const unsigned before = through - sums[group_size];
#pragma unroll
    for (unsigned& sum : sums) {
      sum += before;
    }
    earlier = of_last_lane(through);
    visit(first, sums);
  });
}

/// `skipped` is the weight that this thread met before the block's own steps.
template <class Weight, class Curve>
__device__ void fill_table(const TableJob& job, unsigned earlier_warps, unsigned skipped,
                           const Weight& weight, const Curve& curve) {
  const unsigned earlier = earlier_warps + of_last_lane(warp_inclusive_scan(skipped));
  accumulate(job, Steps::own(job), earlier, weight, [&](unsigned first, const unsigned* sums) {
    auto* const kept = reinterpret_cast<float4*>(job.tables + blockIdx.y * job.bins + first);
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
  const unsigned first_own = Steps::own(job).begin;
  unsigned own = 0;
  unsigned skipped = 0;
  for_each_group(job, Steps::all(job),
                 [&](unsigned step, unsigned /*first*/, const unsigned* counts) {
                   own += counts[0] + counts[1] + counts[2] + counts[3];
                   skipped = step < first_own ? own : skipped;
                 });
  const BlockSum pixels = block_scan(own, warp_sums);
  const unsigned earlier = pixels.earlier_warps;
  const unsigned in_warp = of_last_lane(pixels.in_warp);

  const auto weight = [](unsigned /*value*/, unsigned count) { return count; };
  // Exactly one value holds each rank.
  if (job.low_rank - earlier < in_warp || job.high_rank - earlier < in_warp) {
    accumulate(job, Steps::all(job), earlier, weight, [&](unsigned first, const unsigned* sums) {
#pragma unroll
      for (int i = 0; i < group_size; ++i) {
        ends.note(job, first + i, sums[i], sums[i + 1]);
      }
    });
  }
  __syncthreads();
  fill_table(job, earlier, skipped, weight, FrameCurve(job, ends));
}

__global__ void __launch_bounds__(max_block_size)
    make_tile_table(const __grid_constant__ TableJob job) {
  __shared__ unsigned warp_sums[3][warp_size];
  const unsigned first_own = Steps::own(job).begin;
  TileSums own;
  unsigned skipped = 0;
  for_each_group(job, Steps::all(job), [&](unsigned step, unsigned first, const unsigned* counts) {
#pragma unroll
    for (int i = 0; i < group_size; ++i) {
      own.add(job, first + i, counts[i]);
    }
    skipped = step < first_own ? own.inner : skipped;
  });
  const BlockSum black = block_scan(own.black, warp_sums[0]);
  const BlockSum inner = block_scan(own.inner, warp_sums[1]);
  const BlockSum white = block_scan(own.white, warp_sums[2]);
  const auto weight = [&](unsigned value, unsigned count) {
    return inner_count(job, value, count);
  };
  fill_table(job, inner.earlier_warps, skipped, weight,
             TileCurve(job, {black.all, inner.all, white.all}));
}

}  // namespace

void make_tables(const Gpu& gpu, const TableJob& job) {
  const unsigned block_size = std::min(job.bins / group_size, max_block_size);
  const unsigned blocks_per_tile = std::bit_floor(
      std::clamp<unsigned>(gpu.multiprocessors / job.tiles, 1, job.bins / group_size / block_size));
  launch(gpu, job.method == Method::clahe ? make_tile_table : make_frame_table,
         {dim3(blocks_per_tile, job.tiles), block_size}, job);
}

}  // namespace cudavision::equalize
