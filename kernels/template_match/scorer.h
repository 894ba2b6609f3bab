// SPDX-License-Identifier: LGPL-2.1-or-later
// From a window's exact sums to its cost: the score, or for a similarity its negative.
#pragma once

#include "kernels/correlation/score.h"
#include "kernels/template_match/template_match.h"

namespace cudavision::template_match {

using correlation::Moments;

/// The cost of a position that is no match.
inline constexpr double no_match = INFINITY;

/// Whether a metric follows from a window's moments and its products with the template.
CUDAVISION_HOST_DEVICE constexpr bool follows_from_products(Metric metric) {
  return is_similarity(metric) || metric == Metric::ssd || metric == Metric::zssd ||
         metric == Metric::lssd;
}

struct Scorer {
  __extension__ using Wide = __int128;

  Metric metric = Metric::zncc;
  unsigned count = 0;  ///< Of the samples that take part.
  Moments own;         ///< The template's.
  double highest_cost = 0;
  /// Times count squared, the template's variance for zncc; its sum of squares for ncc.
  double own_spread = 0;
  /// Turns estimate() into a score. It is 0 where there is no estimate.
  float estimate_scale = 0;

  /// About the score of a similarity, divided by `estimate_scale`. Far cheaper than cost().
  template <class Integer = std::int64_t, class Sum>
  [[nodiscard]] CUDAVISION_HOST_DEVICE float estimate(Sum products, unsigned sum,
                                                      Sum squares) const {
    const auto [cross, spread] = spread_of<Integer>(products, sum, squares);
    return correlation::estimate_ratio(static_cast<float>(cross), static_cast<float>(spread));
  }

  /// The same as cost() wherever there is an estimate, without its 128-bit numbers.
  template <class Sum>
  [[nodiscard]] CUDAVISION_HOST_DEVICE double similarity_cost(Sum products, unsigned sum,
                                                              Sum squares) const {
    const auto [cross, spread] = spread_of<std::int64_t>(products, sum, squares);
    return -correlation::normalise(static_cast<double>(cross), static_cast<double>(spread),
                                   own_spread);
  }

  /// A position whose estimate is below this is no match, or is worse than one estimated at
  /// `rival`.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float cutoff(float rival) const {
    const float lowest = fmaxf(static_cast<float>(-highest_cost) / estimate_scale, rival);
    return lowest - fabsf(lowest) * correlation::estimate_error;
  }

  /// For the metrics that follow from products.
  [[nodiscard]] CUDAVISION_HOST_DEVICE double cost(std::uint64_t products,
                                                   const Moments& window) const {
    using correlation::covariance;
    using correlation::normalise;
    using correlation::variance;
    const std::uint64_t differences = window.squares + own.squares - 2 * products;
    switch (metric) {
      case Metric::zncc:
        return -normalise(real(covariance<Wide>(count, products, window.sum, own.sum)),
                          real(variance<Wide>(count, window)), own_spread);
      case Metric::ncc:
        return -normalise(real(products), real(window.squares), own_spread);
      case Metric::zssd: {
        const std::uint64_t gap =
            window.sum > own.sum ? window.sum - own.sum : own.sum - window.sum;
        return real(variance<Wide>(count, {gap, differences})) / count;
      }
      case Metric::lssd:
        return own.sum == 0 ? real(window.squares) : scaled_squares(products, window);
      default:
        return real(differences);
    }
  }

  /// For zsad: the difference of the means, rounded down.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int offset(std::uint64_t window_sum) const {
    const auto gap = static_cast<std::int64_t>(window_sum - own.sum);
    return static_cast<int>((gap < 0 ? gap - count + 1 : gap) / count);
  }

  /// From the sums of |s - t - d| for d = offset and d = offset + 1, between which it is linear.
  [[nodiscard]] CUDAVISION_HOST_DEVICE double zsad(std::uint64_t window_sum,
                                                   std::uint64_t at_offset,
                                                   std::uint64_t at_next) const {
    const std::uint64_t part = window_sum - own.sum - std::int64_t{offset(window_sum)} * count;
    return real(Wide{count - part} * at_offset + Wide{part} * at_next) / count;
  }

  /// For lsad: whether the residual of a sample is positive.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_above(std::uint64_t window_sum, unsigned sample,
                                                     unsigned wanted) const {
    return sample * own.sum > wanted * window_sum;
  }

  /// From the sums of both sides where is_above(). The residuals sum to 0, so those are half of it.
  [[nodiscard]] CUDAVISION_HOST_DEVICE double lsad(std::uint64_t window_sum, std::uint64_t samples,
                                                   std::uint64_t wanted) const {
    return own.sum == 0
               ? real(window_sum)
               : real(2 * (Wide{samples} * own.sum - Wide{wanted} * window_sum)) / real(own.sum);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE static double real(Wide value) {
    const auto low = static_cast<std::int64_t>(value);
    // The low half is taken as signed, so that small values need one conversion.
    const auto high = static_cast<std::int64_t>((value - low) >> 64);
    return high == 0 ? static_cast<double>(low)
                     : static_cast<double>(high) * 0x1p64 + static_cast<double>(low);
  }

 private:
  /// For ncc, which takes no means off, these are the plain sums.
  template <class Integer, class Sum>
  [[nodiscard]] CUDAVISION_HOST_DEVICE correlation::Spread<Integer> spread_of(Sum products,
                                                                              unsigned sum,
                                                                              Sum squares) const {
    const bool centred = metric == Metric::zncc;
    return {centred ? count : 1, products, centred ? sum : 0, squares,
            static_cast<unsigned>(own.sum)};
  }

  /// The sum of (s - t S/T)^2 needs more than 128 bits. Both of these parts fit, and both are 0 for
  /// a window that is a multiple of the template.
  [[nodiscard]] CUDAVISION_HOST_DEVICE double scaled_squares(std::uint64_t products,
                                                             const Moments& window) const {
    const double first = real(Wide{window.squares} * own.sum - Wide{products} * window.sum);
    const double second = real(Wide{own.squares} * window.sum - Wide{products} * own.sum);
    return fmax(fma(second, real(window.sum) / real(own.sum), first) / real(own.sum), 0.0);
  }
};

/// A position and its cost. Positions are numbered in raster order.
struct Candidate {
  double cost = no_match;
  unsigned position = 0;

  CUDAVISION_HOST_DEVICE void improve(const Candidate& other) {
    if (other.cost < cost || (other.cost == cost && other.position < position)) {
      *this = other;
    }
  }
};

}  // namespace cudavision::template_match
