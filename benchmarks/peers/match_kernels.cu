// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/match_kernels.h"

#include <cub/block/block_scan.cuh>

#include "kernels/core/launch.cuh"

namespace cudavision::bench {
namespace {

constexpr int block_threads = 256;
constexpr int strip_rows = 32;

__global__ void cut(Channel grey, OverlappingTiles tiling, float4* __restrict__ tiles) {
  const int quads = tiling.tile.width / 4;
  const int quad = blockIdx.x * blockDim.x + threadIdx.x;
  if (quad >= quads * tiling.tile.height) {
    return;
  }
  const int tile = blockIdx.y;
  const int left = tile % tiling.columns() * tiling.step().width + quad % quads * 4;
  const int top = tile / tiling.columns() * tiling.step().height + quad / quads;
  const std::uint8_t* const row = grey.row(min(top, grey.height - 1));
  const auto sample = [&](int n) { return static_cast<float>(row[min(left + n, grey.width - 1)]); };
  tiles[tile * quads * tiling.tile.height + quad] = {sample(0), sample(1), sample(2), sample(3)};
}

__global__ void multiply(const float2* __restrict__ factors, int count,
                         float2* __restrict__ spectra) {
  const int frequency = blockIdx.x * blockDim.x + threadIdx.x;
  if (frequency < count) {
    const float2 b = factors[frequency];
    float2& a = spectra[blockIdx.y * count + frequency];
    a = {a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y};
  }
}

/// A thread keeps a column's sums down a strip, and a scan adds neighbouring columns.
__global__ void normalize(Channel grey, OverlappingTiles tiling, const float* __restrict__ tiles,
                          float* __restrict__ scores) {
  // The sum of samples in the high half, and that of their squares in the low.
  using Sums = std::uint64_t;
  using Scan = cub::BlockScan<Sums, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ Sums before[block_threads];

  const int side = tiling.side;
  const Size positions = tiling.positions();
  const Size step = tiling.step();
  const int x = blockIdx.x * (block_threads - side) + threadIdx.x;
  const int top = blockIdx.y * strip_rows;
  const auto sums_at = [&](int y) {
    const unsigned sample = grey.row(y)[min(x, grey.width - 1)];
    return Sums{sample} << 32 | sample * sample;
  };
  Sums column = 0;
  for (int y = top; y < top + side - 1; ++y) {
    column += sums_at(y);
  }
  const float* const own = tiles + x / step.width * tiling.tile.width * tiling.tile.height;
  const int tile_x = x % step.width;
  for (int y = top; y < min(top + strip_rows, positions.height); ++y) {
    column += sums_at(y + side - 1);
    Sums prefix = 0;
    Scan(storage).ExclusiveSum(column, prefix);
    before[threadIdx.x] = prefix;
    __syncthreads();
    if (threadIdx.x + side < block_threads && x < positions.width) {
      const Sums window = before[threadIdx.x + side] - prefix;
      const Sums sum = window >> 32;
      const Sums spread = (window & 0xFFFFFFFF) * (side * side) - sum * sum;
      const int tile_y = y / step.height * tiling.columns() * tiling.tile.height + y % step.height;
      const float correlation = own[tile_y * tiling.tile.width + tile_x];
      scores[y * positions.width + x] =
          spread == 0 ? 0 : correlation * side * rsqrtf(static_cast<float>(spread));
    }
    column -= sums_at(y);
  }
}

__global__ void sad(const std::uint8_t* __restrict__ input, int pitch, Size positions,
                    const float* __restrict__ pattern, int side, bool zero_mean,
                    float* __restrict__ scores) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= positions.width || y >= positions.height) {
    return;
  }
  const std::uint8_t* const window = input + y * pitch + x;
  int sum = 0;
  for (int j = 0; zero_mean && j < side; ++j) {
    for (int i = 0; i < side; ++i) {
      sum += window[j * pitch + i];
    }
  }
  const float mean = static_cast<float>(sum) / static_cast<float>(side * side);
  float total = 0;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i) {
      total += fabsf(window[j * pitch + i] - mean - pattern[j * side + i]);
    }
  }
  scores[y * positions.width + x] = total;
}

}  // namespace

void cut_tiles(const Gpu& gpu, const Channel& grey, const OverlappingTiles& tiling, float* tiles) {
  const dim3 grid(divide_up(tiling.tile.width / 4 * tiling.tile.height, block_threads),
                  tiling.count());
  launch(gpu, cut, {grid, block_threads}, grey, tiling, reinterpret_cast<float4*>(tiles));
}

void multiply_spectra(const Gpu& gpu, const OverlappingTiles& tiling, const void* template_spectrum,
                      void* spectra) {
  const dim3 grid(divide_up(tiling.frequencies(), block_threads), tiling.count());
  launch(gpu, multiply, {grid, block_threads}, static_cast<const float2*>(template_spectrum),
         tiling.frequencies(), static_cast<float2*>(spectra));
}

void normalize_correlations(const Gpu& gpu, const Channel& grey, const OverlappingTiles& tiling,
                            const float* tiles, float* scores) {
  const dim3 grid(divide_up(tiling.positions().width, block_threads - tiling.side),
                  divide_up(tiling.positions().height, strip_rows));
  launch(gpu, normalize, {grid, block_threads}, grey, tiling, tiles, scores);
}

void sad_directly(const Gpu& gpu, const Channel& grey, const float* pattern, int side,
                  bool zero_mean, float* scores) {
  const Size positions{grey.width - side + 1, grey.height - side + 1};
  const dim3 block(32, 8);
  const dim3 grid(divide_up(positions.width, block.x), divide_up(positions.height, block.y));
  launch(gpu, sad, {grid, block}, grey.data, static_cast<int>(grey.row_stride), positions, pattern,
         side, zero_mean, scores);
}

}  // namespace cudavision::bench
