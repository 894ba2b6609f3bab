// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/background/pass.h"
#include "kernels/core/launch.cuh"

namespace cudavision::background {
namespace {

constexpr int block_size = 256;

__global__ void __launch_bounds__(block_size) update_pixels(const Pass pass, const Mask mask) {
  const int x = blockIdx.x * block_size + threadIdx.x;
  const int y = blockIdx.y;
  if (x < pass.width) {
    mask.write_pixel(x, y, pass.update(x, y, mask.input.intensity(x, y)));
  }
}

}  // namespace

void run(const Gpu& gpu, const Pass& pass, const Mask& mask) {
  const dim3 grid(divide_up(pass.width, block_size), mask.input.height());
  launch(gpu, update_pixels, {grid, block_size}, pass, mask);
}

}  // namespace cudavision::background
