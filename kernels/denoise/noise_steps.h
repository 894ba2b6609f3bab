// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps of noise_meter.h.
#pragma once

#include "kernels/denoise/noise_model.h"

namespace cudavision::denoise {

/// Ranges of frequency: coarse, two middle ones and fine.
inline constexpr int bands = 4;

CUDAVISION_HOST_DEVICE constexpr int band_of(int coefficient) {
  const int frequency = coefficient / patch_side + coefficient % patch_side;
  return frequency < 3 ? 0 : frequency < 5 ? 1 : frequency < 8 ? 2 : 3;
}

/// Without the mean.
CUDAVISION_HOST_DEVICE constexpr float coefficients_in(int band) {
  return band == 0 ? 5 : band == 1 ? 9 : band == 2 ? 21 : 28;
}

// A plane has a histogram of patches' variances for each brightness, and one of all patches that
// are not flat. For each band it has one of that band's power over the variance.
inline constexpr int all_patches = brightness_bins;
inline constexpr int first_band = all_patches + 1;
inline constexpr int histograms = first_band + bands;

// Four bins for each doubling, taken from a float's bits. The first stands for no noise at all.
inline constexpr int power_bins = 144;
inline constexpr int power_bin_shift = 21;
inline constexpr int bits_of_least_power = (127 - 6) << 23;

/// Those of a patch that shows nothing but noise. One that is full of detail has a single vote.
inline constexpr int most_votes = 64;

struct Quantile {
  float value = 0;
  float votes = 0;
};

/// Each has an item for each plane. They are not one struct, since GCC 12 then loses the stores of
/// FindQuantiles in its optimisation of induction variables.
struct NoiseEvidence {
  using NewVotes = int[power_bins][histograms];
  using Votes = float[power_bins][histograms];
  using Quantiles = Quantile[histograms];

  NewVotes* new_votes = nullptr;
  Votes* votes = nullptr;  ///< Of recent frames.
  Quantiles* quantiles = nullptr;
};

/// A patch is plain while its coarse band has no more than this many times its variance.
inline constexpr float plain_coarse_power = 3.0F;
/// In a patch that moves, the middle bands count as detail too, this many times over.
inline constexpr float moving_detail = 4.0F;
/// Noise cannot exceed all that a patch shows, but for chance.
inline constexpr float most_over_own_power = 1.3F;
/// This share of a moving patch's power stays in the difference, even without noise.
inline constexpr float missed_by_motion = 0.01F;
/// Errors of motion have little fine power. So a patch's variance is at most its fine band's, and
/// up to this many times more the plainer it is.
inline constexpr float fall_of_plain_spectrum = 30.0F;
/// In a frame alone, only the fall of its spectrum tells texture from noise.
inline constexpr float most_over_fine_power = 1.6F;

/// One place is a patch, from a sparse grid that lies off the blocks of codecs.
struct MeasurePatches {
  Picture picture;
  Comparison comparison;
  bool is_compared = false;
  Brightness brightness;
  int spacing = 0;  ///< In cells.
  NoiseEvidence evidence;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    const auto fitting = [&](int side) {
      return divide_up(max_of(side / cell_side - 2, 0), spacing);
    };
    return {fitting(picture.planes[plane].size.width), fitting(picture.planes[plane].size.height)};
  }

  CUDAVISION_HOST_DEVICE void operator()(int column, int row, int plane) const {
    if (*picture.is_repeat) {
      return;
    }
    const int x = 2 + column * spacing;
    const int y = 2 + row * spacing;
    const Spectrum own = spectrum_of(picture.planes[plane], x, y);
    Spectrum noise = own;
    float variance = min_of(own.middle(), most_over_fine_power * own.powers[bands - 1]);
    float detail = own.powers[0];
    if (is_compared) {
      const Spectrum change = spectrum_of(comparison.differences[plane], x, y);
      const PatchMatch match = comparison.matches[plane].at(x, y);
      const float share = 1 / (1 + match.other_error);
      const float missed = match.speed > 0 ? missed_by_motion : 0;
      CUDAVISION_DEVICE_UNROLL
      for (int band = 0; band < bands; ++band) {
        noise.powers[band] = clamp_to(share * change.powers[band] - missed * own.powers[band], 0.0F,
                                      most_over_own_power * own.powers[band]);
      }
      variance = noise.middle();
      detail = max_of(detail, match.speed > 0 ? moving_detail * own.middle() : 0);
    }

    // The 1 gives the flat parts of clean video their votes, although rounding leaves steps there.
    const float plain_power = plain_coarse_power * (variance + 1);
    const float ratio = plain_power / max_of(detail, plain_power);
    const float plainness = ratio * ratio;
    const int votes = 1 + static_cast<int>((most_votes - 1) * plainness);
    variance = min_of(variance, noise.powers[bands - 1] * (1 + fall_of_plain_spectrum * plainness));
    const int bin = min_of(static_cast<int>(brightness.bin_at(plane, x, y)), brightness_bins - 1);
    vote(plane, bin, variance, votes);
    if (bin_of(own.middle()) > 0) {
      vote(plane, all_patches, variance, votes);
    }
    const float typical = evidence.quantiles[plane][all_patches].value;
    if (const float middle = noise.middle(); middle > 0.4F * typical && middle < 2 * typical) {
      // Votes for plainness would hide coarse noise.
      CUDAVISION_DEVICE_UNROLL
      for (int band = 0; band < bands; ++band) {
        vote(plane, first_band + band, noise.powers[band] / middle, most_votes);
      }
    }
  }

