// SPDX-License-Identifier: LGPL-2.1-or-later
// Copies intensities on the GPU.
#include "kernels/imgproc/samples.h"

#include "kernels/core/launch.cuh"
#include "kernels/core/quads.cuh"

namespace cudavision::imgproc {
namespace {

constexpr int block_width = 128;
constexpr int rows_per_thread = 4;
constexpr int row_alignment = 16;

template <int Stride>
__global__ void copy_quads(const QuadReader<Stride> reader, const Plane plane, int bytes,
                           const DepthChange change) {
  const int x = (blockIdx.x * block_width + threadIdx.x) * quad_size;
  const int top = blockIdx.y * rows_per_thread;
  if (x >= reader.width()) {
    return;
  }
  Quad quads[rows_per_thread];
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    quads[i] = reader.read(x, min(top + i, plane.rows - 1));
  }
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (top + i < plane.rows) {
      auto& values = quads[i].values;
      if (change.changes()) {
#pragma unroll
        for (auto& value : values) {
          value = change.apply(value);
        }
      }
      const uint2 words{values[0] | values[1] << 16, values[2] | values[3] << 16};
      std::uint8_t* const to = plane.row(top + i) + x * bytes;
      if (bytes == 1) {
        *reinterpret_cast<unsigned*>(to) = __byte_perm(words.x, words.y, 0x6420);
      } else {
        *reinterpret_cast<uint2*>(to) = words;
      }
    }
  }
}

}  // namespace

Samples copy_intensities(const Gpu& gpu, const Image& image, int depth, Scratch& storage) {
  const DepthChange change(image, depth);
  const int bytes = change.bytes();
  const int stride = round_up(image.width() * bytes, row_alignment);
  const Plane plane{storage.reserve<std::uint8_t>(gpu, std::size_t{1} * stride * image.height()),
                    stride, image.width() * bytes, image.height()};
  const dim3 grid(divide_up(image.width(), block_width * quad_size),
                  divide_up(image.height(), rows_per_thread));
  with_quad_stride(quad_stride(image), [&](auto pixel_stride) {
    launch(gpu, copy_quads<pixel_stride()>, {grid, block_width}, QuadReader<pixel_stride()>(image),
           plane, bytes, change);
  });
  return {plane.data, stride, image.width(), image.height(), bytes};
}

}  // namespace cudavision::imgproc
