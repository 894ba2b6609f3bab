// SPDX-License-Identifier: LGPL-2.1-or-later
// Brings tiles of SampleRows into shared memory, and writes results back. Positions are in bytes.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/core/launch.cuh"
#include "kernels/imgproc/sample_rows.h"
#include "kernels/imgproc/transfer.h"

namespace cudavision::imgproc {

/// A copy of part of a plane. `data`, `pitch`, `left` and `width` are multiples of vector_bytes.
struct Tile {
  std::uint8_t* data;
  int pitch;
  int left;
  int top;
  int width;
  int rows;
};

/// Here and below, a warp's lanes share out the columns, and the warps the rows.
template <int Bytes>
__device__ void copy_inside(const Plane& plane, const Tile& tile) {
  const int end = min(tile.left + tile.width, plane.row_bytes);
  const int warps = blockDim.x / warp_size;
#pragma unroll 1
  for (int x = max(tile.left, 0) + threadIdx.x % warp_size * Bytes; x < end;
       x += warp_size * Bytes) {
    int row = threadIdx.x / warp_size;
    std::uint8_t* to = tile.data + row * tile.pitch + (x - tile.left);
#pragma unroll 1
    for (; row < tile.rows; row += warps, to += warps * tile.pitch) {
      const std::uint8_t* const from = plane.row(max(min(tile.top + row, plane.rows - 1), 0)) + x;
      if constexpr (Bytes == 1) {
        *to = *from;
      } else {
        __pipeline_memcpy_async(to, from, Bytes);
      }
    }
  }
}

/// Fills `before` bytes before each row's start, and `after` from byte `right` on.
__device__ inline void replicate_ends(const SampleRows& rows, const Tile& tile, int before,
                                      int right, int after) {
  constexpr int batch = 4;
  const int size_bits = rows.sample.bytes - 1;
  const int warps = blockDim.x / warp_size;
#pragma unroll 1
  for (int n = threadIdx.x % warp_size; n < before + after; n += warp_size) {
    const int to = n - before + (n < before ? 0 : right);
    const int from = (rows.nearest(to >> size_bits) << size_bits) + (to & size_bits);
#pragma unroll 1
    for (int top = threadIdx.x / warp_size * batch; top < tile.rows && from != to;
         top += warps * batch) {
      // The loads come first, so that they are in flight together.
      std::uint8_t* starts[batch];
      std::uint8_t bytes[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        starts[i] = tile.data + min(top + i, tile.rows - 1) * tile.pitch;
        bytes[i] = starts[i][from - tile.left];
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        starts[i][to - tile.left] = bytes[i];
      }
    }
  }
}

/// The whole block fills a tile, and waits for it and for any asynchronous copy started before.
/// Borders replicate as far as `reach` bytes from a row's ends, and the rest is undefined. The tile
/// holds a whole period of the row's end if it reaches that end.
__device__ inline void stage(const SampleRows& rows, const Tile& tile, int reach) {
  const Plane plane = rows.input;
  if (plane.is_aligned(vector_bytes) && plane.row_bytes % vector_bytes == 0) {
    copy_inside<vector_bytes>(plane, tile);
  } else if (plane.is_aligned(word_bytes)) {
    copy_inside<word_bytes>(plane, tile);
  } else {
    copy_inside<1>(plane, tile);
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  const int right = plane.row_bytes - rows.period / 2 * rows.sample.bytes;
  const int before = max(min(-tile.left, reach), 0);
  const int after = max(min(tile.left + tile.width, plane.row_bytes + reach) - right, 0);
  if (before + after > 0) {
    replicate_ends(rows, tile, before, right, after);
    __syncthreads();
  }
}

/// Up to eight bytes, at any alignment.
__device__ __noinline__ inline void store_bytes(std::uint8_t* to, int count, uint2 words) {
  if (count == 2 * word_bytes && reinterpret_cast<std::uintptr_t>(to) % word_bytes == 0) {
    reinterpret_cast<unsigned*>(to)[0] = words.x;
    reinterpret_cast<unsigned*>(to)[1] = words.y;
    return;
  }
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    to[i] = __byte_perm(words.x, words.y, i);
  }
}

/// A thread's column of a plane: four or eight bytes of each row, from a multiple of that count.
/// What lies past a row's end is not touched.
class Column {
 public:
  __device__ Column(const Plane& plane, int x, int bytes)
      : data_(plane.data + x),
        row_stride_(plane.row_stride),
        inside_(min(plane.row_bytes - x, bytes)),
        whole_(inside_ == bytes && plane.is_aligned(bytes)) {}

  /// `Words` is unsigned or uint2, as wide as the column.
  template <class Words>
  __device__ void store(int y, Words words) const {
    if (whole_) {
      __stwb(reinterpret_cast<Words*>(row(y)), words);
    } else if constexpr (sizeof words == word_bytes) {
      store_bytes(row(y), inside_, {words, 0});
    } else {
      store_bytes(row(y), inside_, words);
    }
  }

  /// The first `count` of `words`, which may be more than there are, from row `top` down.
  template <class Words, int Rows>
  __device__ void store(int top, int count, const Words (&words)[Rows]) const {
    if (whole_ && count >= Rows) {
#pragma unroll
      for (int y = 0; y < Rows; ++y) {
        __stwb(reinterpret_cast<Words*>(row(top + y)), words[y]);
      }
      return;
    }
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      if (y < count) {
        store(top + y, words[y]);
      }
    }
  }

  template <class Words>
  [[nodiscard]] __device__ Words load(int y) const {
    if (whole_) {
      return __ldg(reinterpret_cast<const Words*>(row(y)));
    }
    std::uint64_t bits = 0;
#pragma unroll 1
    for (int i = 0; i < inside_; ++i) {
      bits |= std::uint64_t{row(y)[i]} << 8 * i;
    }
    if constexpr (sizeof(Words) == word_bytes) {
      return bits;
    } else {
      return {static_cast<unsigned>(bits), static_cast<unsigned>(bits >> 32)};
    }
  }

 private:
  [[nodiscard]] __device__ std::uint8_t* row(int y) const {
    return data_ + std::ptrdiff_t{y} * row_stride_;
  }

  std::uint8_t* data_;
  int row_stride_;
  int inside_;
  bool whole_;
};

/// Several planes in one launch, each with rows of the grid of its own.
template <class Job>
struct PlaneJobs {
  static constexpr int max_count = 3;

  Job jobs[max_count];
  int tops[max_count] = {0, INT32_MAX, INT32_MAX};
  int count = 0;
  int grid_width = 0;
  int grid_height = 0;

  void add(const Job& job, int columns, int rows) {
    tops[count] = grid_height;
    jobs[count++] = job;
    grid_width = std::max(grid_width, columns);
    grid_height += rows;
  }

  [[nodiscard]] dim3 grid() const { return dim3(grid_width, grid_height); }

  [[nodiscard]] __device__ int index_at(int grid_row) const {
    return grid_row >= tops[2] ? 2 : grid_row >= tops[1] ? 1 : 0;
  }
};

}  // namespace cudavision::imgproc
