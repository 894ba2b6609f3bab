// SPDX-License-Identifier: LGPL-2.1-or-later
// The two ways in which the kernels weigh samples. Both have the same members: those named "pair"
// serve sweep.cuh, which adds a weight to both its pixels, and those named "tap" serve tiled.cuh.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/bilateral/pass.h"
#include "kernels/core/launch.cuh"

namespace cudavision::bilateral {

/// The numerator and the denominator of a pixel's weighted mean.
template <class Weight>
struct Sums {
  float weighted = 0;
  Weight weight = 0;

  __device__ Sums& operator+=(const Sums& other) {
    weighted += other.weighted;
    weight += other.weight;
    return *this;
  }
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

/// Any depth: one exponential a weight. It sums differences, which keeps 16 bits exact.
class ComputedWeights {
 public:
  using PairSums = Sums<float>;
  using TapSample = float;
  static constexpr std::size_t shared_bytes = 0;

  /// The pixels of a thread that share a load. Few, since the exponentials take the time.
  static constexpr int taps_per_load = 8;

  static float pair_spatial(double exponent) { return static_cast<float>(exponent); }
  static float tap_spatial(double exponent) { return static_cast<float>(exponent); }

  __device__ static SampleFormat format(const Channel& channel) { return channel.sample; }

  __device__ static unsigned load(const SampleFormat& format, const std::uint8_t* at) {
    return format.load_word(at);
  }

  __device__ ComputedWeights(float /*shared*/[], float scale)
      : scale_(scale), inverse_scale_(1 / scale) {}

  __device__ float pair_sample(const SampleFormat& format, unsigned word) const {
    return __uint2float_rn(format.decode(word)) * scale_;
  }

  __device__ TapSample tap_sample(const SampleFormat& format, unsigned word) const {
    return pair_sample(format, word);
  }

  __device__ PairSums pair_with_itself(float /*sample*/) const { return {0, 1}; }

  __device__ void add_pair(float a, PairSums& sums_a, float b, PairSums& sums_b,
                           float spatial) const {
    const float difference = b - a;
    const float weight = fast_exp2(fmaf(-difference, difference, spatial));
    sums_a.weighted = fmaf(weight, difference, sums_a.weighted);
    sums_b.weighted = fmaf(weight, -difference, sums_b.weighted);
    sums_a.weight += weight;
    sums_b.weight += weight;
  }

  __device__ float tap_centre(TapSample sample) const { return sample; }

  __device__ void add_tap(float centre, Sums<float>& sums, TapSample neighbour,
                          float spatial) const {
    Sums<float> unused;
    add_pair(centre, sums, neighbour, unused, spatial);
  }

  __device__ unsigned pair_mean(float sample, const PairSums& sums) const {
    // Rounds without the conversion unit, which the exponentials keep busy.
    const float scaled = fmaf(sums.weighted, fast_reciprocal(sums.weight), sample);
    return __float_as_uint(fmaf(scaled, inverse_scale_, 0x1p23F)) & 0xFFFFU;
  }

  __device__ unsigned tap_mean(float centre, const Sums<float>& sums) const {
    return pair_mean(centre, sums);
  }

 private:
  float scale_;
  float inverse_scale_;
};

/// Eight bits: the range weight comes from a table, with a copy for each lane so that no picture
/// can cause a bank conflict.
///
/// A denormal float is an integer count of 2^-149, and the GPU computes with them at full speed. So
/// float arithmetic makes table addresses and rounds the mean, and a pair's weight is at once a
/// float factor and an integer that three-input adds can sum. A pair takes six instructions, a tap
/// four.
class TabulatedWeights {
  static constexpr int max_difference = 255;
  static constexpr unsigned entry_bytes = warp_size * sizeof(float);
  static constexpr unsigned unit_weight = 1U << 23;

 public:
  using PairSums = Sums<unsigned>;
  using TapSample = std::uint16_t;  ///< The value times `entry_bytes`.
  static constexpr std::size_t shared_bytes = (2 * max_difference + 1) * entry_bytes;

  static constexpr int taps_per_load = 16;

