// SPDX-License-Identifier: LGPL-2.1-or-later
// Scores positions on tensor cores, and picks the kernel that suits a job.
#include <algorithm>
#include <cfloat>
#include <climits>

#include "kernels/core/memory.h"
#include "kernels/correlation/tile.cuh"
#include "kernels/template_match/direct.cuh"

namespace cudavision::template_match {
namespace {

using correlation::TileShape;

// Bytes, sum, warps, run, strips, rows. The first two take templates up to 17 x 20 and 33 x 32 in
// one chunk. Wider sums take more registers, which leaves room only for shorter runs.
using TinyShape = TileShape<1, std::uint32_t, 4, 7, 2, 20, true>;
using SmallShape = TileShape<1, std::uint32_t, 4, 7, 3, 32, true>;
using ByteShape = TileShape<1, std::uint32_t, 4, 7, 5, 64>;
using LargeShape = TileShape<1, std::uint64_t, 4, 5, 5, 32>;
using WordShape = TileShape<2, std::uint64_t, 4, 3, 3, 32>;

/// The squares of this many bytes sum to less than 2^32.
constexpr unsigned max_bytes_in_32_bits = 66051;
/// With fewer positions than these, and a template at least this wide, a warp shares each column.
constexpr std::size_t few_positions_for_products = 1 << 14;
constexpr std::size_t few_positions = 1 << 18;
constexpr int wide_template = 128;

/// values[n][i], without moving the registers to memory.
template <class Value, int Run>
__device__ Value pick(const Value (&values)[Run][4], int n, int i) {
  Value picked = values[0][i];
#pragma unroll
  for (int other = 1; other < Run; ++other) {
    picked = other == n ? values[other][i] : picked;
  }
  return picked;
}

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::one_chunk ? 4 : 3)
    score_tiles(const Band band, const __grid_constant__ Job job, const TileResults results) {
  __shared__ correlation::Stage<Shape> stage;
  __shared__ float highests[Shape::threads / warp_size];
  const Scorer& scorer = job.scorer;
  const Rect positions = results.tile(job, band.x(), band.y());
  Samples scene = job.scene;
  scene.bytes = Shape::bytes;
  correlation::Tile<Shape> tile;
  tile.correlate(stage, scene, positions, job.pattern,
                 !Shape::one_chunk && job.is_masked() ? job.mask : Samples{});

  // Bit 4 n + i stands for position [n][i].
  constexpr int owned = 4 * Shape::run;
  unsigned inside = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int rows = min(max(positions.height - tile.row(0, i), 0), Shape::run);
    inside |= tile.column(i) < positions.width ? (0x11111111U & ((1U << 4 * rows) - 1)) << i : 0;
  }
  unsigned candidates = inside;
  if (scorer.estimate_scale > 0) {
    float estimates[owned];
#pragma unroll
    for (int k = 0; k < owned; ++k) {
      estimates[k] = scorer.estimate<typename Shape::Integer>(
          tile.products[k / 4][k % 4], tile.sums[k / 4][k % 4], tile.squares[k / 4][k % 4]);
    }
    if (inside != (1U << owned) - 1) {
#pragma unroll
      for (int k = 0; k < owned; ++k) {
        estimates[k] = (inside >> k & 1) != 0 ? estimates[k] : -FLT_MAX;
      }
    }
    float own_highest = -FLT_MAX;
    for (const float estimate : estimates) {
      own_highest = fmaxf(own_highest, estimate);
    }
    float highest = warp_max(own_highest);
    if (threadIdx.x % warp_size == 0) {
      highests[threadIdx.x / warp_size] = highest;
    }
    __syncthreads();
    for (const float other : highests) {
      highest = fmaxf(highest, other);
    }
    const float cutoff = scorer.cutoff(results.costs == nullptr ? highest : -FLT_MAX);
    candidates = 0;
    if (own_highest >= cutoff) {
#pragma unroll
      for (int k = 0; k < owned; ++k) {
        candidates |= estimates[k] >= cutoff ? 1U << k : 0;
      }
      candidates &= inside;
    }
  }

  Candidate best;
  if (__syncthreads_or(candidates != 0) != 0) {
    const unsigned offered = results.costs == nullptr ? candidates : inside;
    // Unrolled, this would be most of the kernel's code, and mostly be jumped over.
#pragma unroll 1
    for (int n = 0; offered >> 4 * n != 0; ++n) {
      if ((offered >> 4 * n & 0xF) == 0) {
        continue;
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (const unsigned bit = 1U << (4 * n + i); (offered & bit) != 0) {
          const auto products = pick(tile.products, n, i);
          const auto sum = pick(tile.sums, n, i);
          const auto squares = pick(tile.squares, n, i);
          const double cost = (candidates & bit) == 0 ? no_match
                              : scorer.estimate_scale > 0
                                  ? scorer.similarity_cost(products, sum, squares)
                                  : cost_from_products(scorer, products, {sum, squares});
          results.add_cost(job, positions.x + tile.column(i), positions.y + tile.row(n, i), cost,
                           best);
        }
      }
    }
    best = block_arg_min(best);
  }
  results.store_best(band, best);
}

struct Method {
  void (*kernel)(Band, Job, TileResults);
  int threads;
  int tile_width;
  int tile_height;
  double work_per_block;
};

