// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for any stencil. A block loads a tile one warp wide into shared memory, and each warp
// runs a Program on a few rows at a time. A second program can follow without leaving the block.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/morphology/fused_plane_copy.cuh"
#include "kernels/morphology/walks.cuh"

namespace cudavision::morphology {

inline constexpr int strip_max_warps = 16;

/// For how many warps a multiprocessor's registers must suffice.
__host__ __device__ constexpr int resident_warps(int sample_bytes, Walk walk) {
  return sample_bytes == 1 && walk == Walk::box ? 24 : strip_max_warps;
}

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
  int first_tile = 0;  ///< Down the picture, of this launch.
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
  /// Where those start, from the top of the tile.
  [[nodiscard]] __device__ int loaded_top() const { return stages[0].top + stages[1].top; }
  [[nodiscard]] __device__ Code code_of(int stage) const {
    return {code, stage == 0 ? 0 : stages[0].code_end, stages[stage].code_end, stages[stage].skew,
            stages[stage].height};
  }
};

/// Where a thread works.
struct StripPosition {
  __device__ explicit StripPosition(const StripJob& job)
      // The shuffle shows the compiler that a warp's threads all take the same branches.
      : warp(__shfl_sync(whole_warp, threadIdx.y, 0)),
        x((blockIdx.x * job.useful_lanes + threadIdx.x - job.lanes_before) * lane_samples),
        top((job.first_tile + blockIdx.y) * job.tile_rows),
        is_useful(threadIdx.x - job.lanes_before < static_cast<unsigned>(job.useful_lanes)) {}

  [[nodiscard]] __device__ int first_row() const { return warp * strip_rows_per_warp; }

  int warp;
  int x;
  int top;  ///< Of the tile.
  bool is_useful;
};

/// Calls `move` with the size of the pieces in which a warp can move the rows of `planes`.
__device__ void with_piece_bytes(const Planes& planes, const auto& move) {
  if (planes.whole_vectors) [[likely]] {
    move(vector_bytes);
  } else {
    move(word_bytes);
  }
}

/// A lane has `Vectors` vectors of each row, which shared memory holds `spacing` vectors apart. All
/// loads are in flight at once, and then each thread puts its own samples in `order`.
template <int Vectors, int Bytes>
__device__ void load_tile(const Planes& from, const StripJob& job, const StripPosition& position,
                          SharedRows<Bytes> tile, int spacing, const auto& order) {
  const int lane = threadIdx.x;
  const int warps = blockDim.y;
  const int top = position.top + job.loaded_top();
  const int count = job.loaded_rows();
  const int first_inside = min(max(-top, 0), count);
  const int end_inside = max(min(from.height - top, count), first_inside);
  const int first = first_inside + position.warp;

  // Neighbouring threads fetch neighbouring pieces, whichever lane those belong to.
  const auto fetch = [&](int piece_bytes) {
    const int start = (position.x + job.source_shift - lane * lane_samples) * Vectors;
#pragma unroll 1
    for (int n = 0; n < Vectors * vector_bytes / piece_bytes; ++n) {
      const unsigned byte = (n * warp_size + lane) * piece_bytes;
      const unsigned vector = byte / vector_bytes;
      const int offset = start + static_cast<int>(byte);
      const bool inside = offset >= 0 && offset < from.row_bytes();
      const std::uint8_t* source = from.row(blockIdx.z, top + first) + offset;
      uint4* target = tile.from(first).first - lane + vector % Vectors * spacing + vector / Vectors;
#pragma unroll 1
      for (int row = first; row < end_inside; row += warps) {
        if (inside) {
          __pipeline_memcpy_async(reinterpret_cast<std::uint8_t*>(target) + byte % vector_bytes,
                                  source, piece_bytes);
        }
        source += std::ptrdiff_t{from.row_stride} * warps;
        target += tile.row_vectors * warps;
      }
    }
  };
  with_piece_bytes(from, fetch);
  __pipeline_commit();
#pragma unroll 1
  for (int n = position.warp; n < count - (end_inside - first_inside); n += warps) {
    Packed<Vectors>().store(tile.from(n < first_inside ? n : n - first_inside + end_inside).first,
                            Vectors, spacing);
  }
  __pipeline_wait_prior(0);
  __syncwarp();
  const uint4* const end = tile.from(end_inside).first;
#pragma unroll 1
  for (auto row = tile.from(first); row.first < end; row = row.from(warps)) {
    Packed<Vectors> own;
    own.load(row.first, Vectors, spacing);
    order(own).store(row.first, Vectors, spacing);
  }
}

/// Leaves the first stage's results from `row` on for the second, with 0 outside the frame.
template <int Bytes>
__device__ void pass_on(const Rows& result, const Planes& frame, int width, const StripJob& job,
                        const StripPosition& position, int row, SharedRows<Bytes> to) {
  const auto inside =
      Packed<Bytes>::inside(position.x, width, repeated(frame.value_bits, Bytes)).interleaved();
  const unsigned flip = job.stages[0].flip ^ job.stages[1].flip;
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    if (const int y = position.top + job.stages[1].top + row + i; y >= 0 && y < frame.height) {
      to.store(i, Packed<Bytes>::of(result[i]).flipped(flip) & inside);
    } else {
      to.store(i, {});
    }
  }
}

template <int Bytes>
__device__ void store_rows(Rows& result, const Lane<Bytes>& lane, int top, unsigned flip,
                           bool accumulate) {
  repeat(accumulate ? 1 : 0, result, [&](int i) {
    return larger(result[i], lane.load(top + i).flipped(flip).interleaved().unpacked());
  });
  Packed<Bytes> rows[strip_rows_per_warp];
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    rows[i] = Packed<Bytes>::of(result[i]).deinterleaved().flipped(flip);
  }
  lane.store(top, rows);
}

template <int Bytes, Walk Kind>
__global__ void __launch_bounds__(resident_warps(Bytes, Kind) * warp_size, 1)
    strip_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                 const __grid_constant__ FusedPlaneCopy plane_copy,
                 const __grid_constant__ StripJob job) {
  extern __shared__ uint4 shared_vectors[];
  const StripPosition position(job);
  SharedRows<Bytes> source{shared_vectors + threadIdx.x};
  const SharedRows<Bytes> between = source.from(job.loaded_rows());
  load_tile<Bytes>(from, job, position, source, warp_size, [&](const Packed<Bytes>& samples) {
    const auto inside = Packed<Bytes>::inside(position.x + job.source_shift, from.width,
                                              repeated(from.value_bits, Bytes));
    return (samples.flipped(job.stages[0].flip) & inside).interleaved();
  });

  for (int s = 0; s < job.stage_count; ++s) {
    __syncthreads();
    const Code code = job.code_of(s);
    const bool last = s + 1 == job.stage_count;
    const int rows = last ? min(job.tile_rows, to.height - position.top) : job.first_stage_rows();
    for (int row = position.first_row(); row < rows; row += blockDim.y * strip_rows_per_warp) {
      Rows result;
      walk<Kind>(code, source.from(row), result);
      if (!last) {
        pass_on(result, to, to.width, job, position, row, between.from(row));
      } else if (position.is_useful) {
        store_rows(result, Lane<Bytes>(to, position.x), position.top + row, job.stages[s].flip,
                   job.accumulate);
      }
    }
    source = between;
  }
  plane_copy.copy();
}

}  // namespace cudavision::morphology
