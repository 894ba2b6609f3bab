// SPDX-License-Identifier: LGPL-2.1-or-later
// Scores views on tensor cores, and holds the GPU's instances of the steps.
#include "kernels/core/steps.cuh"
#include "kernels/correlation/tile.cuh"
#include "kernels/template_match/pose/fit.h"
#include "kernels/template_match/pose/peaks.h"

namespace cudavision::template_match {
namespace {

// Bytes, sum, warps, run, strips, rows.
using ByteShape = correlation::TileShape<1, std::uint32_t, 4, 5, 3, 32>;
using WordShape = correlation::TileShape<2, std::uint64_t, 4, 3, 3, 32>;

/// The grid has a column for each view, and a row for each tile of cells.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads, 3)
    score_view_tiles(const Band band, const __grid_constant__ Planes level,
                     const __grid_constant__ Volume volume) {
  __shared__ correlation::Stage<Shape> stage;
  const auto index = static_cast<int>(band.x());
  const View& view = volume.views[index];
  const int across = divide_up(volume.cells.width, Shape::width);
  const int left = static_cast<int>(band.y()) % across * Shape::width;
  const int top = static_cast<int>(band.y()) / across * Shape::height;
  const Rect cells = view.cells_within(
      {volume.cells.x + left, volume.cells.y + top, min(Shape::width, volume.cells.width - left),
       min(Shape::height, volume.cells.height - top)},
      {level.width(), level.height()});
  if (cells.width <= 0 || cells.height <= 0) {
    return;
  }

  using Tile = correlation::Tile<Shape>;
  constexpr int owned = 4 * Shape::run;
  ViewScore scores[owned];
#pragma unroll 1
  for (int c = 0; c < level.count; ++c) {
    if (c > 0) {
      __syncthreads();
    }
    Samples scene = level.channels[c];
    scene.bytes = Shape::bytes;
    Tile tile;
    tile.correlate(stage, scene,
                   {cells.x + view.window.x, cells.y + view.window.y, cells.width, cells.height},
                   view.pattern(volume.planes, c, Shape::bytes), view.mask(volume.planes));
    const unsigned count = view.count;
    const unsigned own_sum = view.sums[c];
#pragma unroll
    for (int k = 0; k < owned; ++k) {
      scores[k].add(count, own_sum, tile.products[k / 4][k % 4],
                    static_cast<unsigned>(tile.sums[k / 4][k % 4]), tile.squares[k / 4][k % 4]);
    }
  }
  const float own_spread = view.spread;
  std::uint16_t* const first = &volume.at(index, cells.x, cells.y);
#pragma unroll
  for (int k = 0; k < owned; ++k) {
    const int x = Tile::column(k % 4);
    const int y = Tile::row(k / 4, k % 4);
    if (x < cells.width && y < cells.height) {
      first[y * volume.cells.width + x] = scores[k].stored(own_spread);
    }
  }
}

template <class Shape>
void score_in_tiles(const Gpu& gpu, const Planes& level, const Volume& volume, Size largest) {
  constexpr int products_under_a_mask = 3 * Shape::bytes * Shape::bytes;
  const double work = correlation::work_per_product * products_under_a_mask * level.count *
                      Shape::width * Shape::height * (largest.width + correlation::strip_width) *
                      largest.height;
  const dim3 grid(volume.view_count(), divide_up(volume.cells.width, Shape::width) *
                                           divide_up(volume.cells.height, Shape::height));
  launch_in_bands(gpu, score_view_tiles<Shape>, {grid, dim3(Shape::threads)}, work, level, volume);
}

}  // namespace

void score_views(const Gpu& gpu, const Planes& level, const Volume& volume, Size largest) {
  if (level.channels[0].bytes == 1) {
    score_in_tiles<ByteShape>(gpu, level, volume, largest);
  } else {
    score_in_tiles<WordShape>(gpu, level, volume, largest);
  }
}

}  // namespace cudavision::template_match

CUDAVISION_GPU_STEP(cudavision::template_match::Shrink);
CUDAVISION_GPU_STEP(cudavision::template_match::FindPeaks);
CUDAVISION_GPU_GROUP_STEP(cudavision::template_match::FitOnce);
CUDAVISION_GPU_GROUP_STEP(cudavision::template_match::FitToTheEnd);