 private:
  struct Spectrum {
    float powers[bands];  ///< Means of squared coefficients.

    [[nodiscard]] CUDAVISION_HOST_DEVICE float middle() const {
      return (powers[1] * coefficients_in(1) + powers[2] * coefficients_in(2)) *
             (1 / (coefficients_in(1) + coefficients_in(2)));
    }
  };

  CUDAVISION_HOST_DEVICE static Spectrum spectrum_of(const FloatPlane& plane, int x, int y) {
    float patch[patch_area];
    load_patch(plane, x, y, patch);
    transform_patch(patch);
    Spectrum spectrum{};
    CUDAVISION_DEVICE_UNROLL
    for (int n = 1; n < patch_area; ++n) {
      spectrum.powers[band_of(n)] +=
          patch[n] * patch[n] * (1 / (white_power(n) * coefficients_in(band_of(n))));
    }
    return spectrum;
  }

  CUDAVISION_HOST_DEVICE static int bin_of(float power) {
    return clamp_to((with_bits_of<int>(power) - bits_of_least_power) >> power_bin_shift, 0,
                    power_bins - 1);
  }

  CUDAVISION_HOST_DEVICE void vote(int plane, int histogram, float power, int votes) const {
    atomic_add(evidence.new_votes[plane][bin_of(power)][histogram], votes);
  }
};

/// Adds this frame's votes to the faded ones of earlier frames.
struct FadeVotes {
  NoiseEvidence evidence;
  float memory = 0;
  const bool* is_repeat = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE static Size size(int /*plane*/) {
    return {histograms, power_bins};
  }

  CUDAVISION_HOST_DEVICE void operator()(int histogram, int bin, int plane) const {
    if (*is_repeat) {
      return;
    }
    int& new_votes = evidence.new_votes[plane][bin][histogram];
    float& votes = evidence.votes[plane][bin][histogram];
    constexpr float negligible = 0.01F;
    votes = (votes > negligible ? votes * memory : 0) + static_cast<float>(new_votes);
    new_votes = 0;
  }
};

/// A quantile of the patches' variances, and what it is for white Gaussian noise of variance 1.
struct Rank {
  float share = 0;
  float of_noise = 1;
};

struct FindQuantiles {
  NoiseEvidence evidence;
  Rank rank;

  [[nodiscard]] CUDAVISION_HOST_DEVICE static Size size(int /*plane*/) { return {histograms, 1}; }

  CUDAVISION_HOST_DEVICE void operator()(int histogram, int /*row*/, int plane) const {
    const auto votes = [&](int bin) { return evidence.votes[plane][bin][histogram]; };
    // A band's is the median of a chi-square, after Wilson and Hilferty.
    const Rank own = histogram < first_band
                         ? rank
                         : Rank{0.5F, 1 - 0.65F / coefficients_in(histogram - first_band)};
    float total = 0;
    CUDAVISION_DEVICE_UNROLL
    for (int bin = 0; bin < power_bins; ++bin) {
      total += votes(bin);
    }
    const float wanted = total * own.share;
    int found = 0;
    float before = 0;
    float sum = 0;
    CUDAVISION_DEVICE_UNROLL
    for (int bin = 0; bin < power_bins - 1; ++bin) {
      sum += votes(bin);
      found += sum < wanted ? 1 : 0;
      before += sum < wanted ? votes(bin) : 0;
    }
    float value = 0;
    if (found > 0) {
      const float part = min_of((wanted - before) / votes(found), 1.0F);
      value = with_bits_of<float>(bits_of_least_power + (found << power_bin_shift) +
                                  static_cast<int>(part * (1 << power_bin_shift)));
    }
    evidence.quantiles[plane][histogram] = {value / own.of_noise, total};
  }
};

