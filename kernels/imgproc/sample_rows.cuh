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

/// For small numbers, in a fifth of the instructions of an integer division.
__device__ inline int small_quotient(int dividend, int divisor) {
  return static_cast<int>(__fdividef(static_cast<float>(dividend) + 0.5F, divisor));
}

/// A thread keeps to a column of `Bytes`, so that a row costs it few instructions.
template <int Bytes>
__device__ void copy_inside(const Plane& plane, const Tile& tile) {
  const int begin = max(tile.left, 0);
  const int end = min(tile.left + tile.width, plane.row_bytes);
  const int across = min(divide_up(end - begin, Bytes), static_cast<int>(blockDim.x));
  const int down = small_quotient(blockDim.x, across);
  const int first_row = small_quotient(threadIdx.x, across);
#pragma unroll 1
  for (int x = begin + (threadIdx.x - first_row * across) * Bytes; x < end && first_row < down;
       x += across * Bytes) {
    const std::uint8_t* const column = plane.data + x;
    std::uint8_t* to = tile.data + first_row * tile.pitch + (x - tile.left);
#pragma unroll 1
    for (int y = tile.top + first_row; y < tile.top + tile.rows;
         y += down, to += down * tile.pitch) {
      const std::uint8_t* const from =
          column + std::ptrdiff_t{min(max(y, 0), plane.rows - 1)} * plane.row_stride;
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

/// The whole block starts to fill a tile. That holds a whole period of a row's end, if it has any.
__device__ inline void start_staging(const SampleRows& rows, const Tile& tile) {
  const Plane plane = rows.input;
  if (plane.is_aligned(vector_bytes) && plane.row_bytes % vector_bytes == 0) {
    copy_inside<vector_bytes>(plane, tile);
  } else if (plane.is_aligned(word_bytes)) {
    copy_inside<word_bytes>(plane, tile);
  } else {
    copy_inside<1>(plane, tile);
  }
  __pipeline_commit();
}

/// The whole block waits for a tile, which is the last that it started or the one before. Borders
/// then replicate as far as `reach` bytes from a row's ends, and the rest is undefined.
__device__ inline void finish_staging(const SampleRows& rows, const Tile& tile, int reach,
                                      bool is_last = true) {
  if (is_last) {
    __pipeline_wait_prior(0);
  } else {
    __pipeline_wait_prior(1);
  }
  __syncthreads();

  const Plane& plane = rows.input;
  const int right = plane.row_bytes - rows.period / 2 * rows.sample.bytes;
  const int before = max(min(-tile.left, reach), 0);
  const int after = max(min(tile.left + tile.width, plane.row_bytes + reach) - right, 0);
  if (before + after > 0) {
    replicate_ends(rows, tile, before, right, after);
    __syncthreads();
  }
}

__device__ inline bool is_in_words(const std::uint8_t* at, int count) {
  return count > 0 && (reinterpret_cast<std::uintptr_t>(at) | count) % word_bytes == 0;
}

/// Up to eight bytes, at any alignment.
__device__ __noinline__ inline void store_bytes(std::uint8_t* to, int count, uint2 words) {
  if (is_in_words(to, count)) {
    reinterpret_cast<unsigned*>(to)[0] = words.x;
    if (count > word_bytes) {
      reinterpret_cast<unsigned*>(to)[1] = words.y;
    }
    return;
  }
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    to[i] = __byte_perm(words.x, words.y, i);
  }
}

__device__ __noinline__ inline uint2 load_bytes(const std::uint8_t* from, int count) {
  if (is_in_words(from, count)) {
    const auto* const words = reinterpret_cast<const unsigned*>(from);
    return {words[0], count > word_bytes ? words[1] : 0};
  }
  std::uint64_t bits = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    bits |= std::uint64_t{from[i]} << 8 * i;
  }
  return {static_cast<unsigned>(bits), static_cast<unsigned>(bits >> 32)};
}

/// A thread's column of a plane: four or eight bytes of each row, from a multiple of that count.
/// What lies past a row's end is not touched. `Words` is unsigned or uint2, as wide as the column.
class Column {
 public:
  /// Rows count from `top`.
  __device__ Column(const Plane& plane, int x, int top, int bytes)
      : data_(plane.row(top) + x),
        row_stride_(plane.row_stride),
        inside_(min(plane.row_bytes - x, bytes)),
        whole_(inside_ == bytes && plane.is_aligned(bytes) ? 1 : 0) {}

  __device__ void move_down(int rows) { data_ = row(rows); }

  /// The first `count` of `words`, which may be more than there are, in every `Step`th row.
  template <int Step = 1, class Words, int Count>
  __device__ void store(int count, const Words (&words)[Count]) const {
    if (count * whole_ >= Count) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        __stwb(reinterpret_cast<Words*>(row(i * Step)), words[i]);
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if (i < count) {
        store_bytes(row(i * Step), inside_, as_pair(words[i]));
      }
    }
  }

  /// The same. Words past `count` are 0.
  template <int Step = 1, class Words, int Count>
  __device__ void load(int count, Words (&words)[Count]) const {
    if (count * whole_ >= Count) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        words[i] = __ldg(reinterpret_cast<const Words*>(row(i * Step)));
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const uint2 pair = load_bytes(row(i * Step), i < count ? inside_ : 0);
      memcpy(&words[i], &pair, sizeof(Words));
    }
  }

 private:
  __device__ static uint2 as_pair(unsigned word) { return {word, 0}; }
  __device__ static uint2 as_pair(uint2 words) { return words; }

  [[nodiscard]] __device__ std::uint8_t* row(int y) const {
    return data_ + std::ptrdiff_t{y} * row_stride_;
  }

  std::uint8_t* data_;
  int row_stride_;
  int inside_;
  int whole_;  ///< 1 if it lies inside the rows and is aligned.
};

}  // namespace cudavision::imgproc
