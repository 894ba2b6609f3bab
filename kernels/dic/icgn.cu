// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps that take a block for each point.
#include <climits>
#include <new>

#include "kernels/core/bands.cuh"
#include "kernels/core/collectives.cuh"
#include "kernels/core/dispatch.h"
#include "kernels/core/group.h"
#include "kernels/dic/column.cuh"
#include "kernels/dic/steps.h"

namespace cudavision::dic {
namespace {

constexpr int max_group_size = 256;

/// A warp for each point wastes least, but a few points are done sooner by larger groups.
int group_size(const Gpu& gpu, const Job& job) {
  constexpr int enough_threads_per_multiprocessor = 3072;
  constexpr int min_pixels_per_thread = 3;
  int size = warp_size;
  while (size < max_group_size &&
         job.count * size < gpu.multiprocessors * enough_threads_per_multiprocessor &&
         2 * size * min_pixels_per_thread <= job.square.size * job.square.size) {
    size *= 2;
  }
  return size;
}

/// Of one pass over a point's subset, with the sums that follow it.
double work_per_pass(const Job& job) {
  constexpr double work_per_pixel = 80;
  constexpr int overhead_in_pixels = 200;
  return work_per_pixel * (job.square.size * job.square.size + overhead_in_pixels);
}

/// The length of pieces that gives the busiest thread least to do.
int piece_rows(int subset, int group) {
  constexpr int start_cost_in_rows = 2;
  int best = subset;
  int min_cost = INT_MAX;
  for (int rows = subset; rows > 0; --rows) {
    const int turns = divide_up(subset * divide_up(subset, rows), group);
    if (const int cost = turns * (rows + start_cost_in_rows); cost < min_cost) {
      min_cost = cost;
      best = rows;
    }
  }
  return best;
}

template <class Pixel>
__global__ void __launch_bounds__(max_group_size)
    subset_kernel(const Band band, const __grid_constant__ Job job) {
  take_subset<Pixel>(BlockGroup<BlockSize::at_most, max_group_size>{}, job,
                     static_cast<int>(band.x()));
}

constexpr int sums_count = 3 + warp_parameters;

/// Adds up a warp's sums. At each step, partners swap half of what they have left to add.
__device__ void add_up(WarpedSums sums, float (&total)[sums_count]) {
  constexpr int halved = 8;
  static_assert(sums_count == halved + 1);
  const unsigned lane = threadIdx.x % warp_size;
#pragma unroll
  for (int half = halved / 2; half > 0; half /= 2) {
    const bool is_upper = (lane & 4 * half) != 0;
#pragma unroll
    for (int n = 0; n < half; ++n) {
      const float kept = is_upper ? sums.all[half + n] : sums.all[n];
      const float given = is_upper ? sums.all[n] : sums.all[half + n];
      sums.all[n] = kept + __shfl_xor_sync(whole_warp, given, 4 * half);
    }
  }
  sums.all[0] += __shfl_xor_sync(whole_warp, sums.all[0], 2);
  sums.all[0] += __shfl_xor_sync(whole_warp, sums.all[0], 1);
  const float last = warp_sum(sums.all[halved]);
  if (lane % 4 == 0) {
    total[lane / 4] = sums.all[0];
  }
  if (lane == 0) {
    total[halved] = last;
  }
}

/// A block makes the WarpedSums of a point, and one of its threads takes the steps between them. A
/// few points need many times the usual number, and would hold the frame up on a warp each.
template <class Pixel, int Taps>
__global__ void __launch_bounds__(max_group_size, Taps == cubic_basis.taps ? 3 : 2)
    icgn_kernel(const Band band, const __grid_constant__ Job job) {
  alignas(float4) __shared__ std::byte storage[sizeof(Refiner)];
  __shared__ float of_warp[max_group_size / warp_size][sums_count];

  const auto index = static_cast<int>(band.x());
  const unsigned warps = blockDim.x / warp_size;
  // A multiprocessor's warps share out its schedulers, so the leader is not always in the first.
  const bool warp_leads = threadIdx.x / warp_size == blockIdx.x % warps;
  const unsigned lane = threadIdx.x % warp_size;
  const bool leads = warp_leads && lane == 0;
  if (leads) {
    new (storage) Refiner(job, index);
  }
  const Subset<Pixel> subset = subset_of<Pixel>(job, index, job.points[index]);
  const int pivot = job.reference_sums[index].pivot;
  [[maybe_unused]] ColumnPiece piece;  // nvcc 12.0 does not see its use.
  if (job.peaks[index].exists()) {
    piece = ColumnPiece(subset, pivot, job.square, threadIdx.x);
  }
  const unsigned pieces = ColumnPiece::count_in(job.square);
  __syncthreads();

  Refiner& refiner = *reinterpret_cast<Refiner*>(storage);
  while (refiner.is_busy()) {
    WarpedSums sums;
    for (unsigned first = 0; first < pieces; first += blockDim.x) {
      if (pieces > blockDim.x) {
        piece = ColumnPiece(subset, pivot, job.square, first + threadIdx.x);
      }
      piece.compare<Taps>(refiner.pairing(subset, job.spline), job.square, sums);
    }
    add_up(sums, of_warp[threadIdx.x / warp_size]);
    __syncthreads();
    if (warp_leads) {
      float total = 0;
#pragma unroll
      for (unsigned warp = 0; warp < max_group_size / warp_size; ++warp) {
        total += warp < warps ? of_warp[warp][lane % sums_count] : 0;
      }
#pragma unroll
      for (int n = 0; n < sums_count; ++n) {
        sums.all[n] = __shfl_sync(whole_warp, total, n);
      }
      if (leads) {
        refiner.take(job, index, sums);
      }
    }
    __syncthreads();
  }
  if (leads) {
    conclude(job, index, refiner.best());
  }
}

template <class Pixel>
auto icgn_kernel_for(const Basis& basis) {
  return basis.taps == cubic_basis.taps ? icgn_kernel<Pixel, cubic_basis.taps>
                                        : icgn_kernel<Pixel, quintic_basis.taps>;
}

}  // namespace

void take_subsets(const Gpu& gpu, const Job& job) {
  const int group = group_size(gpu, job);
  Job shared_out = job;
  shared_out.square.piece_rows = piece_rows(job.square.size, group);
  with_sample_type(job.frame.bytes, [&](auto pixel) {
    launch_in_bands(gpu, subset_kernel<decltype(pixel)>, {dim3(job.count), dim3(group)},
                    work_per_pass(job), shared_out);
  });
}

void locate_by_icgn(const Gpu& gpu, const Job& job) {
  imgproc::prefilter(gpu, job.frame, job.spline);
  const int warps = divide_up(ColumnPiece::count_in(job.square), warp_size);
  const int turns = divide_up(warps * warp_size, max_group_size);
  with_sample_type(job.frame.bytes, [&](auto pixel) {
    launch_in_bands(gpu, icgn_kernel_for<decltype(pixel)>(job.spline.basis),
                    {dim3(job.count), dim3(divide_up(warps, turns) * warp_size)},
                    work_per_pass(job) * max_iterations, job);
  });
}

}  // namespace cudavision::dic
