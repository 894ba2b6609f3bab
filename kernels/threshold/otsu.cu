// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds Otsu's level on the GPU, and leaves it there for the comparison.
#include "kernels/core/collectives.cuh"
#include "kernels/threshold/methods.h"

namespace cudavision::threshold {
namespace {

constexpr int max_block_size = 1024;
constexpr int max_bins = 65536;
constexpr int max_blocks = max_bins / max_block_size;

/// A thread for each level. Each block sums the whole histogram, so that none waits for another.
__global__ void __launch_bounds__(max_block_size)
    score_levels(const std::uint32_t* counts, Split* splits) {
  __shared__ std::uint32_t warp_counts[3][warp_size];
  __shared__ std::uint64_t warp_sums[3][warp_size];
  const unsigned level = blockIdx.x * blockDim.x + threadIdx.x;
  const std::uint32_t own = counts[level];
  const BlockSum count = block_scan(own, warp_counts[0]);
  const BlockSum sum = block_scan(std::uint64_t{own} * level, warp_sums[0]);
  Moments dark{count.through(), sum.through()};
  Moments all{count.all, sum.all};

  if (gridDim.x > 1) {
    Moments earlier;
    all = {};
#pragma unroll 8
    for (unsigned first = 4 * threadIdx.x; first < gridDim.x * blockDim.x;
         first += 4 * blockDim.x) {
      const uint4 four = __ldg(reinterpret_cast<const uint4*>(counts + first));
      const std::uint32_t pixels = four.x + four.y + four.z + four.w;
      all.count += pixels;
      all.sum += std::uint64_t{pixels} * first + (four.y + 2 * four.z + 3 * four.w);
      earlier = first < blockIdx.x * blockDim.x ? all : earlier;
    }
    const auto of_block = [&](const Moments& part, int turn) {
      return Moments{block_scan(static_cast<std::uint32_t>(part.count), warp_counts[turn]).all,
                     block_scan(part.sum, warp_sums[turn]).all};
    };
    all = of_block(all, 1);
    earlier = of_block(earlier, 2);
    dark = {dark.count + earlier.count, dark.sum + earlier.sum};
  }
  store_block_best(split_at(static_cast<int>(level), dark, all), splits[blockIdx.x]);
}

__global__ void move_best_to_front(Split* splits, unsigned count) {
  store_block_best(threadIdx.x < count ? splits[threadIdx.x] : Split{}, splits[0]);
}

}  // namespace

void mask_above_otsu(const Gpu& gpu, const Mask& mask, Workspace& workspace) {
  auto* const splits = workspace.scratch.reserve<Split>(gpu, max_blocks);
  const std::uint32_t* const counts =
      workspace.counter.count(gpu, mask.writer.input, mask.counted());
  const unsigned bins = histogram::bin_count(mask.writer.input);
  const unsigned block_size = bins < max_block_size ? bins : max_block_size;
  const unsigned blocks = bins / block_size;
  launch(gpu, score_levels, {blocks, block_size}, counts, splits);
  if (blocks > 1) {
    launch(gpu, move_best_to_front, {1, max_blocks}, splits, blocks);
  }
  mask_above(gpu, mask, mask.writer.input.colorimetry.black, &splits->level);
}

}  // namespace cudavision::threshold
