// SPDX-License-Identifier: LGPL-2.1-or-later
// The search for ghosts on the GPU.
#include "kernels/background/ghost_steps.h"
#include "kernels/core/steps.cuh"
#include "kernels/imgproc/union_find.cuh"

namespace cudavision::background {
namespace {

struct JoinEarlierNeighbours {
  CellGrid grid;

  __device__ void operator()(int cell) const {
    if (grid.cells[cell].kind != Cell::Kind::still) {
      return;
    }
    // The three above, and the one to the left.
    for (int n = 0; n < 4; ++n) {
      const int column = cell % grid.columns + n % 3 - 1;
      const int row = cell / grid.columns + n / 3 - 1;
      if (grid.is(Cell::Kind::still, column, row)) {
        imgproc::UnionFind(grid.roots).unite(cell, row * grid.columns + column);
      }
    }
  }
};

struct AddToRoot {
  CellGrid grid;

  __device__ void operator()(int cell) const {
    const unsigned root = imgproc::UnionFind(grid.roots).flatten(cell);
    if (const long long evidence = grid.cells[cell].evidence; evidence != 0) {
      atomicAdd(reinterpret_cast<unsigned long long*>(&grid.cells[root].blob_evidence),
                static_cast<unsigned long long>(evidence));
    }
  }
};

}  // namespace

void sum_over_blobs(const Gpu& gpu, const CellGrid& grid) {
  constexpr double work = 1000;
  run_step(gpu, grid.count(), work, JoinEarlierNeighbours{grid});
  run_step(gpu, grid.count(), work, AddToRoot{grid});
}

}  // namespace cudavision::background

CUDAVISION_GPU_STEP(background::SurveyCell);
CUDAVISION_GPU_STEP(background::WeighOutline);
CUDAVISION_GPU_STEP(background::ExpireGhost);
