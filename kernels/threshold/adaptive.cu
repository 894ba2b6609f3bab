// SPDX-License-Identifier: LGPL-2.1-or-later
// A block slides the sums of the window's columns down a band of rows, and takes each window's sum
// from a prefix sum along the row. Tall windows start from the sums of whole bands, made
// beforehand, so the cost hardly depends on the window. Sums wrap at 32 bits; their differences are
// exact.
#include "kernels/core/collectives.cuh"
#include "kernels/threshold/compare.cuh"

namespace cudavision::threshold {
namespace {

constexpr int block_size = 256;
constexpr int warps_per_block = block_size / warp_size;
constexpr int blocks_per_multiprocessor = 3;
constexpr int rows_at_once = 4;
constexpr int min_band_height = 16;
constexpr int max_band_height = 48;
constexpr int min_bands_worth_summing = 3;

/// Band k of the sums starts where the window of the picture's row k * band_height starts.
struct Layout {
  LocalMean mean;
  int halo_quads = 0;    ///< Threads on each side of a block that only sum.
  int quads_across = 0;  ///< Of the picture.
  int band_height = 0;
  int bands_in_window = 0;
  uint4* band_sums = nullptr;

  [[nodiscard]] __host__ __device__ int quads_per_block() const {
    return block_size - 2 * halo_quads;
  }
};

template <int Stride>
__device__ Quad read_replicated(const QuadReader<Stride>& reader, int x, int y) {
  return reader.read(x, replicate(y, reader.height()));
}

template <int Stride>
__device__ void add_rows(Quad& sums, const QuadReader<Stride>& reader, int x, int top, int count) {
#pragma unroll(Stride == 0 ? 1 : 8)
  for (int row = 0; row < count; ++row) {
    const Quad quad = read_replicated(reader, x, top + row);
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      sums.values[i] += quad.values[i];
    }
  }
}

template <int Stride>
__global__ void __launch_bounds__(block_size)
    sum_bands(const __grid_constant__ QuadReader<Stride> reader, const Layout layout) {
  const int quad = blockIdx.x * block_size + threadIdx.x;
  if (quad < layout.quads_across) {
    Quad sums{};
    add_rows(sums, reader, quad * quad_size, blockIdx.y * layout.band_height - layout.mean.before,
             layout.band_height);
    layout.band_sums[blockIdx.y * layout.quads_across + quad] = {sums.values[0], sums.values[1],
                                                                 sums.values[2], sums.values[3]};
  }
}

template <int Stride>
__device__ Quad first_column_sums(const QuadReader<Stride>& reader, const Layout& layout,
                                  int quad) {
  Quad sums{};
#pragma unroll 4
  for (int band = 0; band < layout.bands_in_window; ++band) {
    const uint4 more = layout.band_sums[(blockIdx.y + band) * layout.quads_across + quad];
    sums = {sums.values[0] + more.x, sums.values[1] + more.y, sums.values[2] + more.z,
            sums.values[3] + more.w};
  }
  const int summed = layout.bands_in_window * layout.band_height;
  add_rows(sums, reader, quad * quad_size,
           blockIdx.y * layout.band_height - layout.mean.before + summed,
           layout.mean.window - summed);
  return sums;
}

/// Turns `quad`, read from the nearest position inside the picture, into the one at column `x`.
__device__ Quad replicate_columns(const Quad& quad, int x, int width) {
  const int last = x < 0 ? 0 : (width - 1) % quad_size;
  Quad result;
  unsigned edge = 0;
#pragma unroll
  for (int i = 0; i < quad_size; ++i) {
    edge = i == last ? quad.values[i] : edge;
  }
#pragma unroll
  for (int i = 0; i < quad_size; ++i) {
    result.values[i] = x >= 0 && x + i < width ? quad.values[i] : edge;
  }
  return result;
}

/// For several rows, the sum of the block's columns to the left of each.
struct PrefixSums {
  // By position in the quad first, so that neighbouring threads read neighbouring banks.
  unsigned sums[rows_at_once][quad_size][block_size];
  alignas(16) unsigned warp_sums[warps_per_block][rows_at_once];

  __device__ void compute(const Quad (&columns)[rows_at_once]) {
    const int lane = threadIdx.x % warp_size;
    const int warp = threadIdx.x / warp_size;
    unsigned running[rows_at_once];
#pragma unroll
    for (int row = 0; row < rows_at_once; ++row) {
      const unsigned* const own = columns[row].values;
      running[row] = warp_inclusive_scan(own[0] + own[1] + own[2] + own[3]);
      if (lane == warp_size - 1) {
        warp_sums[warp][row] = running[row];
      }
    }
    __syncthreads();
    for (int other = 0; other < warp; ++other) {
#pragma unroll
      for (int row = 0; row < rows_at_once; ++row) {
        running[row] += warp_sums[other][row];
      }
    }
#pragma unroll
    for (int row = 0; row < rows_at_once; ++row) {
#pragma unroll
      for (int i = quad_size - 1; i >= 0; --i) {
        running[row] -= columns[row].values[i];
        sums[row][i][threadIdx.x] = running[row];
      }
    }
    __syncthreads();
  }

