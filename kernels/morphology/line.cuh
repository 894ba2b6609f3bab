// SPDX-License-Identifier: LGPL-2.1-or-later
// Long lines at a cost that does not depend on their length, after van Herk, Gil and Werman.
// Samples are cut into segments. A line starts with the end of one segment, covers some whole, and
// ends with the start of another, and the maxima of all such parts are running ones.
#pragma once

#include "kernels/morphology/fused_plane_copy.cuh"
#include "kernels/morphology/lane.cuh"

namespace cudavision::morphology {

inline constexpr int line_segment_rows = 16;
inline constexpr int line_max_segments = 64;
inline constexpr int line_tile_words = 8;

struct VerticalLine {
  int top = 0;
  int length = 0;  ///< More than a segment.
  int tile_rows = 0;
  unsigned flip = 0;
};

/// A thread has one word of each row of one segment.
template <int Bytes>
__global__ void __launch_bounds__(line_tile_words* line_max_segments)
    vertical_line_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                         const VerticalLine job) {
  // The extra row puts the segments of a warp into different banks.
  __shared__ unsigned starts[line_max_segments][line_segment_rows + 1][line_tile_words];
  const int word = threadIdx.x;
  const int segment = threadIdx.y;
  const int offset = (blockIdx.x * line_tile_words + word) * 4;
  const int first_y = blockIdx.y * job.tile_rows + segment * line_segment_rows;
  const bool inside = offset < from.row_bytes();
  const unsigned bits = repeated(from.value_bits, Bytes);

  unsigned ends[line_segment_rows];
#pragma unroll
  for (int i = 0; i < line_segment_rows; ++i) {
    const int y = first_y + job.top + i;
    ends[i] = inside && y >= 0 && y < from.height
                  ? *reinterpret_cast<const unsigned*>(from.row(blockIdx.z, y) + offset)
                  : job.flip;
  }
  unsigned start = 0;
#pragma unroll
  for (int i = 0; i < line_segment_rows; ++i) {
    ends[i] = (ends[i] ^ job.flip) & bits;
    start = larger_samples<Bytes>(start, ends[i]);
    starts[segment][i][word] = start;
  }
  __syncthreads();

  const int rows = min(job.tile_rows - segment * line_segment_rows, to.height - first_y);
  if (!inside || rows <= 0) {
    return;
  }
  // The line of this segment's first row ends in segment `far`; later ones may reach the next.
  const int far = segment + (job.length - 1) / line_segment_rows;
  const int far_row = (job.length - 1) % line_segment_rows;
  unsigned end = 0;
  for (int whole = segment + 1; whole < far; ++whole) {
    end = larger_samples<Bytes>(end, starts[whole][line_segment_rows - 1][word]);
  }
  const unsigned far_whole = starts[far][line_segment_rows - 1][word];
#pragma unroll
  for (int i = line_segment_rows - 1; i >= 0; --i) {
    end = larger_samples<Bytes>(end, ends[i]);
    if (i < rows) {
      const int row = far_row + i;
      const unsigned rest =
          row < line_segment_rows
              ? starts[far][row][word]
              : larger_samples<Bytes>(far_whole, starts[far + 1][row - line_segment_rows][word]);
      store_word(to.row(blockIdx.z, first_y + i) + offset,
                 larger_samples<Bytes>(end, rest) ^ job.flip, to.row_bytes() - offset);
    }
  }
}

inline constexpr int line_max_lanes = 256;

struct HorizontalLine {
  int left = 0;
  int length = 0;  ///< More than two lanes.
  int lanes_before = 0;
  int useful_lanes = 0;
  unsigned flip = 0;
};

/// The samples of two rows, paired in words. A single byte is the upper one of its half.
template <int Bytes>
struct RowPair {
  unsigned words[lane_samples];

  __device__ RowPair(const Packed<Bytes>& upper, const Packed<Bytes>& lower) {
    constexpr int per_word = 4 / Bytes;
#pragma unroll
    for (int i = 0; i < lane_samples; ++i) {
      const unsigned selector = (Bytes == 1 ? 0x4400 : 0x5410) + i % per_word * Bytes * 0x1111;
      words[i] = __byte_perm(upper.words[i / per_word], lower.words[i / per_word], selector);
    }
  }

  __device__ void split(Packed<Bytes>& upper, Packed<Bytes>& lower) const {
#pragma unroll
    for (int i = 0; i < Packed<Bytes>::size; ++i) {
      const unsigned* at = words + i * 4 / Bytes;
      const unsigned first = Bytes == 1 ? __byte_perm(at[0], at[1], 0x7351) : at[0];
      const unsigned second = Bytes == 1 ? __byte_perm(at[2], at[3], 0x7351) : at[1];
      upper.words[i] = __byte_perm(first, second, 0x5410);
      lower.words[i] = __byte_perm(first, second, 0x7632);
    }
  }
};

/// A thread has one segment of two rows.
template <int Bytes>
__global__ void __launch_bounds__(line_max_lanes)
    horizontal_line_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                           const __grid_constant__ FusedPlaneCopy plane_copy,
                           const HorizontalLine job) {
  __shared__ unsigned starts[lane_samples][line_max_lanes];
  __shared__ unsigned ends[lane_samples][line_max_lanes];
  const int segment = threadIdx.y * warp_size + threadIdx.x;
  const int lane = segment - job.lanes_before;
  const int x = (static_cast<int>(blockIdx.x) * job.useful_lanes + lane) * lane_samples;
  const int y = blockIdx.y * 2;

  const auto inside = Packed<Bytes>::inside(x, from.width, repeated(from.value_bits, Bytes));
  Packed<Bytes> rows[2];
  Lane<Bytes>(from, x).load(y, rows);
  RowPair<Bytes> pair(rows[0].flipped(job.flip) & inside, rows[1].flipped(job.flip) & inside);
  unsigned start = 0;
  unsigned end = 0;
#pragma unroll
  for (int i = 0, back = lane_samples - 1; i < lane_samples; ++i, --back) {
    starts[i][segment] = start = __vmaxu2(start, pair.words[i]);
    ends[back][segment] = end = __vmaxu2(end, pair.words[back]);
  }
  __syncthreads();

  if (lane >= 0 && lane < job.useful_lanes) {
    // The line of the first sample runs from segment `near` to `far`; later ones may be one on.
    const unsigned first = job.lanes_before * lane_samples + job.left;
    const unsigned last = first + job.length - 1;
    const int near = lane + first / lane_samples;
    const int far = lane + last / lane_samples;
    const unsigned* whole = ends[0];
    unsigned between = 0;
    for (int covered = near + 2; covered < far; ++covered) {
      between = __vmaxu2(between, whole[covered]);
    }
    const unsigned with_near = __vmaxu2(between, whole[near + 1]);
    const unsigned far_whole = whole[far];
#pragma unroll
    for (int i = 0; i < lane_samples; ++i) {
      const unsigned from_near = first % lane_samples + i;
      const unsigned from_far = last % lane_samples + i;
      const unsigned middle = __vmaxu2(from_near < lane_samples ? with_near : between,
                                       from_far < lane_samples ? 0 : far_whole);
      pair.words[i] =
          larger(ends[from_near % lane_samples][near + from_near / lane_samples], middle,
                 starts[from_far % lane_samples][far + from_far / lane_samples]);
    }
    pair.split(rows[0], rows[1]);
    for (Packed<Bytes>& row : rows) {
      row = row.flipped(job.flip);
    }
    Lane<Bytes>(to, x).store(y, rows);
  }
  plane_copy.copy();
}

}  // namespace cudavision::morphology
