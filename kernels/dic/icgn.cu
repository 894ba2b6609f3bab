// SPDX-License-Identifier: LGPL-2.1-or-later
// Affine IC-GN for whole squares on the GPU, with a block for each point.
#include <new>

#include "kernels/core/bands.cuh"
#include "kernels/core/collectives.cuh"
#include "kernels/core/dispatch.h"
#include "kernels/dic/column.cuh"
#include "kernels/dic/first_pass.h"

namespace cudavision::dic {
namespace {

constexpr int max_group_size = 256;

constexpr int sums_count = 3 + AffineWarp::parameters;

/// Adds up a warp's sums. At each step, partners swap half of what they have left to add.
__device__ void add_up(AffineSums sums, float (&total)[sums_count]) {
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

/// A block makes the AffineSums of a point, and one of its threads takes the steps between them. A
/// few points need many times the usual number, and would hold the frame up on a warp each.
template <class Pixel, int Taps>
__global__ void __launch_bounds__(max_group_size, Taps == cubic_basis.taps ? 3 : 2)
    icgn_kernel(const Band band, const __grid_constant__ Job job) {
  alignas(float4) __shared__ std::byte storage[sizeof(Refiner)];
  __shared__ float of_warp[max_group_size / warp_size][sums_count];

  const auto index = static_cast<int>(band.x());
  if (job.masks.data != nullptr && job.points[index].is_cut) {
    return;
  }
  const unsigned warps = blockDim.x / warp_size;
  // A multiprocessor's warps share out its schedulers, so the leader is not always in the first.
  const bool warp_leads = threadIdx.x / warp_size == blockIdx.x % warps;
  const unsigned lane = threadIdx.x % warp_size;
  const bool leads = warp_leads && lane == 0;
  if (leads) {
    new (storage) Refiner(job, index);
  }
  const Subset<Pixel> subset = pattern_of(job, index).as<Pixel>();
  const int pivot = job.reference_sums[index].pivot;
  [[maybe_unused]] ColumnPiece piece;  // nvcc 12.0 does not see its use.
  if (job.peaks[index].exists()) {
    piece = ColumnPiece(subset, pivot, job.square, threadIdx.x);
  }
  const unsigned pieces = ColumnPiece::count_in(job.square);
  __syncthreads();

  Refiner& refiner = *reinterpret_cast<Refiner*>(storage);
  while (refiner.is_busy()) {
    AffineSums sums;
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

void locate_by_icgn(const Gpu& gpu, const Job& job) {
  const int warps = divide_up(ColumnPiece::count_in(job.square), warp_size);
  const int turns = divide_up(warps * warp_size, max_group_size);
  with_sample_type(job.first.bytes, [&](auto pixel) {
    launch_in_bands(gpu, icgn_kernel_for<decltype(pixel)>(job.spline.basis),
                    {dim3(job.count), dim3(divide_up(warps, turns) * warp_size)},
                    job.work_per_pass() * max_iterations, job);
  });
}

}  // namespace cudavision::dic
