// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/core/launch.cuh"
#include "kernels/tracker/stages.h"

namespace cudavision::tracker {
namespace {

constexpr int block_size = 512;

struct OneBlock {
  GroupScratch& scratch;

  __device__ static void for_each(int columns, int rows, const auto& body) {
    // Steps of a whole block through the cells in raster order, with no division in the loop.
    const int step_x = block_size % columns;
    const int step_y = block_size / columns;
    int x = static_cast<int>(threadIdx.x) % columns;
    int y = static_cast<int>(threadIdx.x) / columns;
    while (y < rows) {
      body(x, y);
      const bool wraps = x + step_x >= columns;
      x += wraps ? step_x - columns : step_x;
      y += wraps ? step_y + 1 : step_y;
    }
    __syncthreads();
  }

  __device__ static void once(const auto& body) {
    __syncthreads();
    if (threadIdx.x == 0) {
      body();
    }
  }
};

template <class Stage>
__global__ void __launch_bounds__(block_size, 2) do_jobs(const Stage stage) {
  __shared__ GroupScratch scratch;
  stage(OneBlock{scratch}, static_cast<int>(blockIdx.x));
}

}  // namespace

template <class Stage>
void run(const Gpu& gpu, const Stage& stage, int count) {
  launch(gpu, do_jobs<Stage>, {dim3(count), block_size}, stage);
}

template void run(const Gpu&, const Start&, int);
template void run(const Gpu&, const Scan&, int);
template void run(const Gpu&, const Propose&, int);
template void run(const Gpu&, const Measure&, int);
template void run(const Gpu&, const Settle&, int);

}  // namespace cudavision::tracker