// A brightness that only moving detail has would seem very noisy. So its variance is limited, and
// what it has over the typical one is half believed with a share of the votes. Shot noise grows
// with brightness, so both doubts are divided by how much brighter it is than the usual patch.
inline constexpr float most_over_typical = 2.0F;
inline constexpr float most_brighter = 6.0F;
inline constexpr float convincing_share = 0.03F;
inline constexpr float least_band_power = 0.4F;
inline constexpr float most_band_power = 8.0F;
inline constexpr float band_tolerance = 1.1F;  ///< Within this, the noise counts as white.

/// A place is a coefficient, and the first places are also the bins of brightness.
struct FitModel {
  NoiseEvidence evidence;
  float given = 0;  ///< The variance, or negative to take what was measured.
  float factor = 1;
  NoiseModel* model = nullptr;
  float* measured = nullptr;  ///< The mean variance of each plane.

  [[nodiscard]] CUDAVISION_HOST_DEVICE static Size size(int /*plane*/) { return {patch_area, 1}; }

  CUDAVISION_HOST_DEVICE void operator()(int n, int /*row*/, int plane) const {
    const Quantile* const quantiles = evidence.quantiles[plane];
    const float colour = given < 0 ? band_power(quantiles[first_band + band_of(n)]) : 1;
    const float weight = 1 / (white_power(n) * colour);
    // Things that move change the low frequencies most. This averages 1 over a patch.
    const int frequency = n % patch_side + n / patch_side;
    const float bias = 0.84F + 1 / static_cast<float>(1 + frequency);
    model->merge_weights[plane][n] = n == 0 ? weight : weight * bias;
    model->shrink_weights[plane][n] = weight;
    // The first pass has left noise mostly at its lowest frequencies.
    const float coarse_colour = given < 0 ? band_power(quantiles[first_band]) : 1;
    model->coarse_weights[plane][n] = 1 / (white_power(n) * coarse_colour);

    if (n < brightness_bins) {
      constexpr float least_variance = 1e-6F;
      const float variance = given < 0 ? variance_at(quantiles, n) : given;
      model->variances[plane][n] = max_of(variance * factor, least_variance);
    } else if (n == brightness_bins) {
      // Bars and burnt-out parts have no noise, and do not count.
      const float mean = mean_variance(
          quantiles, [&](int bin) { return quantiles[bin].value > 0 ? quantiles[bin].votes : 0; });
      measured[plane] = mean;
      if (plane == 0) {
        constexpr float of_rounding = 1.0F / 12;
        model->typical = sqrtf(max_of((given < 0 ? mean : given) * factor, of_rounding));
        model->measured = mean;
      }
    }
  }

 private:
  CUDAVISION_HOST_DEVICE static float usual_bin(const Quantile* quantiles) {
    float sum = 1;
    float total = 1;
    CUDAVISION_DEVICE_UNROLL
    for (int bin = 0; bin < brightness_bins; ++bin) {
      const float votes = quantiles[bin].value > 0 ? quantiles[bin].votes : 0;
      sum += votes * (static_cast<float>(bin) + 0.5F);
      total += votes;
    }
    return sum / total;
  }

  template <class Weight>
  CUDAVISION_HOST_DEVICE static float mean_variance(const Quantile* quantiles,
                                                    const Weight& weight_of) {
    const Quantile typical = quantiles[all_patches];
    const float per_usual = 1 / usual_bin(quantiles);
    float sum = 0;
    float total = 1e-20F;
    CUDAVISION_DEVICE_UNROLL
    for (int bin = 0; bin < brightness_bins; ++bin) {
      const float weight = weight_of(bin);
      const auto [value, votes] = quantiles[bin];
      const float root = max_of((static_cast<float>(bin) + 0.5F) * per_usual, 1.0F);
      const float brighter = min_of(root * root, most_brighter);
      const float support = brighter * votes + 1;
      const float belief = support / (support + convincing_share * typical.votes);
      const float excess =
          min_of(value, most_over_typical * brighter * typical.value) - typical.value;
      sum += weight * min_of(value, typical.value + belief * excess);
      total += weight;
    }
    return sum / total;
  }

  /// A brightness with few votes borrows from the nearest that have more.
  CUDAVISION_HOST_DEVICE static float variance_at(const Quantile* quantiles, int own) {
    return mean_variance(quantiles, [&](int bin) {
      constexpr float enough = 100 * most_votes;
      const auto spread = static_cast<float>(2 + (bin - own) * (bin - own));
      return min_of(quantiles[bin].votes, enough) / (spread * spread * spread);
    });
  }

  CUDAVISION_HOST_DEVICE static float band_power(const Quantile& found) {
    constexpr float enough = 50 * most_votes;
    const float power = clamp_to(1.0F, found.value / band_tolerance, found.value * band_tolerance);
    return found.votes < enough ? 1 : clamp_to(power, least_band_power, most_band_power);
  }
};

}  // namespace cudavision::denoise
