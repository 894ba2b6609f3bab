// SPDX-License-Identifier: LGPL-2.1-or-later
// Small squares, whose rows go from memory straight into registers. With no barrier and no program
// to read, they cost little more than a copy.
#pragma once

#include "kernels/morphology/cargo.cuh"
#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

inline constexpr int square_warps = 2;
inline constexpr int square_useful_lanes = warp_size - 2;

/// The maxima of each `2 Radius + 1` neighbours among `values`. Two results share most of theirs.
template <int Radius, class Value, int Count>
__device__ void slide(const Value (&values)[Count + 2 * Radius], Value (&results)[Count]) {
  static_assert((Radius == 1 || Radius == 2) && Count % 2 == 0);
#pragma unroll
  for (int i = 0; i < Count; i += 2) {
    const Value* at = values + i;
    if constexpr (Radius == 1) {
      results[i] = larger(at[0], at[1], at[2]);
      results[i + 1] = larger(at[1], at[2], at[3]);
    } else {
      const Value shared = larger(at[1], at[2], at[3]);
      results[i] = larger(at[0], shared, at[4]);
      results[i + 1] = larger(shared, at[4], at[5]);
    }
  }
}

template <int Radius>
__device__ Row slide_across(const Row& row) {
  const Row left = shifted<-Radius>(row);
  const Row right = shifted<Radius>(row);
  unsigned words[Row::size + 2 * Radius];
#pragma unroll
  for (int i = 0; i < Row::size; ++i) {
    words[i] = left.words[i];
    words[i + 2 * Radius] = right.words[i];
  }
  Row result;
  slide<Radius>(words, result.words);
  return result;
}

/// With `Twice`, the opposite extreme follows, which opens or closes.
template <int Bytes, int Radius, bool Twice, int RowsPerWarp>
__global__ void __launch_bounds__(square_warps* warp_size)
    square_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                  const __grid_constant__ Cargo cargo, unsigned flip) {
  constexpr int first_rows = RowsPerWarp + (Twice ? 2 * Radius : 0);
  constexpr int loaded_rows = first_rows + 2 * Radius;
  const int lane = static_cast<int>(threadIdx.x) - 1;
  const int x = (static_cast<int>(blockIdx.x) * square_useful_lanes + lane) * lane_samples;
  const int top = (blockIdx.y * square_warps + threadIdx.y) * RowsPerWarp;
  const Lane<Bytes> input(from, x);
  const Lane<Bytes> output(to, lane >= 0 && lane < square_useful_lanes ? x : -1);
  const unsigned bits = repeated(from.value_bits, Bytes);
  const auto inside = Packed<Bytes>::inside(x, from.width, bits);

  Packed<Bytes> loaded[loaded_rows];
#pragma unroll
  for (int i = 0; i < loaded_rows; ++i) {
    loaded[i] = input.load(top - (loaded_rows - RowsPerWarp) / 2 + i, flip);
  }
  Row rows[loaded_rows];
#pragma unroll
  for (int i = 0; i < loaded_rows; ++i) {
    rows[i] = (loaded[i].flipped(flip) & inside).interleaved().unpacked();
  }
  Row first[first_rows];
  slide<Radius>(rows, first);
#pragma unroll
  for (Row& row : first) {
    row = slide_across<Radius>(row);
  }
  const auto store = [&](const Row(&results)[RowsPerWarp], unsigned last_flip) {
#pragma unroll
    for (int i = 0; i < RowsPerWarp; ++i) {
      output.store(top + i, Packed<Bytes>::of(results[i]).deinterleaved().flipped(last_flip));
    }
  };

  if constexpr (Twice) {
    const Row inside_row = inside.interleaved().unpacked();
#pragma unroll
    for (int i = 0; i < first_rows; ++i) {
      // All ones inside the frame. A comparison would cost a second instruction for each word.
      const int y = top - Radius + i;
      const unsigned row_bits = (~y & (y - from.height)) >> 31;
#pragma unroll
      for (int w = 0; w < Row::size; ++w) {
        first[i].words[w] = ~first[i].words[w] & inside_row.words[w] & row_bits;
      }
    }
    Row second[RowsPerWarp];
    slide<Radius>(first, second);
#pragma unroll
    for (Row& row : second) {
      row = slide_across<Radius>(row);
    }
    store(second, flip ^ bits);
  } else {
    store(first, flip);
  }
  cargo.deliver();
}

}  // namespace cudavision::morphology
