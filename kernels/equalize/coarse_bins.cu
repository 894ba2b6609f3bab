// SPDX-License-Identifier: LGPL-2.1-or-later
// A row of each grid has one tile.
#include "kernels/equalize/coarse_bins.h"

#include "kernels/core/collectives.cuh"

namespace cudavision::equalize {
namespace {

constexpr unsigned block_size = 256;

/// A warp for each bin.
__global__ void merge_bin(const CoarseBins bins, const std::uint32_t* counts,
                          std::uint32_t* merged) {
  const unsigned bin = (blockIdx.x * block_size + threadIdx.x) / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned end = bins.first_value(bin + 1);
  unsigned own = 0;
  for (unsigned value = bins.first_value(bin) + lane; value < end; value += warp_size) {
    own += counts[blockIdx.y * bins.values + value];
  }
  if (const unsigned sum = warp_sum(own); lane == 0) {
    merged[blockIdx.y * bins.stride + bin] = sum;
  }
}

__global__ void interpolate_value(const CoarseBins bins, const float* coarse, float* tables) {
  const unsigned value = blockIdx.x * block_size + threadIdx.x;
  tables[blockIdx.y * bins.values + value] = bins.level(coarse + blockIdx.y * bins.stride, value);
}

}  // namespace

void merge_counts(const Gpu& gpu, const CoarseBins& bins, const std::uint32_t* counts,
                  std::uint32_t* merged) {
  launch(gpu, merge_bin, {dim3(bins.stride * warp_size / block_size, bins.tiles), block_size}, bins,
         counts, merged);
}

void interpolate_tables(const Gpu& gpu, const CoarseBins& bins, const float* coarse,
                        float* tables) {
  launch(gpu, interpolate_value, {dim3(bins.values / block_size, bins.tiles), block_size}, bins,
         coarse, tables);
}

}  // namespace cudavision::equalize
