// SPDX-License-Identifier: LGPL-2.1-or-later
// A warp's products for a strip of 16 rows. The one along rows gives its result transposed, which
// leaves each lane with just what it must hold for the one down columns.
#pragma once

#include "kernels/gaussian/four_samples.cuh"
#include "kernels/gaussian/matrices.cuh"

namespace cudavision::gaussian {

/// A lane's share of a chunk's two matrices of weights.
struct Weights {
  uint4 matrices[2];
};

/// Its share of two matrices of samples, 16x16, in half precision: x and y of columns 0 to 7, and z
/// and w of the rest. Each goes with one matrix of weights, or they are upper and lower parts.
struct Samples {
  uint4 matrices[2];
};

/// By matrix, by half of the columns, and then for rows g and g + 8 the columns 2 t and 2 t + 1.
/// With Precision::split, the second has all products that are not of two upper parts.
struct Sums {
  float values[2][2][4] = {};
};

__device__ inline void multiply_add(uint4 left, unsigned upper, unsigned lower, float (&sums)[4]) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(upper), "r"(lower));
#else
  for (int half = 0; half < 2; ++half) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(half == 0 ? left.x : left.z), "r"(half == 0 ? left.y : left.w),
          "r"(half == 0 ? upper : lower));
  }
#endif
}

template <Precision P>
__device__ void multiply_add(const Weights& weights, const Samples& samples, Sums& sums) {
  const auto add = [&](int left, int right, int to) {
    const uint4 columns = samples.matrices[right];
    multiply_add(weights.matrices[left], columns.x, columns.y, sums.values[to][0]);
    multiply_add(weights.matrices[left], columns.z, columns.w, sums.values[to][1]);
  };
  add(1, 1, 1);
  add(0, 0, 0);
  if constexpr (P == Precision::split) {
    add(0, 1, 1);
    add(1, 0, 1);
  }
}

/// `band` points at the lane's first vector.
template <Precision P>
__device__ Weights weights_down(const uint4* band, int chunk) {
  const uint4* const first = band + chunk * chunk_vectors;
  return {{first[0], first[P == Precision::half ? 0 : warp_size]}};
}

__device__ inline unsigned bits_of(__half2 pair) {
  unsigned bits = 0;
  memcpy(&bits, &pair, sizeof bits);
  return bits;
}

/// Two bytes of `word` as numbers in half precision, less `minus`. They are first put into the
/// lowest bits of a power of two, whose upper byte is `exponent`.
__device__ inline unsigned to_halves(unsigned word, int first, int second, unsigned exponent,
                                     float minus) {
  const unsigned bits = __byte_perm(word, exponent, 0x4040 | second << 8 | first);
  __half2 pair;
  memcpy(static_cast<void*>(&pair), &bits, sizeof bits);
  return bits_of(__hsub2(pair, __float2half2_rn(minus)));
}

/// A byte from -128 to 127.
__device__ inline unsigned centred(unsigned word, int first, int second) {
  return to_halves(word, first, second, 0x64, 1024 + 128);
}

/// A byte in 256ths.
__device__ inline unsigned fractions(unsigned word, int first, int second) {
  return to_halves(word, first, second, 0x44, 4);
}

/// The lane's four samples of rows g and g + 8 start at `near` and `far`, in shared memory.
template <Precision P>
__device__ Samples read_samples(const FourSamples& format, const std::uint8_t* near,
                                const std::uint8_t* far) {
  if constexpr (P == Precision::half) {
    const unsigned a = *reinterpret_cast<const unsigned*>(near);
    const unsigned b = *reinterpret_cast<const unsigned*>(far);
    const uint4 all{centred(a, 0, 1), centred(a, 2, 3), centred(b, 0, 1), centred(b, 2, 3)};
    return {{all, all}};
  } else {
    const uint2 a = format.widened(format.read(near));
    const uint2 b = format.widened(format.read(far));
    return {{{centred(a.x, 1, 3), centred(a.y, 1, 3), centred(b.x, 1, 3), centred(b.y, 1, 3)},
             {fractions(a.x, 0, 2), fractions(a.y, 0, 2), fractions(b.x, 0, 2),
              fractions(b.y, 0, 2)}}};
  }
}

/// The sums along rows, as samples for the product down columns.
template <Precision P>
__device__ Samples transposed(Sums sums) {
  auto& values = sums.values;
  if constexpr (P == Precision::split) {
    constexpr float rounds_to_quarters = 3 << 20;
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      float& upper = values[0][n / 4][n % 4];
      float& lower = values[1][n / 4][n % 4];
      const float sum = upper + lower;
      upper = fmaf(sum, 1 / split_scale, rounds_to_quarters) - rounds_to_quarters;
      lower = fmaf(sum, 1 / split_scale, -upper);
    }
  }
  const auto matrix = [&](int m) {
    const auto pair = [&](int half, int first) {
      return bits_of(__floats2half2_rn(values[m][half][first], values[m][half][first + 1]));
    };
    return uint4{pair(0, 0), pair(1, 0), pair(0, 2), pair(1, 2)};
  };
  return {{matrix(0), matrix(1)}};
}

/// Filters 16 rows of a strip along them. `band` points at the lane's first vector, and `samples`
/// at the first sample that it reads.
template <Precision P>
__device__ Samples filter_across(const uint4* band, int chunks, const FourSamples& format,
                                 const std::uint8_t* samples, int pitch) {
  const int chunk_bytes = chunk_side * (P == Precision::half ? 1 : format.bytes());
  Sums sums;
  const auto add_chunk = [&](int chunk) {
    const std::uint8_t* const near = samples + chunk * chunk_bytes;
    const uint4* const weights = band + chunk * chunk_vectors;
    multiply_add<P>({{weights[0], weights[warp_size]}},
                    read_samples<P>(format, near, near + 8 * pitch), sums);
  };
  // No band has fewer. Outside the loop their loads overlap, and the sums need no clearing.
  constexpr int min_chunks = P == Precision::half ? 3 : 2;
#pragma unroll
  for (int chunk = 0; chunk < min_chunks; ++chunk) {
    add_chunk(chunk);
  }
#pragma unroll 1
  for (int chunk = min_chunks; chunk < chunks; ++chunk) {
    add_chunk(chunk);
  }
  return transposed<P>(sums);
}

}  // namespace cudavision::gaussian
