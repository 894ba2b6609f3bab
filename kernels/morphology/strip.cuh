// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for any stencil. A block loads a tile one warp wide into shared memory, and each warp
// runs a Program on a few rows at a time. A second program can follow without leaving the block.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/morphology/cargo.cuh"
#include "kernels/morphology/walks.cuh"

namespace cudavision::morphology {

inline constexpr int strip_max_warps = 16;

struct StripJob {
  struct Stage {
    int code_end = 0;
    int skew = 0;
    int top = 0;
    int height = 1;
    unsigned flip = 0;
  };

  Stage stages[2];
  int stage_count = 0;
  int source_shift = 0;
  int lanes_before = 0;  ///< The lanes at both ends of a warp only feed their neighbours.
  int useful_lanes = 0;
  int tile_rows = 0;
  Walk walk = Walk::leftwards;
  bool accumulate = false;  ///< Whether the output already holds another part's result.
  Instruction code[Program::max_length];

  /// How many rows the first stage yields.
  [[nodiscard]] __host__ __device__ int first_stage_rows() const {
    return divide_up(tile_rows + stages[1].height - 1, strip_rows_per_warp) * strip_rows_per_warp;
  }
  [[nodiscard]] __host__ __device__ int loaded_rows() const {
    return first_stage_rows() + stages[0].height - 1;
  }
  [[nodiscard]] int shared_rows() const {
    return loaded_rows() + (stage_count > 1 ? first_stage_rows() : 0);
  }
};

/// Each thread has all its loads in flight at once, and then puts its own samples in order.
template <int Bytes>
__device__ void load_tile(const Planes& from, int x, int top, int count, unsigned flip, int warp,
                          SharedRows<Bytes> tile) {
  const Lane<Bytes> lane(from, x);
  const int warps = blockDim.y;
  const int first_inside = min(max(-top, 0), count);
  const int end_inside = max(min(from.height - top, count), first_inside);
  const SharedRows<Bytes> first = tile.from(first_inside + warp);
  const uint4* const end = tile.from(end_inside).first;

  const uint4* source = lane.at(top + first_inside + warp);
  const std::ptrdiff_t source_step = from.row_stride / vector_bytes * warps;
#pragma unroll 1
  for (auto row = first; row.first < end; row = row.from(warps), source += source_step) {
#pragma unroll
    for (int i = 0; i < Bytes; ++i) {
      if (i < lane.vectors()) {
        __pipeline_memcpy_async(row.first + i * warp_size, source + i, vector_bytes);
      }
    }
  }
  __pipeline_commit();
#pragma unroll 1
  for (int n = warp; n < count - (end_inside - first_inside); n += warps) {
    tile.store(n < first_inside ? n : n - first_inside + end_inside, {});
  }
  const auto inside = Packed<Bytes>::inside(x, from.width, repeated(from.value_bits, Bytes));
  __pipeline_wait_prior(0);
#pragma unroll 1
  for (auto row = first; row.first < end; row = row.from(warps)) {
    row.store(0, (row.load(0).flipped(flip) & inside).interleaved());
  }
}

template <int Bytes>
__device__ void store_rows(Rows& result, const Lane<Bytes>& lane, int top, unsigned flip,
                           bool accumulate) {
  repeat(accumulate ? 1 : 0, result, [&](int i) {
    return larger(result[i], lane.load(top + i, 0).flipped(flip).interleaved().unpacked());
  });
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    lane.store(top + i, Packed<Bytes>::of(result[i]).deinterleaved().flipped(flip));
  }
}

template <int Bytes, Walk Kind>
__global__ void __launch_bounds__(strip_max_warps* warp_size)
    strip_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                 const __grid_constant__ Cargo cargo, const __grid_constant__ StripJob job) {
  extern __shared__ uint4 shared_vectors[];
  // The shuffle shows the compiler that a warp's threads all take the same branches.
  const int warp = __shfl_sync(whole_warp, threadIdx.y, 0);
  const int lane = static_cast<int>(threadIdx.x) - job.lanes_before;
  const int x = (static_cast<int>(blockIdx.x) * job.useful_lanes + lane) * lane_samples;
  const int tile_top = blockIdx.y * job.tile_rows;

  SharedRows<Bytes> source{shared_vectors + threadIdx.x};
  const SharedRows<Bytes> between = source.from(job.loaded_rows());
  load_tile(from, x + job.source_shift, tile_top + job.stages[0].top + job.stages[1].top,
            job.loaded_rows(), job.stages[0].flip, warp, source);

  for (int s = 0; s < job.stage_count; ++s) {
    __syncthreads();
    const StripJob::Stage& stage = job.stages[s];
    const Code code{job.code, s == 0 ? 0 : job.stages[0].code_end, stage.code_end, stage.skew,
                    stage.height};
    const bool last = s + 1 == job.stage_count;
    const int rows = last ? min(job.tile_rows, to.height - tile_top) : job.first_stage_rows();
    for (int row = warp * strip_rows_per_warp; row < rows;
         row += blockDim.y * strip_rows_per_warp) {
      Rows result;
      walk<Kind>(code, source.from(row), result);
      const Lane<Bytes> output(to, x);
      if (!last) {
        const auto inside =
            Packed<Bytes>::inside(x, to.width, repeated(to.value_bits, Bytes)).interleaved();
        const unsigned flip = stage.flip ^ job.stages[1].flip;
#pragma unroll
        for (int i = 0; i < strip_rows_per_warp; ++i) {
          if (output.has_row(tile_top + job.stages[1].top + row + i)) {
            between.store(row + i, Packed<Bytes>::of(result[i]).flipped(flip) & inside);
          } else {
            between.store(row + i, {});
          }
        }
      } else if (lane >= 0 && lane < job.useful_lanes) {
        store_rows(result, output, tile_top + row, stage.flip, job.accumulate);
      }
    }
    source = between;
  }
  cargo.deliver();
}

}  // namespace cudavision::morphology
