// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for any stencil. A block loads a tile one warp wide into shared memory, and each warp
// runs a Program on a few rows at a time. A second program can follow without leaving the block.
#pragma once

#include "kernels/morphology/cargo.cuh"
#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

inline constexpr int strip_rows_per_warp = 4;
inline constexpr int strip_max_warps = 16;

struct StripJob {
  struct Stage {
    int code_end = 0;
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

  __device__ Row operator[](int row) const {
    Packed<Bytes> packed;
    packed.load(from(row).first, Bytes, warp_size);
    return packed.unpacked();
  }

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
#pragma unroll
    for (int i = 0; i < strip_rows_per_warp; ++i) {
      column[i] = length == 1 ? larger(column[i], rows[i]) : larger(column[i], rows[i], rows[i + 1]);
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

template <int Bytes>
__device__ void run_program(const StripJob& job, int begin, int end, SharedRows<Bytes> rows,
                            Rows& result) {
  Rows column;
  for (int next = begin; next < end; ++next) {
    const Instruction instruction = job.code[next];
    const auto repeat = [&](int count, const auto& update) {
#pragma unroll 1
      do {
#pragma unroll
        for (int i = 0; i < strip_rows_per_warp; ++i) {
          result[i] = update(result[i], column[i]);
        }
      } while (--count > 0);
    };
    using In = const Row&;
    switch (instruction.opcode) {
      case Opcode::clear:
#pragma unroll
        for (Row& row : column) {
          row = {};
        }
        break;
      case Opcode::add_rows:
        add_rows(column, rows.from(instruction.top), instruction.bottom - instruction.top + 1);
        break;
      case Opcode::grow:
#pragma unroll 1
        for (int n = 1; n <= instruction.count; ++n) {
          grow(column, rows[instruction.top - n],
               rows[instruction.bottom + strip_rows_per_warp - 1 + n]);
        }
        break;
      case Opcode::take:
        repeat(1, [](In, In own) { return own; });
        break;
      case Opcode::spread:
        repeat(instruction.count,
               [](In row, In own) { return larger(shifted<-1>(row), shifted<1>(row), own); });
        break;
      case Opcode::widen_3:
        repeat(instruction.count, [](In row, In) { return widened<3>(row); });
        break;
      case Opcode::widen_8:
        repeat(instruction.count, [](In row, In) { return widened<8>(row); });
        break;
      case Opcode::widen_lanes:
        repeat(1, [&](In row, In) { return widened_by_lanes(row, instruction.count); });
        break;
      case Opcode::widen_left:
        repeat(instruction.count, [](In row, In) { return larger(shifted<-1>(row), row); });
        break;
      case Opcode::widen_right:
        repeat(instruction.count, [](In row, In) { return larger(row, shifted<1>(row)); });
        break;
      case Opcode::advance:
        repeat(instruction.count, [](In row, In own) { return larger(shifted<1>(row), own); });
        break;
      case Opcode::retreat:
        repeat(instruction.count, [](In row, In) { return shifted<-1>(row); });
        break;
    }
  }
}

template <int Bytes>
__device__ void load_tile(const Planes& from, int x, int top, int count, unsigned flip, int warp,
                          SharedRows<Bytes> tile) {
  // So many loads are in flight before the first is needed.
  constexpr int batch = 12 / Bytes;
  const Lane<Bytes> lane(from, x);
  const auto inside = Packed<Bytes>::inside(x, from.width, repeated(from.value_bits, Bytes));
  const int warps = blockDim.y;
  for (int first = warp; first < count; first += batch * warps) {
    Packed<Bytes> loaded[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const int row = first + i * warps;
      loaded[i] = lane.load(row < count ? top + row : -1, flip);
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      if (const int row = first + i * warps; row < count) {
        tile.store(row, (loaded[i].flipped(flip) & inside).interleaved());
      }
    }
  }
}

template <int Bytes>
__device__ void store_rows(const Rows& result, const Lane<Bytes>& lane, int top, unsigned flip,
                           bool accumulate) {
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    Row row = result[i];
    if (accumulate) {
      row = larger(row, lane.load(top + i, 0).flipped(flip).interleaved().unpacked());
    }
    lane.store(top + i, Packed<Bytes>::of(row).deinterleaved().flipped(flip));
  }
}

template <int Bytes>
__global__ void __launch_bounds__(strip_max_warps * warp_size)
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
    for (int row = warp * strip_rows_per_warp; row < rows; row += blockDim.y * strip_rows_per_warp) {
      Rows result;
      run_program(job, s == 0 ? 0 : job.stages[0].code_end, stage.code_end, source.from(row), result);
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