  [[nodiscard]] __device__ unsigned left_of(int row, unsigned column) const {
    return sums[row][column % quad_size][column / quad_size];
  }
};

template <int Stride>
__global__ void __launch_bounds__(block_size, blocks_per_multiprocessor)
    compare_with_mean(const __grid_constant__ QuadReader<Stride> reader,
                      const __grid_constant__ QuadWriter<Stride> writer, const Layout layout,
                      const __grid_constant__ Clipping clipping) {
  __shared__ PrefixSums prefix;
  const LocalMean& mean = layout.mean;
  const int position = static_cast<int>(threadIdx.x) - layout.halo_quads;
  const int quad = blockIdx.x * layout.quads_per_block() + position;
  const int x = quad * quad_size;
  const int x_inside = replicate(quad, layout.quads_across) * quad_size;
  const bool at_border = x < 0 || x + quad_size > reader.width();
  const bool writes = position >= 0 && position < layout.quads_per_block() && x < reader.width();

  Quad sliding = first_column_sums(reader, layout, x_inside / quad_size);
  const int end = min((blockIdx.y + 1) * layout.band_height, reader.height());
#pragma unroll 1
  for (int top = blockIdx.y * layout.band_height; top < end; top += rows_at_once) {
    Quad columns[rows_at_once];
    Quad centres[rows_at_once];
#pragma unroll
    for (int row = 0; row < rows_at_once; ++row) {
      const Quad entering = read_replicated(reader, x_inside, top + row + mean.after + 1);
      const Quad leaving = read_replicated(reader, x_inside, top + row - mean.before);
      centres[row] = read_replicated(reader, x_inside, top + row);
      columns[row] = sliding;
#pragma unroll
      for (int i = 0; i < quad_size; ++i) {
        sliding.values[i] += entering.values[i] - leaving.values[i];
      }
    }
    if (at_border) {
#pragma unroll
      for (Quad& sums : columns) {
        sums = replicate_columns(sums, x, reader.width());
      }
    }
    prefix.compute(columns);
    if (writes) {
      unsigned on[rows_at_once] = {};
#pragma unroll
      for (int row = 0; row < rows_at_once; ++row) {
#pragma unroll
        for (int i = 0; i < quad_size; ++i) {
          const unsigned column = threadIdx.x * quad_size + i;
          const unsigned sum = prefix.left_of(row, column + mean.after + 1) -
                               prefix.left_of(row, column - mean.before);
          on[row] |= mean.is_exceeded(centres[row].values[i], sum) ? 0xFFU << 8 * i : 0;
        }
      }
      blacken_outside(clipping, x, top, on);
      writer.write(x, top, on);
    }
  }
  writer.fill_chroma();
}

template <int Stride>
void launch_all(const Gpu& gpu, const QuadReader<Stride>& reader, const QuadWriter<Stride>& writer,
                const Clipping& clipping, const LocalMean& mean, Scratch& scratch) {
  Layout layout{.mean = mean,
                .halo_quads = divide_up(mean.after + 1, quad_size),
                .quads_across = divide_up(reader.width(), quad_size)};
  const int blocks_across = divide_up(layout.quads_across, layout.quads_per_block());
  // If it can, the whole grid runs at once: a second wave of a few blocks costs as much as the
  // first.
  const int bands_at_once =
      std::max(gpu.multiprocessors * blocks_per_multiprocessor / blocks_across, 1);
  layout.band_height = std::clamp(round_up(divide_up(reader.height(), bands_at_once), rows_at_once),
                                  min_band_height, max_band_height);
  const int bands = divide_up(reader.height(), layout.band_height);
  if (mean.window >= min_bands_worth_summing * layout.band_height) {
    layout.bands_in_window = mean.window / layout.band_height;
    // Room for any window, so that a changing one allocates nothing.
    const int max_bands = divide_up(reader.height() + max_window, min_band_height);
    layout.band_sums = scratch.reserve<uint4>(gpu, max_bands * layout.quads_across);
    const dim3 grid(divide_up(layout.quads_across, block_size), bands + layout.bands_in_window - 1);
    launch(gpu, sum_bands<Stride>, {grid, block_size}, reader, layout);
  }
  const dim3 grid(blocks_across, bands);
  launch(gpu, compare_with_mean<Stride>, {grid, block_size}, reader, writer, layout, clipping);
}

}  // namespace

void mask_above_mean(const Gpu& gpu, const Mask& mask, const LocalMean& mean, Scratch& scratch) {
  write_by_quads(gpu, mask.writer, [&](const auto& reader, const auto& writer) {
    launch_all(gpu, reader, writer, mask.clipping, mean, scratch);
  });
}

}  // namespace cudavision::threshold
