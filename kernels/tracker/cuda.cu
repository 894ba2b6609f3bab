// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a stage on the GPU, with a block for each job.
#include "kernels/core/bands.cuh"
#include "kernels/core/group.h"
#include "kernels/tracker/dcf/stages.h"

namespace cudavision::tracker {
namespace {

constexpr int block_size = 512;

template <class Stage>
__global__ void __launch_bounds__(block_size, 2) do_jobs(const Band band, const Stage stage) {
  __shared__ GroupScratch scratch;
  stage(WithScratch<BlockGroup<BlockSize::exactly, block_size>>{{}, scratch},
        static_cast<int>(band.x()));
}

}  // namespace

template <class Stage>
void run(const Gpu& gpu, const Stage& stage, int count) {
  // A job reads its window, which is cut to the frame and thinned to a few thousand pixels a side.
  constexpr double work_per_pixel = 8;
  constexpr int longest_side = 4096;
  const auto& frame = stage.view.samples;
  launch_in_bands(
      gpu, do_jobs<Stage>, {dim3(count), block_size},
      work_per_pixel * std::min(frame.width, longest_side) * std::min(frame.height, longest_side),
      stage);
}

template void run(const Gpu&, const Start&, int);
template void run(const Gpu&, const Scan&, int);
template void run(const Gpu&, const Propose&, int);
template void run(const Gpu&, const Measure&, int);
template void run(const Gpu&, const Settle&, int);
template void run(const Gpu&, const dcf::Refine&, int);

}  // namespace cudavision::tracker
