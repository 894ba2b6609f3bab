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
constexpr int gather_block_words = 128;
constexpr int gather_rows = 8;

__global__ void copy_kernel(const __grid_constant__ FusedPlaneCopy plane_copy) {
  plane_copy.copy();
}

/// A thread puts together one word of a few rows. Neighbouring blocks fill different planes, so
/// that the bytes they share are read from memory once.
__global__ void gather_kernel(const __grid_constant__ Transfers transfers) {
  const Transfer& plane = transfers.planes[blockIdx.x];
  const int x = (blockIdx.y * gather_block_words + threadIdx.x) * 4;
  const int top = blockIdx.z * gather_rows;
  const int bytes = min(plane.row_bytes - x, 4);
  const int rows = min(plane.rows - top, gather_rows);
  if (bytes <= 0 || rows <= 0) {
    return;
  }

  unsigned words[gather_rows] = {};
  int repeat = x / plane.period;
  int phase = x % plane.period;
#pragma unroll
  for (int byte = 0; byte < 4; ++byte) {
    const Transfer::Source source = plane.sources[phase];
    const std::uint8_t* from = source.data + top * source.row_stride + repeat * source.step;
#pragma unroll
    for (int i = 0; i < gather_rows; ++i, from += source.row_stride) {
      words[i] += (i < rows ? *from : 0U) << (8 * byte);
    }
    // Past the end of the row, its last byte is read again.
    if (byte + 1 < bytes && ++phase == plane.period) {
      phase = 0;
      ++repeat;
    }
  }

  std::uint8_t* to = plane.data + top * plane.row_stride + x;
  const bool whole_words =
      bytes == 4 && (reinterpret_cast<std::uintptr_t>(to) | plane.row_stride) % 4 == 0;
#pragma unroll
  for (int i = 0; i < gather_rows; ++i, to += plane.row_stride) {
    if (i < rows && whole_words) {
      *reinterpret_cast<unsigned*>(to) = words[i];
    } else if (i < rows) {
#pragma unroll 1
      for (int byte = 0; byte < bytes; ++byte) {
        to[byte] = words[i] >> (8 * byte);
      }
    }
  }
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

void transfer(const Gpu& gpu, const Transfers& transfers) {
  int row_bytes = 0;
  int rows = 0;
  for (int c = 0; c < transfers.count; ++c) {
    row_bytes = std::max(row_bytes, transfers.planes[c].row_bytes);
    rows = std::max(rows, transfers.planes[c].rows);
  }
  Transfers remaining = transfers;
  const FusedPlaneCopy plane_copy(remaining);
  if (remaining.count > 0) {
    const dim3 grid(transfers.count, divide_up(row_bytes, gather_block_words * 4),
                    divide_up(rows, gather_rows));
    launch(gpu, gather_kernel, {grid, gather_block_words}, transfers);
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
