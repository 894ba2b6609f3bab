// SPDX-License-Identifier: LGPL-2.1-or-later
// A block finds the peak of one tile of one query. A tile's outermost places only serve as
// neighbours, so a peak never needs another tile's scores.
#include "kernels/correlation/search.h"

#include <algorithm>
#include <cfloat>

#include "kernels/correlation/places.h"
#include "kernels/correlation/reduce.cuh"
#include "kernels/correlation/score.h"
#include "kernels/correlation/tile.cuh"

namespace cudavision::correlation {
namespace {

constexpr int warps = 3;
using SmallShape = TileShape<1, std::uint32_t, warps, 5, 3, true>;
using ByteShape = TileShape<1, std::uint32_t, warps, 5, 4>;
using WordShape = TileShape<2, std::uint64_t, warps, 5, 3>;
constexpr int inner_width = ByteShape::width - 2;
constexpr int inner_height = ByteShape::height - 2;
constexpr int most_tiles_at_once = 1 << 18;

/// More blocks hide the wait for samples, which is worth a few spilled registers.
template <class Shape>
constexpr int resident_blocks = Shape::one_chunk    ? 8
                                : Shape::bytes == 1 ? 5
                                                    : 3;

/// Lower for a better place.
__device__ std::uint64_t rank_of(float score, unsigned tie) {
  const unsigned bits = __float_as_uint(score);
  return std::uint64_t{score < 0 ? bits : 0x7FFFFFFF - bits} << 32 | tie;
}

/// Gives every lane the moments of its warp's share of the pattern.
template <class Shape>
__device__ Moments share_of_moments(const Samples& pattern) {
  typename Shape::Sum sum = 0;
  typename Shape::Sum squares = 0;
  const unsigned pieces = divide_up(pattern.width, piece_size);
  for (unsigned i = threadIdx.x; i < pieces * pattern.height; i += Shape::threads) {
    const auto piece =
        load_clipped_piece<Shape::bytes>(pattern, i % pieces * piece_size, i / pieces);
#pragma unroll
    for (int n = 0; n < 4 * Shape::bytes; ++n) {
      const unsigned word = piece.words[n / 4][n % 4];
      sum += __dp4a(word, 0x01010101U, 0U) << n / 4 * 8;
#pragma unroll
      for (int digit = 0; digit < Shape::bytes; ++digit) {
        squares += typename Shape::Sum{__dp4a(word, piece.words[digit][n % 4], 0U)}
                   << (n / 4 + digit) * 8;
      }
    }
  }
  return {warp_sum(sum), warp_sum(squares)};
}

/// The grid is queries by tiles across by tiles down. Each query's peaks are together.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads, resident_blocks<Shape>)
    search_tiles(const Batch batch, const Query* queries, Peak* peaks) {
  __shared__ union {
    Stage<Shape> stage;
    float2 spreads[Shape::height][Shape::width + 2];  // Covariance and the window's variance.
  } shared;
  __shared__ std::uint64_t shares[warps][2];
  __shared__ std::uint64_t ranks[warps];

  Query query = queries[blockIdx.x];
  query.pattern.bytes = query.scene.bytes = Shape::bytes;
  Peak& peak = peaks[(blockIdx.x * gridDim.z + blockIdx.z) * gridDim.y + blockIdx.y];
  Rect tried = places_within(query, query.radius);
  tried.width = min(tried.width - static_cast<int>(blockIdx.y) * inner_width, inner_width);
  tried.height = min(tried.height - static_cast<int>(blockIdx.z) * inner_height, inner_height);
  if (!has_places(batch, query) || tried.width <= 0 || tried.height <= 0) {
    if (threadIdx.x == 0) {
      peak = {};
    }
    return;
  }
  const int left = tried.x + blockIdx.y * inner_width - 1;
  const int top = tried.y + blockIdx.z * inner_height - 1;
  const int warp = threadIdx.x / warp_size;
  const bool leads_warp = threadIdx.x % warp_size == 0;

  if (const Moments share = share_of_moments<Shape>(query.pattern); leads_warp) {
    shares[warp][0] = share.sum;
    shares[warp][1] = share.squares;
  }
  Tile<Shape> tile;
  tile.correlate(shared.stage, query.scene, {left, top, tried.width + 2, tried.height + 2},
                 query.pattern);
  typename Shape::Sum sum = 0;
  typename Shape::Sum squares = 0;
  for (const auto& share : shares) {
    sum += share[0];
    squares += share[1];
  }

  const unsigned count = query.pattern.width * query.pattern.height;
  const auto pattern_variance = static_cast<float>(variance(count, {sum, squares}));
  const auto score_at = [&](int x, int y) {
    const float2 spread = shared.spreads[y - top][x - left];
    return normalise(spread.x, spread.y, pattern_variance);
  };
  __syncthreads();

  // An exact score is dear, so only places whose estimate is about the warp's best get one.
  constexpr int owned = 4 * Shape::run;
  float estimates[owned];
  float best = -FLT_MAX;
#pragma unroll
  for (int k = 0; k < owned; ++k) {
    const int n = k / 4;
    const int i = k % 4;
    const float2 spread{
        static_cast<float>(covariance(count, tile.products[n][i], tile.sums[n][i], sum)),
        static_cast<float>(variance(count, {tile.sums[n][i], tile.squares[n][i]}))};
    shared.spreads[tile.row(n, i)][tile.column(i)] = spread;
    const bool is_tried = tile.column(i) - 1U < static_cast<unsigned>(tried.width) &&
                          tile.row(n, i) - 1U < static_cast<unsigned>(tried.height);
    estimates[k] = is_tried ? estimate_ratio(spread.x, spread.y) : NAN;
    best = fmaxf(best, estimates[k]);
  }
  best = warp_max(best);
  const float bar = best - fabsf(best) * estimate_error;
  unsigned contenders = 0;
#pragma unroll
  for (int k = 0; k < owned; ++k) {
    contenders |= estimates[k] >= bar ? 1U << k : 0;
  }
  std::uint64_t lowest = ~std::uint64_t{0};
  for (; contenders != 0; contenders &= contenders - 1) {
    const int k = __ffs(contenders) - 1;
    const int x = left + tile.column(k % 4);
    const int y = top + tile.row(k / 4, k % 4);
    lowest = min(lowest, rank_of(score_at(x, y), tie_rank(x - query.x, y - query.y)));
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
__global__ void choose_peaks(const Query* queries, const Peak* candidates, int tiles, Peak* peaks) {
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

}  // namespace

void search(const Gpu& gpu, const Batch& batch, const Query* queries, Peak* peaks,
            Scratch& scratch) {
  check_limits(batch);
  const auto kernel = batch.bytes == 2 ? search_tiles<WordShape>
                      : SmallShape::fits_one_chunk(batch.pattern_width, batch.pattern_height)
                          ? search_tiles<SmallShape>
                          : search_tiles<ByteShape>;
  const int side = 2 * std::max(batch.radius, 0) + 1;
  dim3 grid(0, divide_up(side, inner_width), divide_up(side, inner_height));
  const int tiles = static_cast<int>(grid.y * grid.z);
  for (int first = 0; first < batch.count; first += static_cast<int>(grid.x)) {
    grid.x = std::min(batch.count - first, most_tiles_at_once / tiles);
    Peak* const found = tiles == 1 ? peaks + first : scratch.reserve<Peak>(gpu, grid.x * tiles);
    launch(gpu, kernel, {grid, ByteShape::threads}, batch, queries + first, found);
    if (tiles > 1) {
      launch(gpu, choose_peaks, {grid.x, warp_size}, queries + first, found, tiles, peaks + first);
    }
  }
}

}  // namespace cudavision::correlation
