// SPDX-License-Identifier: LGPL-2.1-or-later
// A block works out the weights of its own columns and rows, so a launch needs no tables.
#include "kernels/warp/resize.h"

#include "kernels/core/launch.cuh"

namespace cudavision::warp {
namespace {

constexpr int threads = 256;
constexpr int resident_blocks = 4;
constexpr int most_rows = 32;
constexpr int most_columns = threads - warp_size;  // The last warp weighs the rows.
constexpr int rows_at_once = 4;
constexpr int quad = 4;
constexpr int span = quad * threads;  // Samples of a row of the input.
constexpr int most_column_weights = 10 * most_columns;
constexpr int longest_row_run = longest_resize_step + 5;

using RowWeights = float[longest_row_run];

/// The weighted sums down the runs of some rows of the output, for four samples from `first` on.
/// The rows go together, so that their loads are in flight at once.
template <class Sample>
__device__ void sum_down(const Pass& pass, bool reads_quads, int first, const Run* runs,
                         const RowWeights* weights, float (&sums)[rows_at_once][quad]) {
  const int last = pass.from.width * pass.channels - 1 - first;
  const std::uint8_t* const top = pass.from.data + first * pass.channel_stride;
  int length = 0;
  int firsts[rows_at_once];
#pragma unroll
  for (int row = 0; row < rows_at_once; ++row) {
    length = max(length, runs[row].length);
    firsts[row] = runs[row].first;
  }
  const auto add_rows = [&](const auto& load) {
#pragma unroll 2
    for (int n = 0; n < length; ++n) {
#pragma unroll
      for (int row = 0; row < rows_at_once; ++row) {
        const int y = min(firsts[row] + n, pass.from.height - 1);
        const auto words = load(top + std::ptrdiff_t{y} * pass.from.row_stride);
        const unsigned each[] = {words.x, words.y, words.z, words.w};
        const float weight = weights[row][n] * row_weight_scale;
#pragma unroll
        for (int i = 0; i < quad; ++i) {
          const unsigned value = sizeof(Sample) == 1 ? each[i] : pass.sample.decode(each[i]);
          sums[row][i] = fmaf(weight, as_tap(value), sums[row][i]);
        }
      }
    }
  };
  if (reads_quads && last >= quad - 1) {
    using Quad = std::conditional_t<sizeof(Sample) == 1, uchar4, ushort4>;
    add_rows([](const std::uint8_t* from) { return __ldg(reinterpret_cast<const Quad*>(from)); });
  } else {
    add_rows([&](const std::uint8_t* from) {
      const auto at = [&](int i) {
        return *reinterpret_cast<const Sample*>(from + min(i, last) * pass.channel_stride);
      };
      return uint4{at(0), at(1), at(2), at(3)};
    });
  }
}

/// Starts to bring into the cache what `area` of the output is made of.
__device__ void prefetch(const Pass& pass, const Rect& area) {
  constexpr int line_bytes = 128;
  constexpr int lines_in_row = 8;
  const auto source = [&](int row, int at, int size) {
    const auto step = static_cast<float>(pass.matrix[4 * row]);
    const auto first = static_cast<float>(pass.matrix[3 * row + 2]);
    return replicate(static_cast<int>(first + step * (static_cast<float>(at) - 0.5F)), size);
  };
  const int end = source(0, area.x + area.width, pass.from.width) * pass.from.pixel_stride;
  const int bottom = source(1, area.y + area.height, pass.from.height);
  const int left = source(0, area.x, pass.from.width) * pass.from.pixel_stride;
  for (int y = source(1, area.y, pass.from.height) + threadIdx.x / lines_in_row; y <= bottom;
       y += threads / lines_in_row) {
    for (int byte = left + threadIdx.x % lines_in_row * line_bytes; byte < end + line_bytes;
         byte += lines_in_row * line_bytes) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(pass.from.at(0, y) + min(byte, end)));
    }
  }
}

