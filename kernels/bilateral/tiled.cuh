// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for any window. A block holds a tile in shared memory, and a thread filters a short
// column of it. The spatial weight is separable, so the thread takes the window a row at a time:
// each sample that it loads serves all its pixels, with the same horizontal weight.
#pragma once

#include <cmath>
#include <utility>

#include "kernels/bilateral/bilateral.h"
#include "kernels/bilateral/weights.cuh"
#include "kernels/core/bands.cuh"
#include "kernels/core/border.h"

namespace cudavision::bilateral {

template <class Weights>
struct TileShape {
  static constexpr int threads = 256;
  static constexpr int rows_per_thread = Weights::taps_per_load;
  static constexpr int width = 64;
  static constexpr int height = threads / width * rows_per_thread;
  static constexpr int max_pitch = width + 2 * max_radius;

  /// With fewer rows in the window, a step of `ColumnFilter` would wrap round twice.
  static constexpr int min_radius_y = (rows_per_thread - 1) / 2;

  /// On a multiprocessor: as many as the sums leave registers for.
  static constexpr int blocks = rows_per_thread <= 8 ? 3 : 2;

  static std::size_t shared_bytes(const Window& window) {
    const int samples = (width + 2 * window.radius_x) * (height + 2 * window.radius_y);
    return Weights::shared_bytes + samples * sizeof(typename Weights::TapSample);
  }
};

template <class Weights>
struct TileJob {
  Pass pass;
  float scale_value;
  /// The spatial weights of the window's first column, and of the others two by two.
  float first_horizontal;
  float2 horizontal[max_radius];
  /// Those of its rows from the top, after a copy of the last `rows_per_thread` - 1.
  float vertical[TileShape<Weights>::rows_per_thread + 2 * max_radius];
};

/// Filters a thread's pixels. Step n takes row n of the first pixel's window. For the pixels whose
/// windows start below that, it wraps round to the row one window height further down, so that
/// every pixel has work in every step.
template <class Weights>
class ColumnFilter {
 public:
  using Sample = Weights::TapSample;
  static constexpr int rows = TileShape<Weights>::rows_per_thread;

  /// `corner` is the index in `tile` of the top left of the first pixel's window.
  __device__ ColumnFilter(const Weights& weights, const TileJob<Weights>& job, const Sample* tile,
                          int corner, int pitch)
      : weights_(weights),
        job_(job),
        tile_(reinterpret_cast<const char*>(tile)),
        corner_(corner * sizeof(Sample)),
        pitch_(pitch) {
    const Window& window = job.pass.window;
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      centres_[i] =
          weights.tap_centre(tile[corner + (i + window.radius_y) * pitch + window.radius_x]);
    }
    add_wrapped_steps(std::make_integer_sequence<int, rows - 1>{});
#pragma unroll 1
    for (int step = rows - 1; step <= 2 * window.radius_y; ++step) {
      add_step<rows>(step);
    }
  }

  __device__ unsigned result(int i) const { return weights_.tap_mean(centres_[i], totals_[i]); }

 private:
  template <int... Steps>
  __device__ void add_wrapped_steps(std::integer_sequence<int, Steps...> /*steps*/) {
    (add_step<Steps + 1>(Steps), ...);
  }

  template <int FirstWrapped>
  __device__ void add_step(int step) {
    const int wrap = (2 * job_.pass.window.radius_y + 1) * pitch_;
    unsigned offset = corner_ + step * pitch_ * sizeof(Sample);
    Sums<float> sums[rows];
    const auto add_taps = [&](int column, float horizontal) {
      const Sample* at = reinterpret_cast<const Sample*>(tile_ + offset) + column;
      const Sample neighbour = at[0];
      const Sample wrapped = FirstWrapped < rows ? at[wrap] : neighbour;
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        weights_.add_tap(centres_[i], sums[i], i < FirstWrapped ? neighbour : wrapped, horizontal);
      }
    };
    add_taps(0, job_.first_horizontal);
    // Counting in bytes, and apart from `offset`, keeps the weights in uniform registers.
    const char* const weights = reinterpret_cast<const char*>(job_.horizontal);
    constexpr int pair_bytes = sizeof(float2);
    int bytes = 0;
#pragma unroll 1
    do {
      const float2 horizontal = *reinterpret_cast<const float2*>(weights + bytes);
      add_taps(1, horizontal.x);
      add_taps(2, horizontal.y);
      offset += 2 * sizeof(Sample);
      asm("" : "+r"(offset));
      bytes += pair_bytes;
    } while (bytes < pair_bytes * job_.pass.window.radius_x);
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const float vertical = job_.vertical[step - i + rows - 1];
      totals_[i].weighted = fmaf(sums[i].weighted, vertical, totals_[i].weighted);
      totals_[i].weight = fmaf(sums[i].weight, vertical, totals_[i].weight);
    }
  }

  const Weights& weights_;
  const TileJob<Weights>& job_;
  const char* tile_;
  unsigned corner_;  ///< In bytes.
  int pitch_;
  float centres_[rows];
  Sums<float> totals_[rows];
};

