// SPDX-License-Identifier: LGPL-2.1-or-later
// The test of a pixel's hue, saturation and value, which both back ends share. It multiplies the
// ends of the ranges by what it would otherwise divide by.
#pragma once

#include <bit>

#include "kernels/core/image.h"
#include "kernels/threshold/threshold.h"

namespace cudavision::threshold {

/// In stored values above black.
struct Rgb {
  float red = 0;
  float green = 0;
  float blue = 0;
};

class ColorTest {
 public:
  ColorTest(const HsvRange& range, const Colorimetry& colorimetry);

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool passes_rgb(unsigned red, unsigned green,
                                                       unsigned blue) const {
    return passes({above(red, black_), above(green, black_), above(blue, black_)});
  }

  /// What a sample of chroma adds to the luma. Grey has a tint of zero.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Rgb tint_of(unsigned stored_u, unsigned stored_v) const {
    const float u = above(stored_u, neutral_);
    const float v = above(stored_v, neutral_);
    return {factors_.red_per_v * v, factors_.green_per_u * u + factors_.green_per_v * v,
            factors_.blue_per_u * u};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool passes_yuv(unsigned stored_luma,
                                                       const Rgb& tint) const {
    const float luma = above(stored_luma, black_);
    return passes({luma + tint.red, luma + tint.green, luma + tint.blue});
  }

 private:
  struct Ends {
    float low = 0;
    float high = 0;
  };

  /// A little wider, so that no rounding puts outside a colour that lies exactly on an end.
  static Ends widened(double low, double high);

  CUDAVISION_HOST_DEVICE static float above(unsigned stored, int zero) {
    return static_cast<float>(static_cast<int>(stored) - zero);
  }

#ifdef __CUDA_ARCH__
  CUDAVISION_HOST_DEVICE static float pick(bool first, float one, float other) {
    return first ? one : other;
  }
  CUDAVISION_HOST_DEVICE static float least(float one, float other) { return fminf(one, other); }
  CUDAVISION_HOST_DEVICE static float greatest(float one, float other) { return fmaxf(one, other); }
#else
  /// GCC would move the arithmetic round a `?:` into its branches, and then not vectorise it.
  CUDAVISION_HOST_DEVICE static float pick(bool first, float one, float other) {
    const unsigned taken = -unsigned{first};
    return std::bit_cast<float>((std::bit_cast<unsigned>(one) & taken) |
                                (std::bit_cast<unsigned>(other) & ~taken));
  }
  CUDAVISION_HOST_DEVICE static float least(float one, float other) {
    return pick(one < other, one, other);
  }
  CUDAVISION_HOST_DEVICE static float greatest(float one, float other) {
    return pick(one > other, one, other);
  }
#endif

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool passes(const Rgb& color) const {
    const auto clipped = [&](float part) { return least(greatest(part, 0), white_); };
    const float red = clipped(color.red);
    const float green = clipped(color.green);
    const float blue = clipped(color.blue);
    const float value = greatest(red, greatest(green, blue));
    const float chroma = value - least(red, least(green, blue));

    // The hue in sixths of a turn, times the chroma.
    const bool is_red = value == red;
    const bool is_green = value == green;
    const float rising = pick(is_red, green, pick(is_green, blue, red));
    const float falling = pick(is_red, blue, pick(is_green, red, green));
    const float sixths = pick(is_red, pick(green < blue, 6, 0), pick(is_green, 2, 4));
    const float hue = rising - falling + sixths * chroma;

    // With this for a divisor of zero, grey has a hue of 0, and black a saturation of 0.
    constexpr float tiny = 1e-10F;
    const bool from_first_hue = hue >= hue_.low * greatest(chroma, tiny);
    const bool up_to_last_hue = hue <= hue_.high * greatest(chroma, tiny);
    return ((from_first_hue & up_to_last_hue) | (hue_wraps_ & (from_first_hue | up_to_last_hue))) &
           (chroma >= saturation_.low * greatest(value, tiny)) &
           (chroma <= saturation_.high * value) & (value >= value_.low) & (value <= value_.high);
  }

  ChromaFactors factors_;
  int black_;
  int neutral_;
  float white_;  ///< Above black.
  Ends hue_;
  bool hue_wraps_;
  Ends saturation_;
  Ends value_;
};

}  // namespace cudavision::threshold
