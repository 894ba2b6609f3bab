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

template <class Rule>
__global__ void __launch_bounds__(warp_size, 16)
    patch_kernel(const __grid_constant__ Rule rule, const int strip_rows) {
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
  const Size cells = cells_in(rule.source(0).size);
  const int strips = divide_up(cells.width, cells_per_warp);
  // Each strip repeats one row of patches, so strips are as long as still fills the GPU.
  constexpr int warps_per_multiprocessor = 16;
  int strip_rows =
      clamp_to(strips * cells.height / (warps_per_multiprocessor * gpu.multiprocessors), 2, 16);
  if (getenv("ROWS"))
    strip_rows = atoi(getenv("ROWS"));
  launch(gpu, patch_kernel<Rule>,
         {dim3(strips, divide_up(cells.height, strip_rows), planes), dim3(warp_size)}, rule,
         strip_rows);
}

template void filter_patches(const Gpu&, int, const MergeRule&);
template void filter_patches(const Gpu&, int, const ShrinkRule&);

}  // namespace cudavision::denoise
