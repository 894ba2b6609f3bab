// SPDX-License-Identifier: LGPL-2.1-or-later
// A block finds the peak of one tile of one query. A tile's outermost positions only serve as
// neighbours, so a peak never needs another tile's scores.
#include "kernels/correlation/search.h"

#include <algorithm>
#include <cfloat>

#include "kernels/core/bands.cuh"
#include "kernels/core/collectives.cuh"
#include "kernels/correlation/positions.h"
#include "kernels/correlation/score.h"
#include "kernels/correlation/tile.cuh"

namespace cudavision::correlation {
namespace {

constexpr int warps = 3;
// Bytes, sum, warps, run, strips, rows. Every tile is 48 x 40 positions. The small shapes take
// patterns up to 33 x 32 in one chunk, and the medium one up to 49 x 50.
using SmallShape = TileShape<1, std::uint32_t, warps, 5, 3, 32, true>;
using MediumShape = TileShape<1, std::uint32_t, warps, 5, 4, 50, true>;
using ByteShape = TileShape<1, std::uint32_t, warps, 5, 4, 32>;
using SmallWordShape = TileShape<2, std::uint64_t, warps, 5, 3, 32, true>;
using WordShape = TileShape<2, std::uint64_t, warps, 5, 3, 32>;
constexpr int inner_width = ByteShape::width - 2;
constexpr int inner_height = ByteShape::height - 2;
constexpr int max_tiles_at_once = 1 << 18;

/// More blocks hide the wait for samples, which is worth a few spilled registers.
template <class Shape>
constexpr int resident_blocks = Shape::bytes == 2       ? 4
                                : Shape::stages_squares ? 8
                                : Shape::one_chunk      ? 6
                                                        : 5;

/// Lower for a better position.
__device__ std::uint64_t rank_of(float score, unsigned tie) {
  const unsigned bits = __float_as_uint(score);
  return std::uint64_t{score < 0 ? bits : 0x7FFFFFFF - bits} << 32 | tie;
}

/// The grid is queries by tiles across by tiles down. Each query's peaks are together.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads, resident_blocks<Shape>)
    search_tiles(const Batch batch, const Query* queries, Peak* peaks) {
  __shared__ union {
    Stage<Shape> stage;
    alignas(float4)
        float2 spreads[Shape::height][Shape::width + 2];  // Covariance and the window's variance.
  } shared;
  __shared__ typename Shape::Sum shares[warps][2];
  __shared__ float bests[warps];
  __shared__ std::uint64_t ranks[warps];

  Query query = queries[blockIdx.x];
  query.pattern.bytes = query.scene.bytes = Shape::bytes;
  Peak& peak = peaks[(blockIdx.x * gridDim.z + blockIdx.z) * gridDim.y + blockIdx.y];
  Rect tried = positions_within(query, query.radius);
  tried.width = min(tried.width - static_cast<int>(blockIdx.y) * inner_width, inner_width);
  tried.height = min(tried.height - static_cast<int>(blockIdx.z) * inner_height, inner_height);
  if (!has_positions(batch, query) || tried.width <= 0 || tried.height <= 0) {
    if (threadIdx.x == 0) {
      peak = {};
    }
    return;
  }
  const int left = tried.x + blockIdx.y * inner_width - 1;
  const int top = tried.y + blockIdx.z * inner_height - 1;
  const int warp = threadIdx.x / warp_size;
  const bool leads_warp = threadIdx.x % warp_size == 0;

  Tile<Shape> tile;
  tile.correlate(shared.stage, query.scene, {left, top, tried.width + 2, tried.height + 2},
                 query.pattern);
  const typename Shape::Sum share[] = {warp_sum(tile.pattern_sum), warp_sum(tile.pattern_squares)};
  if (leads_warp) {
    shares[warp][0] = share[0];
    shares[warp][1] = share[1];
  }
  __syncthreads();
  typename Shape::Sum sum = 0;
  typename Shape::Sum squares = 0;
  for (const auto& other : shares) {
    sum += other[0];
    squares += other[1];
  }

  const unsigned count = query.pattern.width * query.pattern.height;
  const auto pattern_variance = static_cast<float>(variance(count, {sum, squares}));
  const auto score_at = [&](int x, int y) {
    const float2 spread = shared.spreads[y - top][x - left];
    return normalise(spread.x, spread.y, pattern_variance);
  };
  const auto spread_at = [&](int n, int i) {
    const Spread<> spread(count, tile.products[n][i], tile.sums[n][i], tile.squares[n][i], sum);
    return float2{static_cast<float>(spread.cross), static_cast<float>(spread.own)};
  };
  const auto is_tried = [&](int column, int row) {
    return column - 1U < static_cast<unsigned>(tried.width) &&
           row - 1U < static_cast<unsigned>(tried.height);
  };

  // An exact score is dear, so only the positions of a lane with about the best estimate get one.
  constexpr int owned = 4 * Shape::run;
  float best_in_column[] = {-FLT_MAX, -FLT_MAX};
#pragma unroll
  for (int k = 0; k < owned / 2; ++k) {
    const int n = k / 2;
    const int i = k % 2;
    const float2 pair[] = {spread_at(n, i + 2), spread_at(n, i)};
    reinterpret_cast<float4&>(shared.spreads[tile.row(n, i)][tile.column(2)]) = {
        pair[0].x, pair[0].y, pair[1].x, pair[1].y};
#pragma unroll
    for (int j = 0; j < 2; ++j) {
      const float higher = fmaxf(best_in_column[j], estimate_ratio(pair[j].x, pair[j].y));
      best_in_column[j] = is_tried(1, tile.row(n, i)) ? higher : best_in_column[j];
    }
  }
  const float own_best = fmaxf(is_tried(tile.column(2), 1) ? best_in_column[0] : -FLT_MAX,
                               is_tried(tile.column(0), 1) ? best_in_column[1] : -FLT_MAX);
  float best = warp_max(own_best);
  if (leads_warp) {
    bests[warp] = best;
  }
  __syncthreads();
  for (const float other : bests) {
    best = fmaxf(best, other);
  }
  std::uint64_t lowest = ~std::uint64_t{0};
  for (unsigned lanes = __ballot_sync(whole_warp, own_best >= best - fabsf(best) * estimate_error);
       lanes != 0; lanes &= lanes - 1) {
    const unsigned owner = warp * warp_size + __ffs(lanes) - 1;
    const int k = threadIdx.x % warp_size;
    const int column = tile.column(k % 4, owner);
    const int row = tile.row(k / 4, k % 4, owner);
    if (k < owned && is_tried(column, row)) {
      const int x = left + column;
      const int y = top + row;
      lowest = min(lowest, rank_of(score_at(x, y), tie_rank(x - query.x, y - query.y)));
    }
  }
  if (lowest = warp_min(lowest); leads_warp) {
    ranks[warp] = lowest;
  }
  __syncthreads();

  if (const int i = threadIdx.x; i < 9) {
    std::uint64_t winner = ~std::uint64_t{0};
    for (const std::uint64_t rank : ranks) {
      winner = min(winner, rank);
    }
    const int x = query.x + dx_of_rank(winner) + i % 3 - 1;
    const int y = query.y + dy_of_rank(winner) + i / 3 - 1;
    const bool fits = x >= 0 && y >= 0 && x + query.pattern.width <= query.scene.width &&
                      y + query.pattern.height <= query.scene.height;
    peak.scores[i / 3][i % 3] = fits ? score_at(x, y) : no_score;
    if (i == 4) {
      peak.x = x;
      peak.y = y;
    }
  }
}

/// A warp for each query.
__global__ void merge_peaks(const Query* queries, const Peak* candidates, int tiles, Peak* peaks) {
  const Query& query = queries[blockIdx.x];
  const Peak* best = candidates + blockIdx.x * tiles;
  std::uint64_t lowest = ~std::uint64_t{0};
  for (int i = threadIdx.x; i < tiles; i += warp_size) {
    if (const Peak& peak = candidates[blockIdx.x * tiles + i]; peak.exists()) {
      const auto rank = rank_of(peak.score(), tie_rank(peak.x - query.x, peak.y - query.y));
      best = rank < lowest ? &peak : best;
      lowest = min(lowest, rank);
    }
  }
  // The first tile has a peak if any has.
  if (lowest == warp_min(lowest) && (threadIdx.x == 0 || best->exists())) {
    peaks[blockIdx.x] = *best;
  }
}

auto kernel_for(const Batch& batch) {
  const int width = batch.pattern_width;
  const int height = batch.pattern_height;
  if (batch.bytes == 2) {
    return SmallWordShape::fits_one_chunk(width, height) ? search_tiles<SmallWordShape>
                                                         : search_tiles<WordShape>;
  }
  return SmallShape::fits_one_chunk(width, height)    ? search_tiles<SmallShape>
         : MediumShape::fits_one_chunk(width, height) ? search_tiles<MediumShape>
                                                      : search_tiles<ByteShape>;
}

}  // namespace

void search(const Gpu& gpu, const Batch& batch, const Query* queries, Peak* peaks,
            Scratch& scratch) {
  check_limits(batch);
  const auto kernel = kernel_for(batch);
  const int side = 2 * std::max(batch.radius, 0) + 1;
  dim3 grid(0, divide_up(side, inner_width), divide_up(side, inner_height));
  const int tiles = static_cast<int>(grid.y * grid.z);
  const double work = work_per_product * batch.bytes * batch.bytes * ByteShape::width *
                      ByteShape::height * tiles * batch.pattern_width * batch.pattern_height;
  const int most = units_per_launch(gpu, std::min(batch.count, max_tiles_at_once / tiles), work);
  for (int first = 0; first < batch.count; first += most) {
    grid.x = std::min(batch.count - first, most);
    pace(gpu, grid.x * work);
    Peak* const found = tiles == 1 ? peaks + first : scratch.reserve<Peak>(gpu, grid.x * tiles);
    launch(gpu, kernel, {grid, ByteShape::threads}, batch, queries + first, found);
    if (tiles > 1) {
      launch(gpu, merge_peaks, {grid.x, warp_size}, queries + first, found, tiles, peaks + first);
    }
  }
}

}  // namespace cudavision::correlation
