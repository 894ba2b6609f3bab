// SPDX-License-Identifier: LGPL-2.1-or-later
// Where the kernels that score positions leave their results, and non-maximum suppression of those.
#pragma once

#include "kernels/core/bands.cuh"
#include "kernels/core/collectives.cuh"
#include "kernels/template_match/workspace.h"

namespace cudavision::template_match {

/// A block scores each tile of positions.
struct TileResults {
  int tile_width = 0;
  int tile_height = 0;
  dim3 tiles;
  Candidate* bests = nullptr;  ///< Of each tile.
  /// Of each position, if several matches are wanted. A tile with no match may leave its own
  /// unwritten.
  double* costs = nullptr;

  __device__ void add_cost(const Job& job, int x, int y, double cost, Candidate& best) const {
    const Candidate candidate{cost <= job.scorer.highest_cost ? cost : no_match,
                              static_cast<unsigned>(y * job.across() + x)};
    best.improve(candidate);
    if (costs != nullptr) {
      costs[candidate.position] = candidate.cost;
    }
  }

  __device__ void store_best(const Band& band, const Candidate& best) const {
    if (threadIdx.x == 0) {
      bests[band.y() * tiles.x + band.x()] = best;
    }
  }

  [[nodiscard]] __device__ Rect tile(const Job& job, int column, int row) const {
    const int x = column * tile_width;
    const int y = row * tile_height;
    return {x, y, min(tile_width, job.across() - x), min(tile_height, job.down() - y)};
  }
};

inline constexpr int suppression_threads = 1024;

/// Shares the cells of `area` among the block's threads.
template <class Visit>
__device__ void for_each_cell(const Rect& area, const Visit& visit) {
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < static_cast<unsigned>(area.width * area.height);
       i += suppression_threads) {
    visit(area.x + static_cast<int>(i % area.width), area.y + static_cast<int>(i / area.width));
  }
}

__device__ inline Candidate best_of_tile(const Job& job, const TileResults& results, int column,
                                         int row) {
  Candidate best;
  for_each_cell(results.tile(job, column, row), [&](int x, int y) {
    const unsigned position = y * job.across() + x;
    best.improve({results.costs[position], position});
  });
  return block_arg_min(best);
}

/// For costs that are all written.
static __global__ void __launch_bounds__(suppression_threads)
    find_tile_bests(const Band band, const Job job, const TileResults results) {
  results.store_best(band, best_of_tile(job, results, band.x(), band.y()));
}

/// Takes the positions that overlap a match out of the search. A tile that keeps some of its
/// positions keeps its best too, for non_max_suppression() to find out.
__device__ inline void suppress_overlaps(const Job& job, const TileResults& results,
                                         unsigned match) {
  const Rect area = job.overlapping(match);
  for_each_cell(area, [&](int x, int y) {
    if (job.suppresses(match, x, y)) {
      results.costs[y * job.across() + x] = no_match;
    }
  });
  if (job.max_shared_pixels > 0) {
    return;
  }
  const int left = divide_up(area.x, results.tile_width);
  const int top = divide_up(area.y, results.tile_height);
  const Rect covered{left, top, max((area.x + area.width) / results.tile_width - left, 0),
                     max((area.y + area.height) / results.tile_height - top, 0)};
  for_each_cell(covered, [&](int x, int y) { results.bests[y * results.tiles.x + x] = {}; });
}

/// How far the suppression has got.
struct Progress {
  int matches = 0;
  bool is_done = false;
};

/// One block, which goes on from `count` matches for at most `rounds`.
static __global__ void __launch_bounds__(suppression_threads)
    non_max_suppression(const Job job, const TileResults results, Candidate* matches, int count,
                        int rounds, Progress* progress) {
  bool is_done = false;
  for (; rounds > 0; --rounds) {
    Candidate best;
    for_each_cell({0, 0, static_cast<int>(results.tiles.x * results.tiles.y), 1},
                  [&](int tile, int) { best.improve(results.bests[tile]); });
    best = block_arg_min(best);
    const bool stands =
        best.cost == no_match || count == 0 || results.costs[best.position] == best.cost;
    if (stands && threadIdx.x == 0) {
      matches[count] = best;
    }
    is_done = stands && (best.cost == no_match || ++count == job.max_matches);
    if (is_done) {
      break;
    }
    __syncthreads();
    if (stands) {
      suppress_overlaps(job, results, best.position);
      __syncthreads();
    }
    const int column = static_cast<int>(best.position % job.across()) / results.tile_width;
    const int row = static_cast<int>(best.position / job.across()) / results.tile_height;
    if (const Candidate next = best_of_tile(job, results, column, row); threadIdx.x == 0) {
      results.bests[row * results.tiles.x + column] = next;
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    *progress = {count, is_done};
  }
}

}  // namespace cudavision::template_match
