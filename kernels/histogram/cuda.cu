// SPDX-License-Identifier: LGPL-2.1-or-later
// Each block counts in shared memory. Few bins are kept in several copies, so that lanes do not
// meet in a bank. Bins too many to fit are split into slices, each with blocks of its own.
#include <bit>

#include "kernels/core/launch.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/histogram/histogram.h"

namespace cudavision::histogram {
namespace {

constexpr int block_size = 1024;
constexpr int warps_per_block = block_size / warp_size;
constexpr int tile_width = warp_size * quad_size;
constexpr int tile_height = 8;
constexpr int counters_for_copies = 8192;

template <int Stride>
__global__ void __launch_bounds__(block_size)
    count_slice(const __grid_constant__ QuadReader<Stride> reader, unsigned bins, unsigned copies,
                std::uint32_t* counts) {
  extern __shared__ unsigned counters[];
  for (unsigned i = threadIdx.x; i < bins * copies; i += block_size) {
    counters[i] = 0;
  }
  __syncthreads();

  const unsigned first_bin = blockIdx.y * bins;
  const int lane = threadIdx.x % warp_size;
  unsigned* const own_copy = counters + (lane & (copies - 1));
  const int tiles_across = divide_up(reader.width(), tile_width);
  const int tiles = tiles_across * divide_up(reader.height(), tile_height);
  for (int tile = blockIdx.x * warps_per_block + threadIdx.x / warp_size; tile < tiles;
       tile += gridDim.x * warps_per_block) {
    const int x = tile % tiles_across * tile_width + lane * quad_size;
    const int top = tile / tiles_across * tile_height;
    if (x >= reader.width()) {
      continue;
    }
    Quad quads[tile_height];
#pragma unroll
    for (int row = 0; row < tile_height; ++row) {
      quads[row] = reader.read(x, min(top + row, reader.height() - 1));
    }
    const auto count_where = [&](const auto& wanted) {
#pragma unroll
      for (int row = 0; row < tile_height; ++row) {
#pragma unroll
        for (int i = 0; i < quad_size; ++i) {
          if (const unsigned bin = quads[row].values[i] - first_bin; wanted(i, row, bin)) {
            atomicAdd(own_copy + bin * copies, 1);
          }
        }
      }
    };
    if (gridDim.y == 1 && x + quad_size <= reader.width() && top + tile_height <= reader.height()) {
      count_where([](int, int, unsigned) { return true; });
    } else {
      count_where([&](int i, int row, unsigned bin) {
        return bin < bins && x + i < reader.width() && top + row < reader.height();
      });
    }
  }
  __syncthreads();

  for (unsigned bin = threadIdx.x; bin < bins; bin += block_size) {
    unsigned count = 0;
    for (unsigned i = 0; i < copies; ++i) {
      count += counters[bin * copies + ((lane + i) & (copies - 1))];
    }
    if (count > 0) {
      atomicAdd(counts + first_bin + bin, count);
    }
  }
}

}  // namespace

void count_intensities(const Gpu& gpu, const Image& image, std::uint32_t* counts) {
  const int all_bins = bin_count(image);
  check(cudaMemsetAsync(counts, 0, all_bins * sizeof *counts, gpu.stream), "clear a histogram");

  const int bins =
      std::min<int>(all_bins, std::bit_floor(gpu.shared_bytes_per_block / sizeof *counts));
  const int copies = std::clamp(counters_for_copies / bins, 1, warp_size);
  const int slices = all_bins / bins;
  const int tiles = divide_up(image.width(), tile_width) * divide_up(image.height(), tile_height);
  const int blocks = std::clamp(gpu.multiprocessors / slices, 1, divide_up(tiles, warps_per_block));
  with_quad_stride(quad_stride(image), [&](auto stride) {
    launch(gpu, count_slice<stride.value>,
           {dim3(blocks, slices), block_size, bins * copies * sizeof *counts},
           QuadReader<stride.value>(image), bins, copies, counts);
  });
}

}  // namespace cudavision::histogram
