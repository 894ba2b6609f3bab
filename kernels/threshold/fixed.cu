// SPDX-License-Identifier: LGPL-2.1-or-later
// Compares each pixel with one level on the GPU.
#include "kernels/core/launch.cuh"
#include "kernels/core/mask_writer.cuh"
#include "kernels/threshold/methods.h"

namespace cudavision::threshold {
namespace {

constexpr int block_size = 128;

template <int Stride>
constexpr int rows_per_thread = Stride == 1 || Stride == 2 ? 8 / Stride : 2;

template <int Stride>
__global__ void __launch_bounds__(block_size)
    compare(const __grid_constant__ QuadReader<Stride> reader,
            const __grid_constant__ QuadWriter<Stride> writer, int level, const int* device_level) {
  constexpr int rows = rows_per_thread<Stride>;
  const int x = (blockIdx.x * block_size + threadIdx.x) * quad_size;
  const int top = blockIdx.y * rows;
  if (x < reader.width()) {
    const int found = device_level != nullptr ? __ldg(device_level) : no_level;
    const unsigned limit = found != no_level ? found : level;
    // All loads come first, so that they are in flight together.
    unsigned on[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      on[row] = reader.above(x, min(top + row, reader.height() - 1), limit);
    }
    writer.write(x, top, on);
  }
  writer.fill_chroma();
}

template <int Stride>
void launch_compare(const Gpu& gpu, const QuadReader<Stride>& reader,
                    const QuadWriter<Stride>& writer, int level, const int* device_level) {
  const dim3 grid(divide_up(reader.width(), block_size * quad_size),
                  divide_up(reader.height(), rows_per_thread<Stride>));
  launch(gpu, compare<Stride>, {grid, block_size}, reader, writer, level, device_level);
}

}  // namespace

void mask_above(const Gpu& gpu, const MaskWriter& mask, int level, const int* device_level) {
  write_by_quads(gpu, mask, [&](const auto& reader, const auto& writer) {
    launch_compare(gpu, reader, writer, level, device_level);
  });
}

}  // namespace cudavision::threshold
