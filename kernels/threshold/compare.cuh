// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for the tests that look at one pixel at a time.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/core/mask_writer.cuh"
#include "kernels/imgproc/region_quads.cuh"
#include "kernels/threshold/methods.h"

namespace cudavision::threshold {

inline constexpr int compare_block_size = 128;

/// Gives the pixels outside the region what the writer shows as black. `on` is as for QuadWriter.
template <int Rows>
__device__ void blacken_outside(const Clipping& clipping, int x, int top, unsigned (&on)[Rows]) {
  if (clipping.is_needed) {
    unsigned inside[Rows];
    imgproc::find_inside(clipping.region, x, top, inside);
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      on[row] = clipping.black_is_on ? on[row] | ~inside[row] : on[row] & inside[row];
    }
  }
}

/// A thread calls `test(x, top, on)` for the quads of Test::rows rows. The first is in the picture.
template <int Stride, class Test>
__global__ void __launch_bounds__(compare_block_size)
    compare(const __grid_constant__ Test test, const __grid_constant__ QuadWriter<Stride> writer,
            const __grid_constant__ Clipping clipping) {
  const int x = (blockIdx.x * compare_block_size + threadIdx.x) * quad_size;
  const int top = blockIdx.y * Test::rows;
  if (x < test.reader.width()) {
    unsigned on[Test::rows];
    test(x, top, on);
    if constexpr (Test::takes_regions) {
      blacken_outside(clipping, x, top, on);
    }
    writer.write(x, top, on);
  }
  writer.fill_chroma();
}

/// The test is a `Test<Stride>`, made of a QuadReader and the arguments.
template <template <int> class Test, class... Arguments>
void launch_compare(const Gpu& gpu, const Mask& mask, const Arguments&... arguments) {
  const auto launch_for = [&]<int Stride>(const QuadReader<Stride>& reader,
                                          const QuadWriter<Stride>& writer) {
    const dim3 grid(divide_up(reader.width(), compare_block_size * quad_size),
                    divide_up(reader.height(), Test<Stride>::rows));
    launch(gpu, compare<Stride, Test<Stride>>, {grid, compare_block_size},
           Test<Stride>{reader, arguments...}, writer, mask.clipping);
  };
  write_by_quads(gpu, mask.writer, launch_for);
}

}  // namespace cudavision::threshold
