// SPDX-License-Identifier: LGPL-2.1-or-later
// Long vertical lines at a cost that does not depend on their length, after van Herk, Gil and
// Werman. Rows are cut into segments. A line starts with the end of one segment, covers some whole,
// and ends with the start of another, and the maxima of all such parts are running ones.
#pragma once

#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

inline constexpr int line_segment_rows = 16;
inline constexpr int line_max_segments = 64;
inline constexpr int line_tile_words = 8;

struct LineJob {
  int top = 0;
  int length = 0;  ///< More than a segment.
  int tile_rows = 0;
  unsigned flip = 0;
};

/// A thread has one word of each row of one segment.
template <int Bytes>
__global__ void __launch_bounds__(line_tile_words * line_max_segments)
    line_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                const LineJob job) {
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
      *reinterpret_cast<unsigned*>(to.row(blockIdx.z, first_y + i) + offset) =
          larger_samples<Bytes>(end, rest) ^ job.flip;
    }
  }
}

}  // namespace cudavision::morphology
