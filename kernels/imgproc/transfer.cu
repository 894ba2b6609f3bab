// SPDX-License-Identifier: LGPL-2.1-or-later
// Carries transfers out on the GPU, all planes in one launch.
#include <algorithm>

#include "kernels/core/launch.cuh"
#include "kernels/imgproc/transfer.h"

namespace cudavision::imgproc {

namespace {

constexpr int gather_block_words = 128;
constexpr int gather_rows = 8;

/// A thread puts together one word of a few rows. Neighbouring blocks fill different planes, so
/// that the bytes they share are read from memory once.
__global__ void gather_kernel(const __grid_constant__ Transfers transfers) {
  const Transfer& plane = transfers.planes[blockIdx.x];
  const int x = (blockIdx.y * gather_block_words + threadIdx.x) * 4;
  const int top = blockIdx.z * gather_rows;
  const int bytes = min(plane.row_bytes - x, 4);
  const int rows = min(plane.rows - top, gather_rows);
  if (bytes <= 0 || rows <= 0) {
    return;
  }

  unsigned words[gather_rows] = {};
  int repeat = x / plane.period;
  int phase = x % plane.period;
#pragma unroll
  for (int byte = 0; byte < 4; ++byte) {
    const Transfer::Source source = plane.sources[phase];
    const std::uint8_t* from = source.data + top * source.row_stride + repeat * source.step;
#pragma unroll
    for (int i = 0; i < gather_rows; ++i, from += source.row_stride) {
      words[i] += (i < rows ? *from : 0U) << (8 * byte);
    }
    // Past the end of the row, its last byte is read again.
    if (byte + 1 < bytes && ++phase == plane.period) {
      phase = 0;
      ++repeat;
    }
  }

  std::uint8_t* to = plane.data + top * plane.row_stride + x;
  const bool whole_words =
      bytes == 4 && (reinterpret_cast<std::uintptr_t>(to) | plane.row_stride) % 4 == 0;
#pragma unroll
  for (int i = 0; i < gather_rows; ++i, to += plane.row_stride) {
    if (i < rows && whole_words) {
      *reinterpret_cast<unsigned*>(to) = words[i];
    } else if (i < rows) {
#pragma unroll 1
      for (int byte = 0; byte < bytes; ++byte) {
        to[byte] = words[i] >> (8 * byte);
      }
    }
  }
}

}  // namespace

void transfer(const Gpu& gpu, const Transfers& transfers) {
  if (transfers.count == 0) {
    return;
  }
  int row_bytes = 0;
  int rows = 0;
  for (int c = 0; c < transfers.count; ++c) {
    row_bytes = std::max(row_bytes, transfers.planes[c].row_bytes);
    rows = std::max(rows, transfers.planes[c].rows);
  }
  const dim3 grid(transfers.count, divide_up(row_bytes, gather_block_words * 4),
                  divide_up(rows, gather_rows));
  launch(gpu, gather_kernel, {grid, gather_block_words}, transfers);
}

}  // namespace cudavision::imgproc
