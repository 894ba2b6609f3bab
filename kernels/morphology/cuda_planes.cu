// SPDX-License-Identifier: LGPL-2.1-or-later
// The GPU's work on whole planes, sample by sample.
#include <algorithm>

#include "kernels/core/dispatch.h"
#include "kernels/morphology/fused_plane_copy.cuh"
#include "kernels/morphology/lane.cuh"

namespace cudavision::morphology {
namespace {

constexpr int block_rows = 4;
constexpr int rows_per_thread = 4;

__global__ void copy_kernel(const __grid_constant__ FusedPlaneCopy plane_copy) {
  plane_copy.copy();
}

/// A thread has one vector of a few rows.
using Vectors = Packed<1>[rows_per_thread];

LaunchShape shape_over(const Planes& planes) {
  return {dim3(divide_up(planes.row_bytes(), warp_size * vector_bytes),
               divide_up(planes.height, block_rows * rows_per_thread), planes.count),
          dim3(warp_size, block_rows)};
}

__device__ Lane<1> own_lane(const Planes& planes) {
  return {planes, static_cast<int>(blockIdx.x * warp_size + threadIdx.x) * vector_bytes};
}

__device__ int own_top() { return (blockIdx.y * block_rows + threadIdx.y) * rows_per_thread; }

/// Replaces each word of `own` by `combine` of it and the same word of `planes`.
__device__ void take_in(Vectors& own, const Planes& planes, const auto& combine) {
  Vectors other;
  own_lane(planes).load(own_top(), other);
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
#pragma unroll
    for (int w = 0; w < own[i].size; ++w) {
      own[i].words[w] = combine(own[i].words[w], other[i].words[w]);
    }
  }
}

struct Pictures {
  Planes planes[max_frames];
  int count = 0;
};

template <int Bytes>
__global__ void merge_kernel(const __grid_constant__ Pictures from,
                             const __grid_constant__ Planes to, unsigned flip) {
  const unsigned bits = repeated(to.value_bits, Bytes);
  Vectors maxima;
  for (int n = 0; n < from.count; ++n) {
    take_in(maxima, from.planes[n], [&](unsigned so_far, unsigned word) {
      return larger_samples<Bytes>(so_far, (word ^ flip) & bits);
    });
  }
#pragma unroll
  for (Packed<1>& vector : maxima) {
    vector = vector.flipped(flip);
  }
  own_lane(to).store(own_top(), maxima);
}

template <int Bytes>
__global__ void subtract_kernel(const __grid_constant__ Planes high,
                                const __grid_constant__ Planes low,
                                const __grid_constant__ Planes to, unsigned black) {
  const unsigned bits = repeated(to.value_bits, Bytes);
  Vectors result;
  own_lane(high).load(own_top(), result);
  take_in(result, low, [&](unsigned a, unsigned b) {
    // No sample borrows from or carries into its neighbour.
    const unsigned difference = larger_samples<Bytes>(a & bits, b & bits) - (b & bits);
    return bits - (larger_samples<Bytes>(bits - black, difference) - difference);
  });
  own_lane(to).store(own_top(), result);
}

}  // namespace

void transfer_planes(const Gpu& gpu, const Transfers& transfers) {
  Transfers remaining = transfers;
  const FusedPlaneCopy plane_copy(remaining);
  if (remaining.count > 0) {
    imgproc::transfer(gpu, transfers);
  } else if (transfers.count > 0) {
    constexpr int blocks_per_multiprocessor = 8;
    launch(gpu, copy_kernel,
           {gpu.multiprocessors * blocks_per_multiprocessor, dim3(warp_size, block_rows)},
           plane_copy);
  }
}

void merge(const Gpu& gpu, Extreme extreme, std::span<const Planes> from, const Planes& to) {
  Pictures pictures;
  std::ranges::copy(from, pictures.planes);
  pictures.count = static_cast<int>(from.size());
  with_sample_type(to.sample_bytes, [&](auto sample) {
    launch(gpu, merge_kernel<sizeof sample>, shape_over(to), pictures, to,
           repeated(flip_for(extreme, to), to.sample_bytes));
  });
}

void subtract(const Gpu& gpu, const Planes& high, const Planes& low, unsigned black,
              const Planes& to) {
  with_sample_type(to.sample_bytes, [&](auto sample) {
    launch(gpu, subtract_kernel<sizeof sample>, shape_over(to), high, low, to,
           repeated(black, to.sample_bytes));
  });
}

}  // namespace cudavision::morphology
