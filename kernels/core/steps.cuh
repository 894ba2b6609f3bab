// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels that run the steps of steps.h.
#pragma once

#include "kernels/core/bands.cuh"
#include "kernels/core/geometry.h"
#include "kernels/core/steps.h"

namespace cudavision {

inline constexpr int step_block_size = 64;

template <class Step>
__global__ void __launch_bounds__(step_block_size)
    step_kernel(const Band band, const int count, const __grid_constant__ Step step) {
  if (const auto index = static_cast<int>(band.x() * step_block_size + threadIdx.x);
      index < count) {
    step(index);
  }
}

template <class Step>
__global__ void __launch_bounds__(largest_step_group)
    group_step_kernel(const Band band, const __grid_constant__ Step step) {
  step(BlockGroup<BlockSize::at_most, largest_step_group>{}, static_cast<int>(band.x()));
}

inline constexpr int lanes_per_index = 8;
inline constexpr int lane_step_block_size = 128;

template <class Step>
__global__ void __launch_bounds__(lane_step_block_size, 6)
    lane_step_kernel(const Band band, const int count, const __grid_constant__ Step step) {
  const auto thread = static_cast<int>(band.x() * lane_step_block_size + threadIdx.x);
  if (thread / lanes_per_index < count) {
    step(LaneGroup<lanes_per_index>{}, thread / lanes_per_index);
  }
}

template <class Step>
void run_lane_step(const Gpu& gpu, int count, double work, const Step& step) {
  constexpr int per_block = lane_step_block_size / lanes_per_index;
  launch_in_bands(gpu, lane_step_kernel<Step>,
                  {dim3(divide_up(count, per_block)), dim3(lane_step_block_size)}, work * per_block,
                  count, step);
}

template <class Step>
void run_step(const Gpu& gpu, int count, double work, const Step& step) {
  launch_in_bands(gpu, step_kernel<Step>,
                  {dim3(divide_up(count, step_block_size)), dim3(step_block_size)},
                  work * step_block_size, count, step);
}

template <class Step>
void run_group_step(const Gpu& gpu, int count, double work, const Step& step) {
  // A warp for each index wastes least, but a few are done sooner by larger groups.
  constexpr int few_per_multiprocessor = 32;
  const bool is_few =
      requires { Step::skips_most; } || count < few_per_multiprocessor * gpu.multiprocessors;
  launch_in_bands(gpu, group_step_kernel<Step>,
                  {dim3(count), dim3(is_few ? largest_step_group : warp_size)}, work, step);
}

}  // namespace cudavision

#define CUDAVISION_GPU_STEP(Step) \
  template void cudavision::run_step(const Gpu&, int, double, const Step&)
#define CUDAVISION_GPU_LANE_STEP(Step) \
  template void cudavision::run_lane_step(const Gpu&, int, double, const Step&)
#define CUDAVISION_GPU_GROUP_STEP(Step) \
  template void cudavision::run_group_step(const Gpu&, int, double, const Step&)
