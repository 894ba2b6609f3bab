// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for small windows, which weighs each pair of pixels once and adds it to both.
//
// A warp sweeps down a segment of a strip. Each lane handles the pairs whose left pixel is in its
// quad, and keeps in registers the sums of the last radius_y + 1 rows of its span. When a row has
// been paired with all its neighbours, the sums beyond the quad are shuffled to the lanes that own
// them, and the row is written.
//
// A segment's last radius_y rows lack their pairs with the rows below. The warps of a block form a
// chain down the strip, in which each takes those sums, the carry, from the next. Only the last of
// a chain leaves these rows to the next chain, which repeats their work.
#pragma once

#include <algorithm>

#include "kernels/bilateral/strip.cuh"
#include "kernels/core/bands.cuh"

namespace cudavision::bilateral {

inline constexpr int max_sweep_radius = 8;
static_assert((2 * max_sweep_radius + 1) * (2 * max_sweep_radius + 1) <=
              TabulatedWeights::max_pair_taps);

struct SweepJob {
  Pass pass;
  int strips;
  int segments;        ///< In each strip.
  int segment_height;  ///< More than radius_y.
  int chain_length;    ///< The warps of a block, or 1 if there is no memory for the carries.
  float scale_value;
  float spatial[max_sweep_radius + 1][max_sweep_radius + 1];
};

template <class PairSums>
struct alignas(float4) QuadSums {
  PairSums sums[quad_size];
};

/// A block's shared memory holds the weights' table, the rings and the carries, in that order.
template <class Shape>
inline constexpr std::size_t ring_bytes = sizeof(float) * Shape::warps * RowRing<Shape>::floats;

template <class Shape>
inline constexpr std::size_t carry_bytes =
    sizeof(QuadSums<Sums<float>>) * Shape::warps * Shape::radius_y * warp_size;

template <class PairSums>
__device__ PairSums shuffle_up(const PairSums& sums, int lanes) {
  return {__shfl_up_sync(whole_warp, sums.weighted, lanes),
          __shfl_up_sync(whole_warp, sums.weight, lanes)};
}

/// Copies the first `Columns` sums. The others go to the next lane, which frees their registers.
template <int Columns, class PairSums, int Span>
__device__ void keep_sums(const PairSums (&sums)[Span], PairSums (&kept)[Span]) {
#pragma unroll
  for (int i = 0; i < Span; ++i) {
    if (i < Columns) {
      kept[i] = sums[i];
    } else {
      kept[i - quad_size] += shuffle_up(sums[i], 1);
      kept[i] = {};
    }
  }
}

/// The sums of this lane's quad, with what the lanes to the left have for it.
template <class PairSums, int Span>
__device__ QuadSums<PairSums> merge_lanes(const PairSums (&sums)[Span]) {
  QuadSums<PairSums> quad{{sums[0], sums[1], sums[2], sums[3]}};
#pragma unroll
  for (int i = quad_size; i < Span; ++i) {
    quad.sums[i % quad_size] += shuffle_up(sums[i], i / quad_size);
  }
  return quad;
}

template <class Weights>
__device__ Quad means(const Weights& weights, const float samples[],
                      const QuadSums<typename Weights::PairSums>& quad) {
  Quad results;
#pragma unroll
  for (int i = 0; i < quad_size; ++i) {
    results.values[i] = weights.pair_mean(samples[i], quad.sums[i]);
  }
  return results;
}

/// Adds the pairs between two rows. `spatial` is indexed by their distance in x.
template <class Weights, class PairSums, int Span>
__device__ void add_row_pairs(const Weights& weights, const float spatial[],
                              const float (&lower)[Span], PairSums (&lower_sums)[Span],
                              const float (&upper)[Span], PairSums (&upper_sums)[Span]) {
#pragma unroll
  for (int i = 0; i < quad_size; ++i) {
    weights.add_pair(lower[i], lower_sums[i], upper[i], upper_sums[i], spatial[0]);
#pragma unroll
    for (int dx = 1; dx <= Span - quad_size; ++dx) {
      const int j = i + dx;
      weights.add_pair(lower[i], lower_sums[i], upper[j], upper_sums[j], spatial[dx]);
      weights.add_pair(lower[j], lower_sums[j], upper[i], upper_sums[i], spatial[dx]);
    }
  }
}

template <class Weights, class Shape, bool Packed>
__global__ void __launch_bounds__(Shape::warps* warp_size, 1)
    sweep(const Band band, const __grid_constant__ SweepJob job) {
  using PairSums = Weights::PairSums;
  constexpr int radius_y = Shape::radius_y;
  extern __shared__ __align__(16) float shared[];

  // The shuffle tells the compiler that all that follows from it is the same across the warp.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int task = band.x() * Shape::warps + warp;
  const int segment = task % job.segments;
  const int channel = task / job.segments % job.pass.channel_count;
  const int strip_index = task / job.segments / job.pass.channel_count;
  const int height = job.pass.inputs[0].height;
  const int chains_above = task / job.chain_length - (task - segment) / job.chain_length;
  const int top = segment * job.segment_height - chains_above * radius_y;
  const int bottom =
      strip_index < job.strips ? min(top + job.segment_height, height + radius_y) : top;
  const Strip<Weights, Shape, Packed> strip(
      job.pass.inputs[channel], job.pass.outputs[channel],
      strip_index * Shape::output_columns - Shape::halo_columns);

  // These loads are under way while the table is filled.
  LaneRow<unsigned> rows_above[radius_y];
#pragma unroll
  for (int i = 0; i < radius_y; ++i) {
    rows_above[i] = strip.load(top - radius_y + i);
  }
  LaneRow<unsigned> next_row = strip.load(top);
  const Weights weights(shared, job.scale_value);

  // NOLINTNEXTLINE(bugprone-sizeof-expression): it turns bytes into floats.
  float* const rings = shared + Weights::shared_bytes / sizeof(float);
  RowRing<Shape> ring(rings + warp * RowRing<Shape>::floats);
#pragma unroll
  for (int i = 0; i < radius_y; ++i) {
    ring.push(strip.samples(weights, rows_above[i]));
  }
  auto* const carries =
      // NOLINTNEXTLINE(bugprone-sizeof-expression): as above.
      reinterpret_cast<QuadSums<PairSums>*>(rings + ring_bytes<Shape> / sizeof(float)) +
      warp * radius_y * warp_size + threadIdx.x % warp_size;
  const int carries_end = job.chain_length > 1 ? top + radius_y : top;

  PairSums older_sums[radius_y][Shape::span];  // The row above the newest comes first.
#pragma unroll 1
  for (int y = top; y < bottom; ++y) {
    ring.push(strip.samples(weights, next_row));
    next_row = strip.load(y + 1);
    float samples[Shape::span];
    ring.read(0, samples);
    PairSums sums[Shape::span];
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      sums[i] = weights.pair_with_itself(samples[i]);
    }

#pragma unroll
    for (int dy = radius_y; dy > 0; --dy) {
      float older[Shape::span];
      ring.read(dy, older);
      add_row_pairs(weights, job.spatial[dy], samples, sums, older, older_sums[dy - 1]);
      if (dy == radius_y) {
        const QuadSums<PairSums> finished = merge_lanes(older_sums[dy - 1]);
        if (y < carries_end) {
          carries[(y - top) * warp_size] = finished;
        }
        strip.store(y - dy, means(weights, older, finished), y - dy >= top);
      } else {
        keep_sums<Shape::kept_columns>(older_sums[dy - 1], older_sums[dy]);
      }
    }

#pragma unroll
    for (int i = 0; i < Shape::span; ++i) {
#pragma unroll
      for (int dx = 1; dx <= Shape::radius_x && i < quad_size; ++dx) {
        weights.add_pair(samples[i], sums[i], samples[i + dx], sums[i + dx], job.spatial[0][dx]);
      }
      older_sums[0][i] = sums[i];
    }
  }