template <class Weights>
__global__ void __launch_bounds__(TileShape<Weights>::threads, TileShape<Weights>::blocks)
    tiled(const Band band, const __grid_constant__ TileJob<Weights> job) {
  using Shape = TileShape<Weights>;
  constexpr int rows = Shape::rows_per_thread;
  const Window& window = job.pass.window;
  extern __shared__ __align__(16) float shared[];
  const Weights weights(shared, job.scale_value);
  const Channel input = job.pass.inputs[blockIdx.z];
  const Channel output = job.pass.outputs[blockIdx.z];
  const int left = band.x() * Shape::width;
  const int top = band.y() * Shape::height;

  constexpr int table_floats = Weights::shared_bytes / sizeof(float);
  auto* const tile = reinterpret_cast<Weights::TapSample*>(shared + table_floats);
  const int pitch = Shape::width + 2 * window.radius_x;
  if (const int x = threadIdx.x % Shape::max_pitch; x < pitch) {
    const SampleFormat format = Weights::format(input);
    const int input_x = replicate(left - window.radius_x + x, input.width);
#pragma unroll 8
    for (int y = threadIdx.x / Shape::max_pitch; y < Shape::height + 2 * window.radius_y;
         y += Shape::threads / Shape::max_pitch) {
      const std::uint8_t* at =
          input.at(input_x, replicate(top - window.radius_y + y, input.height));
      tile[y * pitch + x] = weights.tap_sample(format, Weights::load(format, at));
    }
  }
  __syncthreads();

  const int x = threadIdx.x % Shape::width;
  const int y = threadIdx.x / Shape::width * rows;
  const ColumnFilter filter(weights, job, tile, y * pitch + x, pitch);
#pragma unroll
  for (int i = 0; i < rows; ++i) {
    if (left + x < output.width && top + y + i < output.height) {
      Weights::format(output).store(output.at(left + x, top + y + i), filter.result(i));
    }
  }
}

/// The window's radius_y is at least the shape's `min_radius_y`.
template <class Weights>
void launch_tiled(const Gpu& gpu, const Pass& pass) {
  using Shape = TileShape<Weights>;
  const Window& window = pass.window;
  TileJob<Weights> job{};
  job.pass = pass;
  job.scale_value = static_cast<float>(window.scale_value);
  const auto horizontal = [&](int column) {
    return Weights::tap_spatial(window.exponent(column - window.radius_x, 0));
  };
  job.first_horizontal = horizontal(0);
  for (int i = 0; i < window.radius_x; ++i) {
    job.horizontal[i] = {horizontal(2 * i + 1), horizontal(2 * i + 2)};
  }
  constexpr int wrapped_rows = Shape::rows_per_thread - 1;
  const int window_height = 2 * window.radius_y + 1;
  for (int i = 0; i < wrapped_rows + window_height; ++i) {
    const int dy = (i - wrapped_rows + window_height) % window_height - window.radius_y;
    job.vertical[i] = static_cast<float>(std::exp2(window.exponent(0, dy)));
  }
  const dim3 grid(divide_up(pass.inputs[0].width, Shape::width),
                  divide_up(pass.inputs[0].height, Shape::height), pass.channel_count);
  const double work =
      work_per_weight * Shape::width * Shape::height * (2 * window.radius_x + 1) * window_height;
  launch_in_bands(gpu, tiled<Weights>, {grid, Shape::threads, Shape::shared_bytes(window)}, work,
                  job);
}

}  // namespace cudavision::bilateral
