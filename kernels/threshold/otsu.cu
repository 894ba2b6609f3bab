// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds Otsu's level on the GPU, and leaves it there for the comparison.
#include "kernels/core/launch.cuh"
#include "kernels/histogram/histogram.h"
#include "kernels/threshold/methods.h"

namespace cudavision::threshold {
namespace {

constexpr int max_block_size = 1024;
constexpr int max_bins = 65536;
constexpr int max_blocks = max_bins / max_block_size;

struct Workspace {
  std::uint32_t counts[max_bins];
  Split splits[max_blocks];
};

__device__ Moments operator+(const Moments& one, const Moments& other) {
  return {one.count + other.count, one.sum + other.sum};
}

/// The sum over the block's threads up to and including this one.
__device__ Moments running_sum(Moments own, Moments& total) {
  __shared__ std::uint64_t warp_sums[max_block_size / warp_size][2];
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  for (int step = 1; step < warp_size; step *= 2) {
    const Moments lower{__shfl_up_sync(whole_warp, own.count, step),
                        __shfl_up_sync(whole_warp, own.sum, step)};
    own = lane >= step ? own + lower : own;
  }
  if (lane == warp_size - 1) {
    warp_sums[warp][0] = own.count;
    warp_sums[warp][1] = own.sum;
  }
  __syncthreads();
  total = {};
  for (int other = 0; other < static_cast<int>(blockDim.x) / warp_size; ++other) {
    own = other == warp ? own + total : own;
    total = total + Moments{warp_sums[other][0], warp_sums[other][1]};
  }
  __syncthreads();
  return own;
}

__device__ Split best_of_warp(Split own) {
  for (int step = 1; step < warp_size; step *= 2) {
    const Split other{__shfl_xor_sync(whole_warp, own.score, step),
                      __shfl_xor_sync(whole_warp, own.level, step)};
    if (other.beats(own)) {
      own = other;
    }
  }
  return own;
}

__device__ void store_best_of_block(Split own, Split& result) {
  __shared__ double scores[warp_size];
  __shared__ int levels[warp_size];
  own = best_of_warp(own);
  if (threadIdx.x % warp_size == 0) {
    scores[threadIdx.x / warp_size] = own.score;
    levels[threadIdx.x / warp_size] = own.level;
  }
  __syncthreads();
  if (threadIdx.x < warp_size) {
    const bool filled = threadIdx.x < blockDim.x / warp_size;
    own = best_of_warp(filled ? Split{scores[threadIdx.x], levels[threadIdx.x]} : Split{});
    if (threadIdx.x == 0) {
      result = own;
    }
  }
}

/// A thread for each level. Each block sums the whole histogram, so that none waits for another.
__global__ void __launch_bounds__(max_block_size) score_levels(Workspace* workspace) {
  Moments all;
  Moments earlier;
  Moments own;
#pragma unroll 8
  for (unsigned block = 0; block < gridDim.x; ++block) {
    const std::uint64_t level = block * blockDim.x + threadIdx.x;
    const Moments bin{workspace->counts[level], workspace->counts[level] * level};
    if (block == blockIdx.x) {
      earlier = all;
      own = bin;
    }
    all = all + bin;
  }
  Moments block_total;
  const Moments dark_in_block = running_sum(own, block_total);
  if (gridDim.x == 1) {
    all = block_total;
  } else {
    running_sum(all, all);
    running_sum(earlier, earlier);
  }
  const int level = blockIdx.x * blockDim.x + threadIdx.x;
  store_best_of_block(split_at(level, earlier + dark_in_block, all), workspace->splits[blockIdx.x]);
}

__global__ void move_best_to_front(Split* splits, unsigned count) {
  store_best_of_block(threadIdx.x < count ? splits[threadIdx.x] : Split{}, splits[0]);
}

}  // namespace

void mask_above_otsu(const Gpu& gpu, const Mask& mask, Scratch& scratch) {
  auto* const workspace = scratch.reserve<Workspace>(gpu, 1);
  histogram::count_intensities(gpu, mask.input, workspace->counts);
  const unsigned bins = histogram::bin_count(mask.input);
  const unsigned block_size = bins < max_block_size ? bins : max_block_size;
  const unsigned blocks = bins / block_size;
  launch(gpu, score_levels, {blocks, block_size}, workspace);
  if (blocks > 1) {
    launch(gpu, move_best_to_front, {1, max_blocks}, &workspace->splits[0], blocks);
  }
  mask_above(gpu, mask, mask.input.colorimetry.black, &workspace->splits[0].level);
}

}  // namespace cudavision::threshold
