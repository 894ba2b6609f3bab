// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a stage of the correlation filter on the GPU, with a block for each job.
#include "kernels/core/bands.cuh"
#include "kernels/tracker/dcf/stages.h"

namespace cudavision::tracker::dcf {
namespace {

template <class Stage>
__global__ void __launch_bounds__(group_size, 1)
    do_filter_jobs(const Band band, const __grid_constant__ Stage stage, const int first,
                   Workspace* const workspaces) {
  __shared__ FilterScratch scratch;
  const auto slot = static_cast<int>(band.x());
  stage(Worker<BlockGroup<BlockSize::exactly, group_size>>{{}, scratch, workspaces[slot]},
        first + slot);
}

}  // namespace

template <class Stage>
void run_round(const Gpu& gpu, const Stage& stage, int first, int count, Workspace* workspaces) {
  // The filter's work is the same for any box. The template reads up to 2048 pixels a side.
  constexpr double work = 4e7;
  launch_in_bands(gpu, do_filter_jobs<Stage>, {dim3(count), group_size}, work, stage, first,
                  workspaces);
}

template void run_round(const Gpu&, const Learn&, int, int, Workspace*);
template void run_round(const Gpu&, const Detect&, int, int, Workspace*);
template void run_round(const Gpu&, const Update&, int, int, Workspace*);

}  // namespace cudavision::tracker::dcf
