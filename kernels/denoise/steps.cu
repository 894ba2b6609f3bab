// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel that runs the steps of grid.h, with a thread for each place.
#include "kernels/core/launch.cuh"
#include "kernels/denoise/motion_steps.h"
#include "kernels/denoise/noise_steps.h"
#include "kernels/denoise/picture_steps.h"
#include "kernels/denoise/repeats.h"

namespace cudavision::denoise {
namespace {

constexpr int block_rows = 4;

template <class Step>
__global__ void __launch_bounds__(warp_size* block_rows)
    grid_kernel(const __grid_constant__ Step step) {
  wait_for_earlier_kernels();
  const auto x = static_cast<int>(blockIdx.x * warp_size + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * block_rows + threadIdx.y);
  const auto layer = static_cast<int>(blockIdx.z);
  if (const Size size = step.size(layer); x < size.width && y < size.height) {
    step(x, y, layer);
  }
}

}  // namespace

template <class Step>
void run_grid(const Gpu& gpu, int layers, const Step& step) {
  const Size size = step.size(0);
  launch_chained(gpu, grid_kernel<Step>,
                 dim3(divide_up(size.width, warp_size), divide_up(size.height, block_rows), layers),
                 dim3(warp_size, block_rows), step);
}

template void run_grid(const Gpu&, int, const ReadImage&);
template void run_grid(const Gpu&, int, const ProbeCells&);
template void run_grid(const Gpu&, int, const DecideRepeat&);
template void run_grid(const Gpu&, int, const WriteImage&);
template void run_grid(const Gpu&, int, const FillMargins&);
template void run_grid(const Gpu&, int, const Halve&);
template void run_grid(const Gpu&, int, const SearchVectors&);
template void run_grid(const Gpu&, int, const MedianVectors&);
template void run_grid(const Gpu&, int, const LineariseBlocks<cell_side>&);
template void run_grid(const Gpu&, int, const LineariseBlocks<patch_side>&);
template void run_grid(const Gpu&, int, const SolveVectors&);
template void run_grid(const Gpu&, int, const CompareCells&);
template void run_grid(const Gpu&, int, const MeasurePatches&);
template void run_grid(const Gpu&, int, const FadeVotes&);
template void run_grid(const Gpu&, int, const FindQuantiles&);
template void run_grid(const Gpu&, int, const FitModel&);

}  // namespace cudavision::denoise