  __syncthreads();
  if (top >= bottom || (task + 1) % job.chain_length == 0) {
    return;
  }
#pragma unroll 1
  for (int i = 0; i < radius_y && bottom - radius_y + i < height; ++i) {
    float samples[Shape::span];
    ring.read(radius_y - 1, samples);
    ring.rotate();
    QuadSums<PairSums> finished = merge_lanes(older_sums[radius_y - 1]);
    const QuadSums<PairSums> carry = carries[(radius_y + i) * warp_size];
#pragma unroll
    for (int column = 0; column < quad_size; ++column) {
      finished.sums[column] += carry.sums[column];
    }
    strip.store(bottom - radius_y + i, means(weights, samples, finished), true);
#pragma unroll
    for (int age = radius_y - 1; age > 0; --age) {
      keep_sums<Shape::span>(older_sums[age - 1], older_sums[age]);
    }
  }
}

/// The window is no larger than `Shape`.
template <class Weights, class Shape, bool Packed = false>
void launch_sweep(const Gpu& gpu, const Pass& pass) {
  const Channel& channel = pass.inputs[0];
  SweepJob job{};
  job.pass = pass;
  job.scale_value = static_cast<float>(pass.window.scale_value);
  for (int dy = 0; dy <= Shape::radius_y; ++dy) {
    for (int dx = 0; dx <= Shape::radius_x; ++dx) {
      job.spatial[dy][dx] = Weights::pair_spatial(pass.window.exponent(dx, dy));
    }
  }

  // Enough segments to fill the GPU once in each launch.
  job.strips = divide_up(channel.width, Shape::output_columns);
  const int all_strips = job.strips * pass.channel_count;
  constexpr double work_per_row =
      work_per_weight * warp_size * quad_size * (Shape::radius_x + 1) * (2 * Shape::radius_y + 1);
  const int launches =
      divide_up(channel.height, units_per_launch(gpu, channel.height, work_per_row * all_strips));
  job.segments = std::clamp(launches * gpu.multiprocessors * Shape::warps / all_strips, 1,
                            divide_up(channel.height, Shape::radius_y));

  const std::size_t unchained_bytes = Weights::shared_bytes + ring_bytes<Shape>;
  const std::size_t chained_bytes = unchained_bytes + carry_bytes<Shape>;
  const bool chained = job.segments > 1 && chained_bytes <= gpu.shared_bytes_per_block;
  job.chain_length = chained ? Shape::warps : 1;
  const int max_chains_in_strip = 1 + divide_up(job.segments - 1, job.chain_length);
  job.segment_height = std::max(
      Shape::rows, divide_up(channel.height + max_chains_in_strip * Shape::radius_y, job.segments));

  launch_in_bands(gpu, sweep<Weights, Shape, Packed>,
                  {divide_up(all_strips * job.segments, Shape::warps), Shape::warps * warp_size,
                   chained ? chained_bytes : unchained_bytes},
                  work_per_row * Shape::warps * job.segment_height, job);
}

}  // namespace cudavision::bilateral
