// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a stage on the GPU, with a block for each job.
#include "kernels/core/group.h"
#include "kernels/core/launch.cuh"
#include "kernels/tracker/stages.h"

namespace cudavision::tracker {
namespace {

constexpr int block_size = 512;

template <class Stage>
__global__ void __launch_bounds__(block_size, 2) do_jobs(const Stage stage) {
  __shared__ GroupScratch scratch;
  stage(WithScratch<BlockGroup<BlockSize::exactly, block_size>>{{}, scratch},
        static_cast<int>(blockIdx.x));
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
