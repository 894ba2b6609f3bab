// SPDX-License-Identifier: LGPL-2.1-or-later
// A warp's products for a strip of 16 rows. The one along rows gives its result transposed, which
// leaves each lane with just what it must hold for the one down columns.
#pragma once

#include "kernels/gaussian/four_samples.cuh"
#include "kernels/gaussian/matrices.cuh"

namespace cudavision::gaussian {

/// A lane's share of a chunk of weights.
template <Precision P>
struct Weights {
  uint4 matrices[chunk_matrices<P>];

  /// `band` points at the lane's first vector.
  __device__ static Weights at(const uint4* band, int chunk) {
    Weights weights;
#pragma unroll
    for (int m = 0; m < chunk_matrices<P>; ++m) {
      weights.matrices[m] = band[chunk * chunk_vectors<P> + m * warp_size];
    }
    return weights;
  }
};

/// Its share of two matrices of samples, 16x16, in half precision: x and y of columns 0 to 7, and z
/// and w of the rest. They are the strip's two groups, or upper and lower parts.
struct Samples {
  uint4 matrices[2];
};

/// By matrix, by half of the columns, and then for rows g and g + 8 the columns 2 t and 2 t + 1.
/// With Precision::split, the second has all products that are not of two upper parts.
struct Sums {
  float values[2][2][4];

  __device__ explicit Sums(float start = 0) {
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      values[n / 8][n / 4 % 2][n % 4] = start;
    }
  }
};

__device__ inline void multiply_add(uint4 left, unsigned upper, unsigned lower, float (&sums)[4]) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(upper), "r"(lower));
#else
  for (int half = 0; half < 2; ++half) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(half == 0 ? left.x : left.z), "r"(half == 0 ? left.y : left.w),
          "r"(half == 0 ? upper : lower));
  }
#endif
}

template <Precision P>
__device__ void multiply_add(const Weights<P>& weights, const Samples& samples, Sums& sums) {
  const auto add = [&](int left, int right, int to) {
    const uint4 columns = samples.matrices[right];
    multiply_add(weights.matrices[left], columns.x, columns.y, sums.values[to][0]);
    multiply_add(weights.matrices[left], columns.z, columns.w, sums.values[to][1]);
  };
  add(0, 1, 1);
  add(0, 0, 0);
  if constexpr (P == Precision::split) {
    add(1, 0, 1);
    add(1, 1, 1);
  }
}

__device__ inline unsigned bits_of(__half2 pair) {
  unsigned bits = 0;
  memcpy(&bits, static_cast<const void*>(&pair), sizeof bits);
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

template <Precision P>
__device__ int sample_bytes(const FourSamples& format) {
  return P == Precision::half ? 1 : format.bytes();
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

/// Filters a strip of a tile along its rows, 16 at a time. The band has at least `Kept` chunks,
/// which stay in registers.
template <Precision P, int Kept>
class RowFilter {
 public:
  /// `start` is where the band begins in the tile's first row.
  __device__ RowFilter(const uint4* band, int chunks, const FourSamples& format,
                       const std::uint8_t* start, int pitch)
      : band_(band + threadIdx.x % warp_size),
        chunks_(chunks),
        format_(format),
        rows_(start + threadIdx.x % warp_size / 4 * pitch + threadIdx.x % 4 * 4 * bytes()),
        pitch_(pitch) {
#pragma unroll
    for (int chunk = 0; chunk < Kept; ++chunk) {
      kept_[chunk] = Weights<P>::at(band_, chunk);
    }
  }

  [[nodiscard]] __device__ Samples next_rows() {
    Sums sums;
    Samples samples;
    if constexpr (P == Precision::half) {
      read(-1, samples = {});
    }
#pragma unroll
    for (int chunk = 0; chunk < Kept; ++chunk) {
      read(chunk, samples);
      multiply_add(kept_[chunk], samples, sums);
    }
    if (chunks_ > Kept) {
#pragma unroll 2
      for (int chunk = Kept; chunk < chunks_; ++chunk) {
        read(chunk, samples);
        multiply_add(Weights<P>::at(band_, chunk), samples, sums);
      }
    }
    rows_ += chunk_side * pitch_;
    return transposed<P>(sums);
  }

 private:
  [[nodiscard]] __device__ int bytes() const { return sample_bytes<P>(format_); }

  /// `samples` are those of the chunk before. The lane reads four in each of rows g and g + 8.
  __device__ void read(int chunk, Samples& samples) const {
    const std::uint8_t* const near = rows_ + chunk * chunk_side * bytes();
    const std::uint8_t* const far = near + 8 * pitch_;
    if constexpr (P == Precision::half) {
      const unsigned a = *reinterpret_cast<const unsigned*>(near + chunk_side);
      const unsigned b = *reinterpret_cast<const unsigned*>(far + chunk_side);
      samples = {{samples.matrices[1],
                  {centred(a, 0, 1), centred(a, 2, 3), centred(b, 0, 1), centred(b, 2, 3)}}};
    } else {
      const uint2 a = format_.widened(format_.read(near));
      const uint2 b = format_.widened(format_.read(far));
      samples = {{{centred(a.x, 1, 3), centred(a.y, 1, 3), centred(b.x, 1, 3), centred(b.y, 1, 3)},
                  {fractions(a.x, 0, 2), fractions(a.y, 0, 2), fractions(b.x, 0, 2),
                   fractions(b.y, 0, 2)}}};
    }
  }

  const uint4* band_;
  int chunks_;
  FourSamples format_;
  const std::uint8_t* rows_;
  int pitch_;
  Weights<P> kept_[Kept];
};

}  // namespace cudavision::gaussian
