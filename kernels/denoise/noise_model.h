// SPDX-License-Identifier: LGPL-2.1-or-later
// What the filters know of the noise: its variance by brightness, and its spectrum.
#pragma once

#include "kernels/denoise/comparison.h"
#include "kernels/denoise/dct.h"

namespace cudavision::denoise {

/// They are even in the square root of brightness, so that a dark picture has several.
inline constexpr int brightness_bins = 32;

/// Lies in the processor's memory.
struct alignas(16) NoiseModel {
  /// What takes a squared coefficient of transform_patch() to units of the noise's variance, for
  /// the merge and for the spatial filter's two passes.
  float merge_weights[max_planes][patch_area];
  float shrink_weights[max_planes][patch_area];
  float coarse_weights[max_planes][patch_area];
  float variances[max_planes][brightness_bins];
  float typical;   ///< The standard deviation in the first plane.
  float measured;  ///< The variance there, whatever the settings are.
};

/// The brightness round a patch of any plane, on the scale of the bins.
struct Brightness {
  FloatPlane cell_means;
  Subsampling subsampling[max_planes];
  float per_sum = 0;  ///< Takes the sum of four white cells to the square of the number of bins.

  [[nodiscard]] CUDAVISION_HOST_DEVICE float bin_at(int plane, int x, int y) const {
    const float* const upper =
        cell_means.at(x * subsampling[plane].x - 1, y * subsampling[plane].y - 1);
    const float* const lower = upper + cell_means.stride;
    const float sum = (upper[0] + upper[1]) + (lower[0] + lower[1]);
    return sqrtf(max_of(sum, 0.0F) * per_sum);
  }
};

/// `bin` is from Brightness.
CUDAVISION_HOST_DEVICE inline float interpolate(const float (&bins)[brightness_bins], float bin) {
  const float place = clamp_to(bin - 0.5F, 0.0F, brightness_bins - 1.0F);
  const int below = min_of(static_cast<int>(place), brightness_bins - 2);
  return bins[below] + (place - static_cast<float>(below)) * (bins[below + 1] - bins[below]);
}

}  // namespace cudavision::denoise
