// SPDX-License-Identifier: LGPL-2.1-or-later
// The 3x3 square, whose rows go from memory straight into registers.
#pragma once

#include "kernels/morphology/cargo.cuh"
#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

inline constexpr int square_warps = 4;
inline constexpr int square_useful_lanes = warp_size - 2;

template <int Bytes, int RowsPerWarp>
__global__ void __launch_bounds__(square_warps * warp_size)
    square_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                  const __grid_constant__ Cargo cargo, unsigned flip) {
  const int lane = static_cast<int>(threadIdx.x) - 1;
  const int x = (static_cast<int>(blockIdx.x) * square_useful_lanes + lane) * lane_samples;
  const int top = (blockIdx.y * square_warps + threadIdx.y) * RowsPerWarp;
  const Lane<Bytes> input(from, x);
  const Lane<Bytes> output(to, lane < square_useful_lanes && lane >= 0 ? x : -1);

  Packed<Bytes> loaded[RowsPerWarp + 2];
#pragma unroll
  for (int i = 0; i < RowsPerWarp + 2; ++i) {
    loaded[i] = input.load(top - 1 + i, flip);
  }
  const auto inside = Packed<Bytes>::inside(x, from.width, repeated(from.value_bits, Bytes));
  const auto row = [&](int i) { return (loaded[i].flipped(flip) & inside).interleaved().unpacked(); };
#pragma unroll
  for (int i = 0; i < RowsPerWarp; ++i) {
    const Row result = widened<1>(larger(row(i), row(i + 1), row(i + 2)));
    output.store(top + i, Packed<Bytes>::of(result).deinterleaved().flipped(flip));
  }
  cargo.deliver();
}

}  // namespace cudavision::morphology
