// SPDX-License-Identifier: LGPL-2.1-or-later
// Carries a pixel's mixture through a change of the whole picture's gain and offset.
//
// The model moves, not the frame, so that its variances stay in the levels of the light as it is.
#pragma once

#include "kernels/background/mixture.h"
#include "kernels/core/minmax.h"

namespace cudavision::background {

/// From the levels of the model to those of a frame.
struct LightLine {
  float gain = 1;
  float offset = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE float apply(float level) const {
    return times(gain, level) + offset;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float undo(float level) const {
    return (level - offset) / gain;
  }
};

struct LightChange {
  LightLine line;
  float noise_gain = 1;  ///< Of variances.
  bool happened = false;
};

/// A pixel's darkest and brightest of red, green and blue, in levels.
struct Extremes {
  float low = 0;
  float high = 0;
};

/// Where a camera clips, in levels.
struct ClipLimits {
  float black = 0;
  float white = 0;
  float max_level = 0;
  /// Clipping sets in this far from black and white: at a knee, or at the ends of a limited range
  /// that was not expanded.
  float knee = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_clipped(float level) const {
    constexpr float ripple = 2;
    return level <= black + ripple || level >= white - ripple;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool may_be_clipped(const Extremes& pixel) const {
    return pixel.low <= black + knee || pixel.high >= white - knee;
  }
};

/// A colour clips in one channel long before its intensity does.
struct ClipFinder {
  Image input;
  ClipLimits limits;
  float levels_per_value = 1;
  ChromaFactors chroma;

  /// `level` is the pixel's intensity. An `x` past the right edge means the last column.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Extremes extremes(int x, int y, float level) const {
    if (input.channel_count < 3) {
      return {level, level};
    }
    const int column = min_of(x, input.width() - 1);
    const int second = stored(input.channels[1], column, y);
    const int third = stored(input.channels[2], column, y);
    float red = 0;
    float green = 0;
    float blue = 0;
    if (input.is_rgb()) {
      const int first = stored(input.channels[0], column, y);
      const auto intensity = static_cast<int>(intensity_of(first, second, third));
      red = static_cast<float>(first - intensity);
      green = static_cast<float>(second - intensity);
      blue = static_cast<float>(third - intensity);
    } else {
      const auto u = static_cast<float>(second - input.colorimetry.neutral);
      const auto v = static_cast<float>(third - input.colorimetry.neutral);
      red = times(chroma.red_per_v, v);
      green = times(chroma.green_per_u, u) + times(chroma.green_per_v, v);
      blue = times(chroma.blue_per_u, u);
    }
    return {level + times(levels_per_value, min_of(red, min_of(green, blue))),
            level + times(levels_per_value, max_of(red, max_of(green, blue)))};
  }

 private:
  /// Native formats subsample by two at most.
  CUDAVISION_HOST_DEVICE static int stored(const Channel& channel, int x, int y) {
    return static_cast<int>(channel.sample.load(
        channel.at(x >> (channel.subsampling_x - 1), y >> (channel.subsampling_y - 1))));
  }
};

/// A change of light as one pixel meets it.
class Relighting {
 public:
  CUDAVISION_HOST_DEVICE Relighting(const LightChange& change, const ClipLimits& limits,
                                    float value, const Extremes& now)
      : change_(change),
        limits_(limits),
        value_(value),
        may_lag_(limits.may_be_clipped(now) ||
                 limits.may_be_clipped({change.line.undo(now.low), change.line.undo(now.high)})) {}

  CUDAVISION_HOST_DEVICE void apply(Component& component) const {
    component.variance =
        clamp_to(times(change_.noise_gain, component.variance), min_variance, max_variance);
    component.mean = new_mean(component.mean, component.variance);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float new_mean(float mean, float variance) const {
    const float moved = clamp_to(change_.line.apply(mean), 0.0F, limits_.max_level);
    // A pixel that is clipped before or after follows only part of the way, and shows how far.
    const float nearest = clamp_to(value_, min_of(mean, moved), max_of(mean, moved));
    if (may_lag_ && squared(nearest - value_) < match_variances * variance) {
      return nearest;
    }
    // A highlight that is hidden just now is most likely still clipped.
    return limits_.is_clipped(mean) ? mean : moved;
  }

 private:
  LightChange change_;
  ClipLimits limits_;
  float value_;
  bool may_lag_;
};

}  // namespace cudavision::background
