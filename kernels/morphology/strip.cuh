// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for any stencil. A block loads a tile one warp wide into shared memory, and each warp
// runs a Program on a few rows at a time. A second program can follow without leaving the block.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/morphology/cargo.cuh"
#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

inline constexpr int strip_rows_per_warp = 4;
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
  bool nested = false;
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

/// One lane's part of the rows in shared memory.
template <int Bytes>
struct SharedRows {
  static constexpr int row_vectors = warp_size * Bytes;

  uint4* first;

  [[nodiscard]] __device__ SharedRows from(int row) const { return {first + row * row_vectors}; }

  [[nodiscard]] __device__ Packed<Bytes> load(int row) const {
    Packed<Bytes> packed;
    packed.load(from(row).first, Bytes, warp_size);
    return packed;
  }

  __device__ Row operator[](int row) const { return load(row).unpacked(); }

  __device__ void store(int row, const Packed<Bytes>& packed) const {
    packed.store(from(row).first, Bytes, warp_size);
  }
};

using Rows = Row[strip_rows_per_warp];

/// Each column[i] takes in `length` rows from row i on.
template <int Bytes>
__device__ void add_rows(Rows& column, SharedRows<Bytes> rows, int length) {
  static_assert(strip_rows_per_warp == 4);
  if (length <= 2) {
#pragma unroll 1
    for (int row = 0; row < length; ++row) {
#pragma unroll
      for (int i = 0; i < strip_rows_per_warp; ++i) {
        column[i] = larger(column[i], rows[row + i]);
      }
    }
    return;
  }
  // The rows from 3 to length - 1 serve all four, and are read once.
  Row common = length % 2 == 0 ? rows[length - 1] : Row{};
#pragma unroll 2
  for (int row = 3; row + 1 < length; row += 2) {
    common = larger(common, rows[row], rows[row + 1]);
  }
  const Row upper = larger(common, rows[1], rows[2]);
  const Row lower = larger(common, rows[length], rows[length + 1]);
  column[0] = larger(column[0], upper, rows[0]);
  column[1] = larger(column[1], upper, rows[length]);
  column[2] = larger(column[2], lower, rows[2]);
  column[3] = larger(column[3], lower, rows[length + 2]);
}

/// Each column takes in its two neighbours, which saves reading all but the outermost rows.
__device__ inline void grow(Rows& column, Row above, const Row& below) {
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    const Row own = column[i];
    column[i] = larger(above, own, i + 1 < strip_rows_per_warp ? column[i + 1] : below);
    above = own;
  }
}

/// Replaces each row of `result` by `next(i)`, `count` times.
__device__ void repeat(int count, Rows& result, const auto& next) {
#pragma unroll 1
  for (; count > 0; --count) {
#pragma unroll
    for (int i = 0; i < strip_rows_per_warp; ++i) {
      result[i] = next(i);
    }
  }
}

/// A switch over opcodes would have the compiler copy all registers at each instruction.
template <int Bytes, bool Nested>
__device__ void run_program(const StripJob& job, int s, SharedRows<Bytes> rows, Rows& result) {
  Rows column;
#pragma unroll 1
  for (int next = s == 0 ? 0 : job.stages[0].code_end; next < job.stages[s].code_end; ++next) {
    const Instruction step = job.code[next];
    if constexpr (Nested) {
      add_rows(column, rows.from(step.top), step.growth > 0 ? 0 : step.length);
#pragma unroll 1
      for (int n = 1; n <= step.growth; ++n) {
        grow(column, rows[step.top - n],
             rows[step.top + step.length + strip_rows_per_warp - 2 + n]);
      }
      repeat(step.moves, result, [&](int i) {
        return larger(column[i], shifted<1>(result[i]), shifted<-1>(result[i]));
      });
      repeat(step.threes, result, [&](int i) { return widened<3>(result[i]); });
      repeat(step.eights, result, [&](int i) { return widened<8>(result[i]); });
#pragma unroll 1
      for (int done = 0; done < step.lanes;) {
        const int jump = min(step.lanes - done, 2 * done + 1);
        repeat(1, result, [&](int i) { return widened_by_lanes(result[i], jump); });
        done += jump;
      }
    } else {
      repeat(step.clear ? 1 : 0, column, [](int /*i*/) { return Row{}; });
      add_rows(column, rows.from(step.top), step.length);
      repeat(step.moves, result, [&](int i) { return larger(column[i], shifted<1>(result[i])); });
    }
  }
  const int skew = job.stages[s].skew;
  if constexpr (Nested) {
    repeat(skew, result, [&](int i) { return larger(result[i], shifted<1>(result[i])); });
    repeat(-skew, result, [&](int i) { return larger(result[i], shifted<-1>(result[i])); });
  } else {
    repeat(skew, result, [&](int i) { return shifted<-1>(result[i]); });
  }
}

/// Each thread has all its loads in flight at once, and then puts its own samples in order.
template <int Bytes>
__device__ void load_tile(const Planes& from, int x, int top, int count, unsigned flip, int warp,
                          SharedRows<Bytes> tile) {
  const Lane<Bytes> lane(from, x);
  const int warps = blockDim.y;
#pragma unroll 2
  for (int row = warp; row < count; row += warps) {
#pragma unroll
    for (int i = 0; i < Bytes; ++i) {
      if (i < lane.vectors_in(top + row)) {
        __pipeline_memcpy_async(tile.from(row).first + i * warp_size, lane.at(top + row) + i,
                                vector_bytes);
      }
    }
  }
  __pipeline_commit();
  const auto inside = Packed<Bytes>::inside(x, from.width, repeated(from.value_bits, Bytes));
  __pipeline_wait_prior(0);
#pragma unroll 2
  for (int row = warp; row < count; row += warps) {
    const Packed<Bytes> loaded =
        lane.has_row(top + row) ? tile.load(row) : Packed<Bytes>::all(flip);
    tile.store(row, (loaded.flipped(flip) & inside).interleaved());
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

template <int Bytes, bool Nested>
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
    const bool last = s + 1 == job.stage_count;
    const int rows = last ? min(job.tile_rows, to.height - tile_top) : job.first_stage_rows();
    for (int row = warp * strip_rows_per_warp; row < rows;
         row += blockDim.y * strip_rows_per_warp) {
      Rows result;
      run_program<Bytes, Nested>(job, s, source.from(row), result);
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
