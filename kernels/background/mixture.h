// SPDX-License-Identifier: LGPL-2.1-or-later
// One pixel's mixture, after Zivkovic and van der Heijden, "Efficient adaptive density estimation
// per image pixel for the task of background subtraction" (2006), with the choices of OpenCV's
// MOG2.
#pragma once

#include "kernels/core/image.h"

namespace cudavision::background {

inline constexpr int max_components = 5;
// Variances are in squared levels.
inline constexpr float first_variance = 15;
inline constexpr float min_variance = 4;
inline constexpr float max_variance = 75;
inline constexpr float match_variances = 9;
inline constexpr float background_ratio = 0.9F;
inline constexpr float pruning = 0.05F;

/// What is the same for every pixel of a frame.
struct Learning {
  float rate = 0;
  float min_weight = 0;  ///< Also what every weight loses.
  float variance_threshold = 0;

  static Learning at(double rate, float variance_threshold) {
    return {static_cast<float>(rate), static_cast<float>(rate * pruning), variance_threshold};
  }
};

/// A product that is never fused with an addition, so that every processor rounds alike.
CUDAVISION_HOST_DEVICE inline float times(float one, float other) {
#if defined(__CUDA_ARCH__)
  return __fmul_rn(one, other);
#elif defined(__FP_FAST_FMAF)
  const volatile float product = one * other;
  return product;
#else
  return one * other;
#endif
}

CUDAVISION_HOST_DEVICE inline double times(double one, double other) {
#if defined(__CUDA_ARCH__)
  return __dmul_rn(one, other);
#elif defined(__FP_FAST_FMA)
  const volatile double product = one * other;
  return product;
#else
  return one * other;
#endif
}

CUDAVISION_HOST_DEVICE inline float squared(float number) { return times(number, number); }

struct Component {
  float weight;
  float mean;
  float variance;
};

/// Loops have constant bounds, so that unrolling keeps the components in registers.
struct Mixture {
  Component components[max_components];  ///< Heaviest first.
  int count;

  /// Returns whether `value` was background before it was learnt.
  CUDAVISION_HOST_DEVICE bool learn(float value, const Learning& learning) {
    const float retained = 1 - learning.rate;
    bool is_background = false;
    bool matched = false;
    float total = 0;
    for (int i = 0; i < max_components && i < count; ++i) {
      Component& component = components[i];
      float weight = times(retained, component.weight) - learning.min_weight;
      bool matches = false;
      if (!matched) {
        const float error = component.mean - value;
        const float square = times(error, error);
        is_background |=
            total < background_ratio && square < learning.variance_threshold * component.variance;
        matched = matches = square < match_variances * component.variance;
        if (matches) {
          weight += learning.rate;
          const float step = learning.rate / weight;
          const float variance = component.variance + times(step, square - component.variance);
          component.mean -= times(step, error);
          component.variance = variance < min_variance   ? min_variance
                               : variance > max_variance ? max_variance
                                                         : variance;
        }
      }
      if (weight < learning.min_weight) {
        weight = 0;
        --count;
      }
      component.weight = weight;
      total += weight;
      if (matches) {
        promote(i);
      }
    }

    const float scale = total > 0 ? 1 / total : 0;
    for (int i = 0; i < max_components && i < count; ++i) {
      components[i].weight = times(components[i].weight, scale);
    }
    if (!matched) {
      add(value, learning.rate);
    }
    return is_background;
  }

  /// The heaviest component of the background that is within `variances` of `value`. Its weight is
  /// 0 if there is none.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Component background_near(float value,
                                                                 float variances) const {
    Component found{};
    float total = 0;
    for (int i = 0; i < max_components; ++i) {
      if (i < count && found.weight == 0 && total < background_ratio) {
        if (squared(components[i].mean - value) < variances * components[i].variance) {
          found = components[i];
        }
        total += components[i].weight;
      }
    }
    return found;
  }

  /// Makes `value` background at once, as a new component of that weight.
  CUDAVISION_HOST_DEVICE void absorb(float value, float weight) { add(value, weight); }

 private:
  /// When the mixture is full, the lightest component gives way.
  CUDAVISION_HOST_DEVICE void add(float value, float rate) {
    count += count < max_components ? 1 : 0;
    for (int i = 0; i < max_components; ++i) {
      if (i < count - 1) {
        components[i].weight = times(components[i].weight, 1 - rate);
      } else if (i < count) {
        components[i] = {i == 0 ? 1 : rate, value, first_variance};
        promote(i);
      }
    }
  }

  CUDAVISION_HOST_DEVICE void promote(int index) {
    bool rising = true;
    for (int i = max_components - 1; i > 0; --i) {
      if (i <= index) {
        rising = rising && components[i].weight >= components[i - 1].weight;
        if (rising) {
          const Component lighter = components[i - 1];
          components[i - 1] = components[i];
          components[i] = lighter;
        }
      }
    }
  }
};

}  // namespace cudavision::background