/// A block cannot be split between launches. This takes the slowest GPU about half a second.
constexpr double max_work_per_block = 0x1p35;

double area_of(const Job& job) { return 1.0 * job.pattern.width * job.pattern.height; }

template <class Shape>
Method in_tiles(const Job& job) {
  const int products = Shape::bytes * Shape::bytes * (job.is_masked() ? 3 : 1);
  return {score_tiles<Shape>, Shape::threads, Shape::width, Shape::height,
          correlation::work_per_product * products * Shape::width * Shape::height * area_of(job)};
}

template <Metric Kind>
Method directly(const Job& job) {
  constexpr double work_per_comparison = Kind == Metric::sad || Kind == Metric::shd ? 2 : 10;
  const double work_per_column = work_per_comparison * direct_run * area_of(job);
  const bool shares = job.positions() < few_positions && job.pattern.width >= wide_template;
  int columns = shares ? direct_threads / warp_size : direct_threads;
  while (columns > 1 && columns * work_per_column > max_work_per_block) {
    columns = divide_up(columns, warp_size);
  }
  return {job.scene.bytes == 1 ? score_directly<1, Kind> : score_directly<2, Kind>, direct_threads,
          columns, direct_run, columns * work_per_column};
}

Method on_tensor_cores(const Job& job) {
  if (job.scene.bytes == 2) {
    return in_tiles<WordShape>(job);
  }
  if (!job.is_masked() && TinyShape::fits_one_chunk(job.pattern.width, job.pattern.height)) {
    return in_tiles<TinyShape>(job);
  }
  if (!job.is_masked() && SmallShape::fits_one_chunk(job.pattern.width, job.pattern.height)) {
    return in_tiles<SmallShape>(job);
  }
  return job.scorer.count <= max_bytes_in_32_bits ? in_tiles<ByteShape>(job)
                                                  : in_tiles<LargeShape>(job);
}

Method method_for(const Job& job) {
  switch (job.scorer.metric) {
    case Metric::sad:
      return directly<Metric::sad>(job);
    case Metric::zsad:
      return directly<Metric::zsad>(job);
    case Metric::lsad:
      return directly<Metric::lsad>(job);
    case Metric::shd:
      return directly<Metric::shd>(job);
    default:
      break;
  }
  const Method tiled = on_tensor_cores(job);
  const bool is_few =
      job.positions() < few_positions_for_products && job.pattern.width >= wide_template;
  return is_few || tiled.work_per_block > max_work_per_block ? directly<Metric::ssd>(job) : tiled;
}

TileResults tile_results(const Gpu& gpu, const Job& job, Size tile, double* costs,
                         Workspace& workspace) {
  const dim3 tiles(divide_up(job.across(), tile.width), divide_up(job.down(), tile.height));
  return {tile.width, tile.height, tiles,
          workspace.candidates.reserve<Candidate>(gpu, std::size_t{tiles.x} * tiles.y), costs};
}

TileResults score(const Gpu& gpu, const Job& job, double* costs, Workspace& workspace) {
  const Method method = method_for(job);
  const TileResults results =
      tile_results(gpu, job, {method.tile_width, method.tile_height}, costs, workspace);
  launch_in_bands(gpu, method.kernel, {results.tiles, dim3(method.threads)}, method.work_per_block,
                  job, results);
  return results;
}

std::vector<Candidate> suppress(const Gpu& gpu, const Job& job, const TileResults& results,
                                Workspace& workspace) {
  auto* const matches = workspace.candidates.reserve_pinned<Candidate>(job.max_matches);
  auto* const progress = workspace.costs.reserve_pinned<Progress>(1);
  // It has one multiprocessor, which mostly waits for memory.
  constexpr double work_per_cell = 64;
  const double cells =
      1.0 * results.tiles.x * results.tiles.y + 4 * area_of(job) + 16 * suppression_threads;
  const int rounds = units_per_launch(gpu, INT_MAX, work_per_cell * cells * gpu.multiprocessors);
  *progress = {};
  for (;;) {
    launch(gpu, non_max_suppression, {1, suppression_threads}, job, results, matches,
           progress->matches, rounds, progress);
    wait(gpu, "match the template");
    if (progress->is_done) {
      return {matches, matches + progress->matches};
    }
    throw_if_cancelled();
  }
}

}  // namespace

std::vector<Candidate> find_candidates(const Gpu& gpu, const Job& job, Workspace& workspace) {
  double* const costs =
      job.max_matches > 1 ? workspace.costs.reserve<double>(gpu, job.positions()) : nullptr;
  return suppress(gpu, job, score(gpu, job, costs, workspace), workspace);
}

void score_positions(const Gpu& gpu, const Job& job, double* costs, Workspace& workspace) {
  score(gpu, job, costs, workspace);
}

std::vector<Candidate> pick_candidates(const Gpu& gpu, const Job& job, double* costs,
                                       Workspace& workspace) {
  constexpr Size tile{128, 64};
  constexpr double work_per_tile = 16 * tile.width * tile.height;
  const TileResults results = tile_results(gpu, job, tile, costs, workspace);
  launch_in_bands(gpu, find_tile_bests, {results.tiles, dim3(suppression_threads)}, work_per_tile,
                  job, results);
  return suppress(gpu, job, results, workspace);
}

}  // namespace cudavision::template_match
