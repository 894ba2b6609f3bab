// SPDX-License-Identifier: LGPL-2.1-or-later
// The patch filter on a GPU. A thread holds a whole patch in its registers, and a warp walks down
// a strip of them. Overlaps pass sideways by shuffles and downwards in registers, so there is no
// shared memory and no barrier.
#include "kernels/core/launch.cuh"
#include "kernels/denoise/rules.h"

namespace cudavision::denoise {
namespace {

/// The first lane only supplies its neighbour.
constexpr int cells_per_warp = warp_size - 1;
/// On a multiprocessor, which leaves each thread 128 registers.
constexpr int resident_warps = 16;

template <class Rule>
__global__ void __launch_bounds__(warp_size, resident_warps)
    patch_kernel(const __grid_constant__ Rule rule, const int strip_rows) {
  wait_for_earlier_kernels();
  const auto plane = static_cast<int>(blockIdx.z);
  const Size cells = cells_in(rule.source(plane).size);
  const auto first = static_cast<int>(blockIdx.x) * cells_per_warp;
  const auto top = static_cast<int>(blockIdx.y) * strip_rows;
  if (first >= cells.width || top >= cells.height) {
    return;
  }
  const auto lane = static_cast<int>(threadIdx.x);
  const int x = min(first + lane, cells.width);
  const bool has_cell = lane > 0 && first + lane <= cells.width;
  const int bottom = min(top + strip_rows, cells.height);

  Cell overlap = {};
#pragma unroll 1
  for (int y = top; y <= bottom; ++y) {
    float patch[patch_area];
    load_patch(rule.source(plane), x, y, patch);
    const Gain<float> gain = rule.gain(plane, x, y);
    const float kept = filter_rows<Rule::is_spatial>(patch, rule.weights(plane), gain);
    if ((has_cell || x == 0) && (y > top || y == 0)) {
      rule.record(plane, x, y, gain.share, kept);
    }

#pragma unroll
    for (int n = 0; n < patch_area; ++n) {
      if (n % patch_side < cell_side) {
        patch[n] += __shfl_up_sync(whole_warp, patch[n + cell_side], 1);
      }
    }
    finish_columns(patch);
    Cell cell;
#pragma unroll
    for (int j = 0; j < cell_side; ++j) {
      cell[j] = overlap[j] + load(patch + j * patch_side);
      overlap[j] = load(patch + (j + cell_side) * patch_side);
    }
    if (has_cell && y > top) {
      rule.finish(plane, x - 1, y - 1, cell);
    }
  }
}

}  // namespace

template <class Rule>
void filter_patches(const Gpu& gpu, int planes, const Rule& rule) {
  const auto strips = [&](int plane, int rows) {
    const Size cells = cells_in(rule.source(plane).size);
    return dim3(divide_up(cells.width, cells_per_warp), divide_up(cells.height, rows), planes);
  };
  const auto warps = [&](int rows) {
    int count = 0;
    for (int plane = 0; plane < planes; ++plane) {
      count += static_cast<int>(strips(plane, rows).x * strips(plane, rows).y);
    }
    return count;
  };
  // Each strip repeats a row of patches, but short ones even out the load. Two waves are fastest.
  constexpr int most_rows = 32;
  int rows = 1;
  while (rows < most_rows && warps(rows) > 2 * resident_warps * gpu.multiprocessors) {
    ++rows;
  }
  launch_chained(gpu, patch_kernel<Rule>, strips(0, rows), dim3(warp_size), rule, rows);
}

template void filter_patches(const Gpu&, int, const MergeRule&);
template void filter_patches(const Gpu&, int, const ShrinkRule&);

}  // namespace cudavision::denoise
