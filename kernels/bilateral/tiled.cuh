// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for any window. A block holds a tile in shared memory; a thread filters a short
// column of it, and slides that column down each column of the window.
#pragma once

#include "kernels/bilateral/bilateral.h"
#include "kernels/bilateral/weights.cuh"

namespace cudavision::bilateral {

struct TileShape {
  static constexpr int width = 64;
  static constexpr int height = 32;
  static constexpr int rows_per_thread = 8;
  static constexpr int threads = width * height / rows_per_thread;

  static std::size_t bytes(const Window& window) {
    return sizeof(float) * (width + 2 * window.radius_x) * (height + 2 * window.radius_y);
  }
};

struct TileJob {
  Pass pass;
  float scale_value;
  float column_weights[2 * max_radius + 1];
  float row_spatial[2 * max_radius + 1];
};

/// Adds one column of the window to each of a thread's pixels. `column` is its top sample.
template <class Weights, int Rows>
__device__ void gather_column(const Weights& weights, const TileJob& job, const float* column,
                              int pitch, const float (&centres)[Rows],
                              typename Weights::Sum (&sums)[Rows]) {
  float neighbours[Rows];  // A ring, which unrolling by its size keeps in registers.
#pragma unroll
  for (int i = 0; i < Rows - 1; ++i, column += pitch) {
    neighbours[i] = *column;
  }
  const int last = 2 * job.pass.window.radius_y;
  for (int first = 0;; first += Rows) {
#pragma unroll
    for (int step = 0; step < Rows; ++step, column += pitch) {
      neighbours[(step + Rows - 1) % Rows] = *column;
      const float spatial = job.row_spatial[first + step];
#pragma unroll
      for (int i = 0; i < Rows; ++i) {
        typename Weights::Sum unused;
        weights.exchange(centres[i], sums[i], neighbours[(step + i) % Rows], unused, spatial);
      }
      if (step % 2 == 0 && first + step == last) {
        return;
      }
    }
  }
}

template <class Weights>
__global__ void __launch_bounds__(TileShape::threads) tiled(const __grid_constant__ TileJob job) {
  constexpr int rows = TileShape::rows_per_thread;
  extern __shared__ __align__(16) float shared[];
  const Weights weights(shared, job.scale_value);
  const Channel& input = job.pass.inputs[blockIdx.z];
  const Channel& output = job.pass.outputs[blockIdx.z];
  const int radius_x = job.pass.window.radius_x;
  const int radius_y = job.pass.window.radius_y;
  const int left = blockIdx.x * TileShape::width;
  const int top = blockIdx.y * TileShape::height;

  float* tile = shared + Weights::shared_bytes / sizeof(float);
  const int pitch = TileShape::width + 2 * radius_x;
#pragma unroll 4
  for (int i = threadIdx.x; i < pitch * (TileShape::height + 2 * radius_y); i += blockDim.x) {
    const int x = replicate(left - radius_x + i % pitch, input.width);
    const int y = replicate(top - radius_y + i / pitch, input.height);
    tile[i] = weights.prepare(Weights::format(input).load(input.at(x, y)));
  }
  __syncthreads();

  const int x = threadIdx.x % TileShape::width;
  const int y = threadIdx.x / TileShape::width * rows;
  float centres[rows];
#pragma unroll
  for (int i = 0; i < rows; ++i) {
    centres[i] = tile[(y + i + radius_y) * pitch + x + radius_x];
  }

  // Summing each window column apart keeps 16-bit results exact at the largest radius.
  Tally<float> totals[rows];
  for (int column = 0; column <= 2 * radius_x; ++column) {
    typename Weights::Sum sums[rows];
    gather_column(weights, job, tile + y * pitch + x + column, pitch, centres, sums);
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const Tally<float> sum = Weights::to_float(sums[i]);
      totals[i].weighted = fmaf(sum.weighted, job.column_weights[column], totals[i].weighted);
      totals[i].weight = fmaf(sum.weight, job.column_weights[column], totals[i].weight);
    }
  }

#pragma unroll
  for (int i = 0; i < rows; ++i) {
    if (left + x < output.width && top + y + i < output.height) {
      Weights::format(output).store(output.at(left + x, top + y + i),
                                    weights.result(centres[i], totals[i]));
    }
  }
}

template <class Weights>
void launch_tiled(const Gpu& gpu, const Pass& pass) {
  const Window& window = pass.window;
  TileJob job{};
  job.pass = pass;
  job.scale_value = static_cast<float>(window.scale_value);
  for (int dx = -window.radius_x; dx <= window.radius_x; ++dx) {
    job.column_weights[dx + window.radius_x] =
        static_cast<float>(std::exp2(window.exponent(dx, 0)));
  }
  for (int dy = -window.radius_y; dy <= window.radius_y; ++dy) {
    job.row_spatial[dy + window.radius_y] = Weights::spatial(window.exponent(0, dy));
  }
  const dim3 grid(divide_up(pass.inputs[0].width, TileShape::width),
                  divide_up(pass.inputs[0].height, TileShape::height), pass.channel_count);
  launch(gpu, tiled<Weights>,
         {grid, TileShape::threads, Weights::shared_bytes + TileShape::bytes(window)}, job);
}

}  // namespace cudavision::bilateral