template <class Sample>
__global__ void __launch_bounds__(threads, resident_blocks)
    resize_areas(const __grid_constant__ Pass pass, const Size block, const bool reads_quads) {
  __shared__ float4 sums[rows_at_once][threads];
  __shared__ float column_weights[most_column_weights];
  __shared__ RowWeights row_weights[most_rows];
  __shared__ Run runs[threads];

  const int thread = threadIdx.x;
  const int left = blockIdx.x * block.width;
  const int top = blockIdx.y * block.height;
  const int columns = min(block.width, pass.to.width - left);
  const int rows = min(block.height, pass.to.height - top);
  prefetch(pass, {left, top, columns, rows});
  if (const int row = thread - most_columns; row >= 0 || thread < columns) {
    const Axis axis = row < 0 ? Axis::across : Axis::down;
    const int index = row < 0 ? left + thread : top + min(row, rows - 1);
    float* const weights = row < 0 ? column_weights + thread : row_weights[row];
    const int stride = row < 0 ? columns : 1;
    runs[thread] = pass.taps == 2 ? weigh_run<2>(pass, axis, index, weights, stride)
                                  : weigh_run<4>(pass, axis, index, weights, stride);
  }
  __syncthreads();

  const int first = runs[0].first * pass.channels / quad * quad;
  const int end = min(runs[columns - 1].first + longest_run(pass, Axis::across), pass.from.width) *
                  pass.channels;
  for (int y = 0; y < rows; y += rows_at_once) {
    const int count = min(rows_at_once, rows - y);
    if (first + quad * thread < end) {
      float own[rows_at_once][quad] = {};
      sum_down<Sample>(pass, reads_quads, first + quad * thread, runs + most_columns + y,
                       row_weights + y, own);
#pragma unroll
      for (int row = 0; row < rows_at_once; ++row) {
        sums[row][thread] = {own[row][0], own[row][1], own[row][2], own[row][3]};
      }
    }
    __syncthreads();
    for (int n = thread; n < columns * pass.channels; n += threads) {
      const int x = pass.channels == 3 ? n / 3 : n >> pass.channels / 2;
      const Run run = runs[x];
      const float* from = &sums[0][0].x + ((run.first - x) * pass.channels + n - first);
      float values[rows_at_once] = {};
#pragma unroll 1
      for (int tap = 0; tap < run.length; ++tap, from += pass.channels) {
        const float weight = column_weights[tap * columns + x];
#pragma unroll
        for (int row = 0; row < rows_at_once; ++row) {
          values[row] = fmaf(weight, from[row * span], values[row]);
        }
      }
      std::uint8_t* to = pass.to.at(left, top + y) + n * pass.channel_stride;
#pragma unroll
      for (int row = 0; row < rows_at_once && row < count; ++row, to += pass.to.row_stride) {
        const unsigned value = rounded(values[row] * sum_scale, pass.sample.max_value());
        *reinterpret_cast<Sample*>(to) = sizeof(Sample) == 1 ? value : pass.sample.encode(value);
      }
    }
    __syncthreads();
  }
}

}  // namespace

void resize(const Gpu& gpu, const Pass& pass) {
  const int run = longest_run(pass, Axis::across);
  const int spare_pixels = (span - quad) / pass.channels - run - 1;
  const double in_span = spare_pixels / pass.matrix[0];
  const int widest = static_cast<int>(
      std::min<double>(in_span, std::min(most_columns, most_column_weights / run)));
  const int across = divide_up(pass.to.width, widest);
  // Tall blocks share their weights. They are as many as can run at once, or a multiple of that.
  const int at_once = resident_blocks * gpu.multiprocessors;
  const int waves = divide_up(across * divide_up(pass.to.height, most_rows), at_once);
  const int down = std::max(waves * at_once / across, 1);
  const int rows = std::min(round_up(divide_up(pass.to.height, down), rows_at_once), most_rows);
  const Size block{divide_up(pass.to.width, across), rows};
  const bool reads_quads =
      pass.channel_stride == pass.sample.bytes && pass.from.alignment() >= quad * pass.sample.bytes;
  launch(gpu, pass.sample.bytes == 1 ? resize_areas<std::uint8_t> : resize_areas<std::uint16_t>,
         {dim3(divide_up(pass.to.width, block.width), divide_up(pass.to.height, rows)), threads},
         pass, block, reads_quads);
}

}  // namespace cudavision::warp
