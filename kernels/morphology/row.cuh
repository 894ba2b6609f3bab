// SPDX-License-Identifier: LGPL-2.1-or-later
// A thread's share of a row, and the maxima that a warp takes along it.
#pragma once

#include "kernels/core/launch.cuh"
#include "kernels/morphology/planes.h"
#include "kernels/morphology/program.h"

namespace cudavision::morphology {

/// A sample's bits, repeated to fill a word.
__host__ __device__ inline unsigned repeated(unsigned bits, int sample_bytes) {
  return bits * (sample_bytes == 1 ? 0x01010101U : 0x00010001U);
}

/// The maximum of each sample in a word.
template <int Bytes>
__device__ unsigned larger_samples(unsigned a, unsigned b) {
  // The upper bytes decide a 16-bit maximum, which takes one instruction where a byte's takes six.
  return Bytes == 1 ? __byte_perm(__vmaxu2(a << 8, b << 8), __vmaxu2(a, b), 0x7351)
                    : __vmaxu2(a, b);
}

/// Word i holds the samples i and i + 8, so that most neighbours are whole words. A sample of one
/// byte is the upper byte of its half, above one that does not matter.
struct Row {
  static constexpr int size = lane_samples / 2;
  unsigned words[size] = {};
};

__device__ inline unsigned larger(unsigned a, unsigned b, unsigned c) {
  return __vimax3_u16x2(a, b, c);
}

__device__ inline Row larger(const Row& a, const Row& b) {
  Row row;
#pragma unroll
  for (int i = 0; i < Row::size; ++i) {
    row.words[i] = __vmaxu2(a.words[i], b.words[i]);
  }
  return row;
}

__device__ inline Row larger(const Row& a, const Row& b, const Row& c) {
  Row row;
#pragma unroll
  for (int i = 0; i < Row::size; ++i) {
    row.words[i] = larger(a.words[i], b.words[i], c.words[i]);
  }
  return row;
}

/// The samples `Offset` positions to the right. Those from beyond the warp's ends mean nothing.
template <int Offset>
__device__ Row shifted(const Row& from) {
  static_assert(-Row::size <= Offset && Offset <= Row::size);
  Row row;
#pragma unroll
  for (int i = 0; i < Row::size; ++i) {
    const unsigned word = from.words[(i + Offset + Row::size) % Row::size];
    if (i + Offset < 0) {
      row.words[i] = __byte_perm(__shfl_up_sync(whole_warp, word, 1), word, 0x5432);
    } else if (i + Offset >= Row::size) {
      row.words[i] = __byte_perm(word, __shfl_down_sync(whole_warp, word, 1), 0x5432);
    } else {
      row.words[i] = word;
    }
  }
  return row;
}

template <int Distance>
__device__ Row widened(const Row& row) {
  return larger(shifted<-Distance>(row), row, shifted<Distance>(row));
}

__device__ inline Row widened_by_lanes(const Row& from, int lanes) {
  Row row;
#pragma unroll
  for (int i = 0; i < Row::size; ++i) {
    const unsigned word = from.words[i];
    row.words[i] = larger(__shfl_up_sync(whole_warp, word, lanes), word,
                          __shfl_down_sync(whole_warp, word, lanes));
  }
  return row;
}

/// A Row without its idle bytes: as planes hold it or, once interleaved, as shared memory does.
template <int Bytes>
struct Packed {
  static constexpr int size = lane_samples * Bytes / 4;
  unsigned words[size] = {};

  /// `bits` in each sample from `x` on that lies inside a row of `width`.
  __device__ static Packed inside(int x, int width, unsigned bits) {
    const int inside_bits = x < 0 ? 0 : (width - x) * Bytes * 8;
    Packed packed;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      packed.words[i] = bits & __funnelshift_lc(~0U, 0, max(inside_bits - 32 * i, 0));
    }
    return packed;
  }

  [[nodiscard]] __device__ uint4 vector(int i) const {
    return {words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]};
  }

  __device__ void set_vector(int i, uint4 vector) {
    words[4 * i] = vector.x;
    words[4 * i + 1] = vector.y;
    words[4 * i + 2] = vector.z;
    words[4 * i + 3] = vector.w;
  }

  /// Reads the first `count` vectors, `spacing` vectors apart.
  __device__ void load(const uint4* from, int count, int spacing = 1) {
#pragma unroll
    for (int i = 0; i < Bytes; ++i) {
      if (i < count) {
        set_vector(i, from[i * spacing]);
      }
    }
  }

  __device__ void store(uint4* to, int count, int spacing = 1) const {
#pragma unroll
    for (int i = 0; i < Bytes; ++i) {
      if (i < count) {
        to[i * spacing] = vector(i);
      }
    }
  }

  [[nodiscard]] __device__ Packed flipped(unsigned flip) const {
    Packed packed;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      packed.words[i] = words[i] ^ flip;
    }
    return packed;
  }

  __device__ Packed operator&(const Packed& other) const {
    Packed packed;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      packed.words[i] = words[i] & other.words[i];
    }
    return packed;
  }

  [[nodiscard]] __device__ Packed interleaved() const {
    Packed packed;
#pragma unroll
    for (int i = 0; i < size / 2; ++i) {
      packed.words[2 * i] = __byte_perm(words[i], words[i + size / 2], 0x5410);
      packed.words[2 * i + 1] = __byte_perm(words[i], words[i + size / 2], 0x7632);
    }
    return packed;
  }

  [[nodiscard]] __device__ Packed deinterleaved() const {
    Packed packed;
#pragma unroll
    for (int i = 0; i < size / 2; ++i) {
      packed.words[i] = __byte_perm(words[2 * i], words[2 * i + 1], 0x5410);
      packed.words[i + size / 2] = __byte_perm(words[2 * i], words[2 * i + 1], 0x7632);
    }
    return packed;
  }

  /// From the interleaved order.
  [[nodiscard]] __device__ Row unpacked() const {
    Row row;
#pragma unroll
    for (int i = 0; i < Row::size; ++i) {
      row.words[i] = Bytes == 2 ? words[i % size] : words[i / 2] << (i % 2 == 0 ? 8 : 0);
    }
    return row;
  }

  /// To the interleaved order.
  __device__ static Packed of(const Row& row) {
    Packed packed;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      if constexpr (Bytes == 2) {
        packed.words[i] = row.words[i];
      } else {
        packed.words[i] = __byte_perm(row.words[2 * i], row.words[2 * i + 1], 0x7351);
      }
    }
    return packed;
  }
};

}  // namespace cudavision::morphology
