// SPDX-License-Identifier: LGPL-2.1-or-later
// Padding and the prefilter on the GPU.
#include "kernels/core/dispatch.h"
#include "kernels/core/launch.cuh"
#include "kernels/imgproc/padded_plane.h"

namespace cudavision::imgproc {

namespace {

constexpr int pad_block_size = 256;
constexpr int prefilter_block_size = 128;

/// A thread writes 16 bytes.
template <class Pixel>
__global__ void pad_kernel(const Samples samples, const Padded padded) {
  constexpr int count = sizeof(uint4) / sizeof(Pixel);
  const int across = padded.row_bytes / static_cast<int>(sizeof(uint4));
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index >= across * padded.rows) {
    return;
  }
  const int x = index % across * count - Padded::lead;
  const auto* row = reinterpret_cast<const Pixel*>(
      samples.row(reflect_101_once(index / across - Padded::lead, samples.height)));
  const bool is_inside = x >= 0 && x + count <= samples.width;
  uint4 packed;
  if (is_inside && reinterpret_cast<std::uintptr_t>(row) % sizeof(uint4) == 0) {
    packed = *reinterpret_cast<const uint4*>(row + x);
  } else {
    unsigned words[4] = {};
#pragma unroll
    for (int n = 0; n < count; ++n) {
      const unsigned value = row[is_inside ? x + n : reflect_101_once(x + n, samples.width)];
      words[n / (count / 4)] |= value << (n % (count / 4) * 8 * sizeof(Pixel));
    }
    packed = {words[0], words[1], words[2], words[3]};
  }
  reinterpret_cast<uint4*>(padded.data)[index] = packed;
}

/// A thread filters a run in its registers: first of a column, then of a row.
template <class Pixel>
__global__ void __launch_bounds__(prefilter_block_size)
    prefilter_kernel(const Padded frame, const Spline spline) {
  constexpr int columns = Spline::tile_width + 2 * run_margin;
  static_assert(columns <= prefilter_block_size && Spline::tile_height == warp_size);
  // The odd length puts each row in another bank.
  __shared__ float tile[Spline::tile_height][columns + 1];

  const int index = static_cast<int>(blockIdx.x);
  if (spline.tiles_needed[index] == 0) {
    return;
  }
  const int thread = static_cast<int>(threadIdx.x);
  const int left = spline.left_of(index);
  const int top = spline.top_of(index);
  float run[run_samples];
  const auto keep_run = [&](float* to, int step) {
#pragma unroll
    for (int n = 0; n < run_length; ++n) {
      to[n * step] = run[run_margin + n];
    }
  };

  if (thread < columns) {
    const Pixel* column = frame.at<Pixel>(left - run_margin + thread, top - run_margin);
    const int stride = frame.row_bytes / static_cast<int>(sizeof(Pixel));
#pragma unroll
    for (int n = 0; n < run_samples; ++n) {
      run[n] = column[n * stride];
    }
    spline.basis.prefilter(run);
    keep_run(&tile[0][thread], columns + 1);
  }
  __syncthreads();

  const bool has_run = thread < Spline::tile_width;
  float* const in_row = &tile[thread % warp_size][thread / warp_size * run_length];
  if (has_run) {
#pragma unroll
    for (int n = 0; n < run_samples; ++n) {
      run[n] = in_row[n];
    }
    spline.basis.prefilter(run);
  }
  __syncthreads();
  if (has_run) {
    keep_run(in_row, 1);
    __syncwarp();
    float* const coefficients = spline.at(left + thread, top);
#pragma unroll
    for (int y = 0; y < Spline::tile_height; ++y) {
      coefficients[y * spline.stride()] = tile[y][thread];
    }
  }
  if (thread == 0) {
    spline.tiles_needed[index] = 0;
  }
}

}  // namespace

void pad(const Gpu& gpu, const Samples& samples, const Padded& padded) {
  static_assert(Padded::alignment == sizeof(uint4) && Padded::lead % sizeof(uint4) == 0);
  const int threads = padded.row_bytes / Padded::alignment * padded.rows;
  with_sample_type(padded.bytes, [&](auto pixel) {
    launch(gpu, pad_kernel<decltype(pixel)>,
           {dim3(divide_up(threads, pad_block_size)), dim3(pad_block_size)}, samples, padded);
  });
}

void prefilter(const Gpu& gpu, const Padded& frame, const Spline& spline) {
  with_sample_type(frame.bytes, [&](auto pixel) {
    launch(gpu, prefilter_kernel<decltype(pixel)>,
           {dim3(spline.tile_count()), dim3(prefilter_block_size)}, frame, spline);
  });
}

}  // namespace cudavision::imgproc
