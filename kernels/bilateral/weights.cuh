// SPDX-License-Identifier: LGPL-2.1-or-later
// The two ways in which the kernels weigh a pair of samples. Both have the same members.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/bilateral/pass.h"
#include "kernels/core/launch.cuh"

namespace cudavision::bilateral {

/// What a pixel has gathered from its neighbours.
template <class Weight>
struct Tally {
  float weighted = 0;
  Weight weight = 0;
};

__device__ inline float fast_exp2(float x) {
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

__device__ inline float fast_reciprocal(float x) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

/// Rounds a x b, from 0 to 65535, without the conversion unit, which the exponentials keep busy.
__device__ inline unsigned round_product(float a, float b) {
  return __float_as_uint(fmaf(a, b, 0x1p23F)) & 0xFFFFU;
}

/// Any depth: one exponential a pair. Tallies sum differences, which keeps 16 bits exact.
class ComputedWeights {
 public:
  using Sum = Tally<float>;
  static constexpr std::size_t shared_bytes = 0;

  static float spatial(double exponent) { return static_cast<float>(exponent); }

  __device__ static SampleFormat format(const Channel& channel) { return channel.sample; }

  __device__ ComputedWeights(float /*shared*/[], float scale)
      : scale_(scale), inverse_scale_(1 / scale) {}

  __device__ float prepare(unsigned value) const { return __uint2float_rn(value) * scale_; }

  __device__ Sum own_share(float /*sample*/) const { return {0, 1}; }

  __device__ void exchange(float a, Sum& sum_a, float b, Sum& sum_b, float spatial) const {
    const float difference = b - a;
    const float weight = fast_exp2(fmaf(-difference, difference, spatial));
    sum_a.weighted = fmaf(weight, difference, sum_a.weighted);
    sum_b.weighted = fmaf(weight, -difference, sum_b.weighted);
    sum_a.weight += weight;
    sum_b.weight += weight;
  }

  __device__ static Tally<float> to_float(const Sum& sum) { return sum; }

  __device__ unsigned result(float sample, const Tally<float>& sum) const {
    return round_product(fmaf(sum.weighted, fast_reciprocal(sum.weight), sample), inverse_scale_);
  }

 private:
  float scale_;
  float inverse_scale_;
};

/// Eight bits: the range weight comes from a table, with a copy for each lane so that no picture
/// can cause a bank conflict.
///
/// A denormal float is an integer count of 2^-149, and the GPU multiplies them at full speed. So
/// one multiply-add turns a sample into a table offset, and a weight is at once a float factor and
/// an integer that three-input adds can sum: six instructions a pair, none a special function.
class TabulatedWeights {
  static constexpr int max_difference = 255;
  static constexpr int entries = 2 * max_difference + 1;
  static constexpr unsigned entry_bytes = warp_size * sizeof(float);
  static constexpr unsigned unit_weight = 1U << 22;

 public:
  using Sum = Tally<unsigned>;
  static constexpr std::size_t shared_bytes = entries * entry_bytes;

  static float spatial(double exponent) {
    return std::bit_cast<float>(
        static_cast<std::uint32_t>(std::lround(std::exp2(exponent) * unit_weight)));
  }

  __device__ static SampleFormat format(const Channel& /*channel*/) { return {}; }

  /// Every thread of the block must take part.
  __device__ TabulatedWeights(float shared[], float scale) {
    table_ = reinterpret_cast<const char*>(shared);
    centre_ =
        __uint_as_float(max_difference * entry_bytes + threadIdx.x % warp_size * sizeof(float));
    constexpr int vectors_per_entry = entry_bytes / sizeof(float4);
    for (int i = threadIdx.x; i < entries * vectors_per_entry; i += blockDim.x) {
      const int entry = i / vectors_per_entry;
      const float difference = static_cast<float>(entry - max_difference) * scale;
      const float weight = fast_exp2(-difference * difference);
      reinterpret_cast<float4*>(shared)[i] = {weight, weight, weight, weight};
    }
    __syncthreads();
  }

  __device__ float prepare(unsigned value) const { return __uint2float_rn(value); }

  __device__ Sum own_share(float sample) const {
    return {sample * __uint_as_float(unit_weight), unit_weight};
  }

  __device__ void exchange(float a, Sum& sum_a, float b, Sum& sum_b, float spatial) const {
    const float step = __uint_as_float(entry_bytes);
    const unsigned offset = __float_as_uint(fmaf(b, step, fmaf(a, -step, centre_)));
    const float weight = *reinterpret_cast<const float*>(table_ + offset) * spatial;
    sum_a.weighted = fmaf(weight, b, sum_a.weighted);
    sum_b.weighted = fmaf(weight, a, sum_b.weighted);
    sum_a.weight += __float_as_uint(weight);
    sum_b.weight += __float_as_uint(weight);
  }

  __device__ static Tally<float> to_float(const Sum& sum) {
    return {sum.weighted * 0x1p127F, __uint2float_rn(sum.weight) * 0x1p-22F};
  }

  __device__ unsigned result(float /*sample*/, const Tally<float>& sum) const {
    return round_product(sum.weighted, fast_reciprocal(sum.weight));
  }

 private:
  const char* table_;
  float centre_;
};

}  // namespace cudavision::bilateral