  /// How many weights a `PairSums` can hold.
  static constexpr unsigned max_pair_taps = UINT32_MAX / unit_weight;

  static float pair_spatial(double exponent) {
    return std::bit_cast<float>(
        static_cast<std::uint32_t>(std::lround(std::exp2(exponent) * unit_weight)));
  }

  /// Scaled so that its product with a denormal sample loses no bits.
  static float tap_spatial(double exponent) {
    return static_cast<float>(std::exp2(exponent) * 0x1p100);
  }

  __device__ static SampleFormat format(const Channel& /*channel*/) { return {}; }

  __device__ static unsigned load(const SampleFormat& /*format*/, const std::uint8_t* at) {
    unsigned word;  // After a plain load, the compiler masks the byte again where it is used.
    asm("ld.global.nc.u8 %0, [%1];" : "=r"(word) : "l"(at));
    return word;
  }

  /// Every thread of the block must take part.
  __device__ TabulatedWeights(float shared[], float scale)
      : origin_(__cvta_generic_to_shared(shared + max_difference * warp_size +
                                         threadIdx.x % warp_size)) {
    constexpr int vectors_per_entry = entry_bytes / sizeof(float4);
    auto* const zero = reinterpret_cast<float4*>(shared) + max_difference * vectors_per_entry;
    for (int i = threadIdx.x; i < (max_difference + 1) * vectors_per_entry; i += blockDim.x) {
      const int difference = i / vectors_per_entry;
      const float scaled = static_cast<float>(difference) * scale;
      const float weight = fast_exp2(-scaled * scaled);
      zero[i] = zero[i - 2 * difference * vectors_per_entry] = {weight, weight, weight, weight};
    }
    __syncthreads();
    asm volatile("" : "+r"(origin_) : : "memory");  // No look_up may move above the barrier.
  }

  __device__ float pair_sample(const SampleFormat& /*format*/, unsigned word) const {
    return __uint2float_rn(word);
  }

  __device__ TapSample tap_sample(const SampleFormat& /*format*/, unsigned word) const {
    return word * entry_bytes;
  }

  __device__ PairSums pair_with_itself(float sample) const {
    return {sample * __uint_as_float(unit_weight), unit_weight};
  }

  __device__ void add_pair(float a, PairSums& sums_a, float b, PairSums& sums_b,
                           float spatial) const {
    const float step = __uint_as_float(entry_bytes);
    const float weight = look_up(fmaf(b, step, fmaf(a, -step, __uint_as_float(origin_)))) * spatial;
    sums_a.weighted = fmaf(weight, b, sums_a.weighted);
    sums_b.weighted = fmaf(weight, a, sums_b.weighted);
    sums_a.weight += __float_as_uint(weight);
    sums_b.weight += __float_as_uint(weight);
  }

  __device__ float tap_centre(TapSample sample) const { return __uint_as_float(origin_ - sample); }

  /// The taps that share a neighbour also share its product with `spatial`.
  __device__ void add_tap(float centre, Sums<float>& sums, TapSample neighbour,
                          float spatial) const {
    const float weight = look_up(centre + __uint_as_float(neighbour));
    sums.weighted = fmaf(weight, __uint_as_float(neighbour) * spatial, sums.weighted);
    sums.weight = fmaf(weight, spatial, sums.weight);
  }

  __device__ unsigned pair_mean(float /*sample*/, const PairSums& sums) const {
    return __float_as_uint(sums.weighted * fast_reciprocal(__uint2float_rn(sums.weight)));
  }

  __device__ unsigned tap_mean(float /*centre*/, const Sums<float>& sums) const {
    return __float_as_uint(sums.weighted * fast_reciprocal(sums.weight * entry_bytes));
  }

 private:
  /// Hundreds of plain loads in one loop would double the time to compile.
  __device__ static float look_up(float address) {
    float weight;
    asm("ld.shared.f32 %0, [%1];" : "=f"(weight) : "r"(__float_as_uint(address)));
    return weight;
  }

  unsigned origin_;  ///< The address of this lane's weight for a difference of 0.
};

}  // namespace cudavision::bilateral
