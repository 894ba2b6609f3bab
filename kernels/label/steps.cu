// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels of grid_step.h and tile_sums.h, and the list of all steps that run on a GPU.
#include "kernels/core/steps.cuh"
#include "kernels/label/masks.h"
#include "kernels/label/measuring.h"
#include "kernels/label/selection.h"

namespace cudavision::label {
namespace {

constexpr int grid_threads = 128;

template <class Step>
__global__ void __launch_bounds__(grid_threads)
    grid_kernel(const Band band, const Rect cells, const int rows,
                const __grid_constant__ Step step) {
  const auto column = static_cast<int>(band.x() * grid_threads + threadIdx.x);
  const int top = static_cast<int>(band.y()) * rows;
  if (column < cells.width) {
#pragma unroll 1
    for (int row = top, end = min(top + rows, cells.height); row < end; ++row) {
      step(cells.x + column, cells.y + row);
    }
  }
}

/// Gathers the runs of the warp's highest id in one lane, and empties the others: in a large region
/// they would all take turns at one slot.
template <class Run>
__device__ void combine_runs(Run& run) {
  const unsigned highest = warp_max(run.id);
  if (highest == 0) {
    return;
  }
  const bool joins = run.id == highest;
  const bool leads = threadIdx.x % warp_size + 1 == __ffs(__ballot_sync(whole_warp, joins));
#pragma unroll
  for (unsigned& sum : run.tally.sums) {
    const unsigned all = warp_sum(joins ? sum : 0U);
    sum = leads ? all : sum;
  }
#pragma unroll
  for (unsigned& maximum : run.tally.maxima) {
    const unsigned all = warp_max(joins ? maximum : 0U);
    maximum = leads ? all : maximum;
  }
  run.id = joins && !leads ? 0 : run.id;
}

template <class Summer>
__global__ void __launch_bounds__(summed_tile.width)
    tile_kernel(const Band band, const Rect roi, const __grid_constant__ Summer summer) {
  __shared__ TileTable<Summer> table;
  table.ids[threadIdx.x] = 0;
  table.tallies[threadIdx.x] = {};
  __syncthreads();

  const Rect tile = tile_at(roi, band.x(), band.y());
  const int x = tile.x + threadIdx.x;
  typename TileTable<Summer>::Run last{};
  if (x < roi.x + roi.width) {
    last = table.walk(summer, x, tile);
  }
  combine_runs(last);
  if (last.id != 0) {
    table.add(summer, last, tile);
  }
  __syncthreads();
  table.commit(summer, threadIdx.x, tile);
}

}  // namespace

template <class Step>
void run_grid_step(const Gpu& gpu, const Rect& cells, double work, const Step& step) {
  // Starting a block takes longer than a light step, so a large grid has several rows in each.
  constexpr int blocks_per_multiprocessor = 32;
  constexpr int most_rows = 8;
  const int columns = divide_up(cells.width, grid_threads);
  const int rows = std::clamp(
      columns * cells.height / (blocks_per_multiprocessor * gpu.multiprocessors), 1, most_rows);
  launch_in_bands(gpu, grid_kernel<Step>,
                  {dim3(columns, divide_up(cells.height, rows)), dim3(grid_threads)},
                  work * grid_threads * rows, cells, rows, step);
}

template <class Summer>
void sum_tiles(const Gpu& gpu, const Rect& roi, const Summer& summer) {
  const Rect tiles = tiles_of(roi);
  launch_in_bands(gpu, tile_kernel<Summer>,
                  {dim3(tiles.width, tiles.height), dim3(summed_tile.width)},
                  2 * light_work * summed_tile.width * summed_tile.height, roi, summer);
}

template void run_grid_step(const Gpu&, const Rect&, double, const WriteMask&);
template void run_grid_step(const Gpu&, const Rect&, double, const MarkOpenBackground&);
template void run_grid_step(const Gpu&, const Rect&, double, const FillHoles&);
template void run_grid_step(const Gpu&, const Rect&, double, const PackBackground&);
template void run_grid_step(const Gpu&, const Rect&, double, const MeasureAlongRow&);
template void run_grid_step(const Gpu&, const Rect&, double, const SearchColumn&);
template void run_grid_step(const Gpu&, const Rect&, double, const BridgeCorners&);
template void run_grid_step(const Gpu&, const Rect&, double, const LinkUphill&);
template void run_grid_step(const Gpu&, const Rect&, double, const StartBasin&);
template void run_grid_step(const Gpu&, const Rect&, double, const FindBasin&);
template void run_grid_step(const Gpu&, const Rect&, double, const ListDivides&);
template void run_grid_step(const Gpu&, const Rect&, double, const Renumber&);
template void sum_tiles(const Gpu&, const Rect&, const PartSummer&);
template void sum_tiles(const Gpu&, const Rect&, const MeasureSummer&);

}  // namespace cudavision::label

CUDAVISION_GPU_STEP(cudavision::label::SweepRow);
CUDAVISION_GPU_STEP(cudavision::label::OfferSaddles);
CUDAVISION_GPU_STEP(cudavision::label::LinkShallow);
CUDAVISION_GPU_STEP(cudavision::label::FindGroup);
CUDAVISION_GPU_STEP(cudavision::label::MarkFirst);
CUDAVISION_GPU_STEP(cudavision::label::CountBefore);
CUDAVISION_GPU_STEP(cudavision::label::NumberPart);
CUDAVISION_GPU_STEP(cudavision::label::StartMeasures);
