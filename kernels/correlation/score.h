// SPDX-License-Identifier: LGPL-2.1-or-later
// Zero-mean normalised cross-correlation (ZNCC) from exact integer sums. Floating point comes in
// only after the subtractions, where nothing is left to cancel.
#pragma once

#include <cmath>

#include "kernels/core/image.h"

namespace cudavision::correlation {

/// Of the samples of a pattern, or of the window of a scene that it covers.
struct Moments {
  std::uint64_t sum = 0;
  std::uint64_t squares = 0;
};

/// The covariance of two sets of `count` samples, times count squared. std::int64_t holds it while
/// count times the largest sample is below 2^32; __int128 always does.
template <class Integer = std::int64_t>
CUDAVISION_HOST_DEVICE Integer covariance(std::uint64_t count, std::uint64_t products,
                                          std::uint64_t first_sum, std::uint64_t second_sum) {
  if constexpr (sizeof(Integer) > sizeof count) {
    return Integer{count} * products - Integer{first_sum} * second_sum;
  } else {
    // Each term may wrap, but their difference is in range.
    return static_cast<Integer>(count * products - first_sum * second_sum);
  }
}

/// Times count squared. It is 0 for flat samples, and for no others.
template <class Integer = std::int64_t>
CUDAVISION_HOST_DEVICE Integer variance(std::uint64_t count, const Moments& moments) {
  return covariance<Integer>(count, moments.squares, moments.sum, moments.sum);
}

CUDAVISION_HOST_DEVICE inline std::uint64_t wide_product(unsigned first, std::uint64_t second) {
  return first * second;
}

CUDAVISION_HOST_DEVICE inline std::uint64_t wide_product(unsigned first, unsigned second) {
#ifdef __CUDA_ARCH__
  // The compiler would widen a factor that many products share, and then multiply in 64 bits.
  std::uint64_t product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(first), "r"(second));
  return product;
#else
  return std::uint64_t{first} * second;
#endif
}

/// A window's covariance() with a pattern and its variance(), in the fewest instructions. They must
/// fit `Integer`.
template <class Integer = std::int64_t>
struct Spread {
  Integer cross;
  Integer own;

  template <class Sum>
  CUDAVISION_HOST_DEVICE Spread(unsigned count, Sum products, unsigned sum, Sum squares,
                                unsigned pattern_sum) {
    const auto centred = [&](Sum whole, unsigned other_sum) {
      if constexpr (sizeof(Integer) == sizeof count) {
        return static_cast<Integer>(count * whole - sum * other_sum);
      } else {
        return static_cast<Integer>(wide_product(count, whole) - wide_product(sum, other_sum));
      }
    };
    cross = centred(products, pattern_sum);
    own = centred(squares, sum);
  }
};

/// cross / sqrt(first x second), from -1 to 1; 0 if either is 0. It is the same on every back end,
/// and exactly 1 for three equal numbers.
template <class Real>
CUDAVISION_HOST_DEVICE Real normalise(Real cross, Real first, Real second) {
  const Real product = first * second;
  const Real ratio = product > 0 ? cross / std::sqrt(product) : 0;
  return ratio > 1 ? 1 : ratio < -1 ? -1 : ratio;
}

/// About cross / sqrt(spread), for whole numbers of which the first is 0 if the second is.
CUDAVISION_HOST_DEVICE inline float estimate_ratio(float cross, float spread) {
  spread = spread > 1 ? spread : 1;
#ifdef __CUDA_ARCH__
  // Unlike rsqrtf(), this spends nothing on denormals.
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(spread));
  return cross * spread;
#else
  return cross / std::sqrt(spread);
#endif
}

/// Estimates that differ by more than this share are in the order of their exact scores.
inline constexpr float estimate_error = 4e-6F;

/// For up to 65536 samples, whose pairwise products sum to `products`. A flat side scores 0.
CUDAVISION_HOST_DEVICE inline float zncc(unsigned count, std::uint64_t products,
                                         const Moments& window, const Moments& pattern) {
  return normalise(static_cast<float>(covariance(count, products, window.sum, pattern.sum)),
                   static_cast<float>(variance(count, window)),
                   static_cast<float>(variance(count, pattern)));
}

}  // namespace cudavision::correlation
