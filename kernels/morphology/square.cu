// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernel for squares of 3 and 5.
#include "kernels/morphology/square.h"

#include "kernels/morphology/fused_plane_copy.cuh"
#include "kernels/morphology/lane.cuh"

namespace cudavision::morphology {
namespace {

constexpr int square_warps = 2;
constexpr int square_useful_lanes = warp_size - 2;

/// A wider border is worth sharing among more rows.
__host__ __device__ constexpr int rows_per_warp(int radius, bool twice) {
  return radius == 1 && !twice ? 4 : 6;
}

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

/// Neighbours lie `Step` samples apart.
template <int Radius, int Step>
__device__ Row slide_across(const Row& row) {
  if constexpr (Step > 1) {
    const Row near = widened<Step>(row);
    return Radius == 1 ? near
                       : larger(shifted<-Radius * Step>(row), near, shifted<Radius * Step>(row));
  }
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
template <int Bytes, int Step, int Radius, bool Twice>
__global__ void __launch_bounds__(square_warps* warp_size)
    square_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                  unsigned flip, const __grid_constant__ FusedPlaneCopy plane_copy) {
  constexpr int result_rows = rows_per_warp(Radius, Twice);
  constexpr int border = Twice ? 2 * Radius : Radius;
  constexpr int loaded_rows = result_rows + 2 * border;
  constexpr int first_rows = loaded_rows - 2 * Radius;
  const int lane = static_cast<int>(threadIdx.x) - 1;
  const int x = (static_cast<int>(blockIdx.x) * square_useful_lanes + lane) * lane_samples;
  const int top = (blockIdx.y * square_warps + threadIdx.y) * result_rows;
  const Lane<Bytes> input(from, x);
  const Lane<Bytes> output(to, lane >= 0 && lane < square_useful_lanes ? x : -1);
  const unsigned bits = repeated(from.value_bits, Bytes);
  const auto inside = Packed<Bytes>::inside(x, from.width, bits);

  Packed<Bytes> loaded[loaded_rows];
  // Repeating the outermost rows changes no maximum over a square.
  input.load(top - border, loaded);
  Row rows[loaded_rows];
#pragma unroll
  for (int i = 0; i < loaded_rows; ++i) {
    rows[i] = (loaded[i].flipped(flip) & inside).interleaved().unpacked();
  }
  Row first[first_rows];
  slide<Radius>(rows, first);
#pragma unroll
  for (Row& row : first) {
    row = slide_across<Radius, Step>(row);
  }
  const auto store = [&](const Row(&results)[result_rows], unsigned last_flip) {
    Packed<Bytes> stored[result_rows];
#pragma unroll
    for (int i = 0; i < result_rows; ++i) {
      Packed<Bytes>& packed = stored[i];
      packed = Packed<Bytes>::of(results[i]).deinterleaved().flipped(last_flip);
      if constexpr (Step % 2 == 0) {
#pragma unroll
        for (int w = 0; w < packed.size; ++w) {
          packed.words[w] =
              (packed.words[w] & ~to.copied_bits) | (loaded[border + i].words[w] & to.copied_bits);
        }
      }
    }
    output.store(top, stored);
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
    Row second[result_rows];
    slide<Radius>(first, second);
#pragma unroll
    for (Row& row : second) {
      row = slide_across<Radius, Step>(row);
    }
    store(second, flip ^ bits);
  } else {
    store(first, flip);
  }
  plane_copy.copy();
}

template <int Bytes, int Step>
void launch_square(const Gpu& gpu, const Square& square, const Planes& from, const Planes& to,
                   Transfers& pending) {
  const auto kernel = square.radius == 1 ? (square.twice ? square_kernel<Bytes, Step, 1, true>
                                                         : square_kernel<Bytes, Step, 1, false>)
                                         : (square.twice ? square_kernel<Bytes, Step, 2, true>
                                                         : square_kernel<Bytes, Step, 2, false>);
  const dim3 grid(divide_up(to.width, square_useful_lanes * lane_samples),
                  divide_up(to.height, square_warps * rows_per_warp(square.radius, square.twice)),
                  to.count);
  launch(gpu, kernel, {grid, dim3(warp_size, square_warps)}, from, to,
         repeated(flip_for(square.extreme, to), Bytes), FusedPlaneCopy(pending));
}

}  // namespace

void filter_square(const Gpu& gpu, const Square& square, const Planes& from, const Planes& to,
                   Transfers& pending) {
  constexpr std::array by_step = {launch_square<1, 1>, launch_square<1, 2>, launch_square<1, 3>,
                                  launch_square<1, 4>};
  (to.sample_bytes == 1 ? by_step.at(to.step - 1) : launch_square<2, 1>)(gpu, square, from, to,
                                                                         pending);
}

}  // namespace cudavision::morphology
