// SPDX-License-Identifier: LGPL-2.1-or-later
// Copies on the GPU.
#include "kernels/core/copy.h"

#include <algorithm>

#include "kernels/core/launch.cuh"
#include "kernels/core/plane.h"

namespace cudavision {
namespace {

constexpr int block_width = 128;
constexpr int rows_per_thread = 8;

__global__ void copy_samples(const Channel from, const Channel to) {
  const int x = blockIdx.x * block_width + threadIdx.x;
  const int top = blockIdx.y * rows_per_thread;
  if (x >= from.width) {
    return;
  }
  // All loads come first, so that they are in flight together.
  unsigned words[rows_per_thread];
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    words[i] = from.sample.load_word(from.at(x, replicate(top + i, from.height)));
  }
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (top + i < from.height) {
      to.sample.store_word(to.at(x, top + i), words[i]);
    }
  }
}

}  // namespace

void copy_channel(const Gpu& gpu, const Channel& from, const Channel& to) {
  const dim3 grid(divide_up(from.width, block_width), divide_up(from.height, rows_per_thread));
  launch(gpu, copy_samples, {grid, block_width}, from, to);
}

void copy_image(const Gpu& gpu, const Image& input, const Image& output) {
  for (int c = 0; c < input.channel_count; ++c) {
    const Plane from = plane_of(input, c);
    const Plane to = plane_of(output, c);
    if (std::min(from.row_stride, to.row_stride) < from.row_bytes) {
      // CUDA copies no rows that run upwards.
      copy_channel(gpu, input.channels[c], output.channels[c]);
    } else if (leads_plane(input, c)) {
      check(cudaMemcpy2DAsync(to.data, to.row_stride, from.data, from.row_stride, from.row_bytes,
                              from.rows, cudaMemcpyDeviceToDevice, gpu.stream),
            "copy a frame");
    }
  }
}

}  // namespace cudavision
