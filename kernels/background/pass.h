// SPDX-License-Identifier: LGPL-2.1-or-later
// How the model lies in memory, and what each back end provides.
#pragma once

#include "kernels/background/mixture.h"
#include "kernels/core/executor.h"
#include "kernels/core/mask_writer.h"

namespace cudavision::background {

inline constexpr int floats_per_pixel = 3 * max_components;

/// Rows of the model are padded to a multiple of this many pixels.
inline constexpr int row_alignment = 32;

/// Brings stored intensities to the model's, which run from 0 to 255.
struct IntensityScale {
  unsigned max_value = 0;
  /// Set if black and white are not where they were when the model began.
  bool changes_range = false;
  float zero = 0;  ///< The stored intensity that is 0 in the model.
  float step = 1;  ///< Stored levels to one of the model's.

  [[nodiscard]] CUDAVISION_HOST_DEVICE float apply(unsigned intensity) const {
    if (changes_range) {
      return (static_cast<float>(intensity) - zero) / step;
    }
    return max_value == 255 ? static_cast<float>(intensity)
                            : static_cast<float>(intensity * 255) / static_cast<float>(max_value);
  }
};

/// One frame's update of the model.
struct Pass {
  /// For each row of the picture, a row of each number of each component. Most pixels use one or
  /// two components, and the rest are never touched.
  float* components = nullptr;
  std::uint8_t* counts = nullptr;
  int pitch = 0;
  IntensityScale scale;
  bool is_first = false;
  Learning learning;

  /// Component `index`'s weight. Its mean and its variance follow, each a pitch later.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float* numbers(int x, int y, int index) const {
    return components + (std::ptrdiff_t{y} * max_components + index) * 3 * pitch + x;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* count(int x, int y) const {
    return counts + std::ptrdiff_t{y} * pitch + x;
  }

  /// Learns a pixel's intensity, and returns whether it is foreground.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool update(Mixture& mixture, unsigned intensity) const {
    const float value = scale.apply(intensity);
    return !mixture.learn(value, learning) && !is_first;
  }
};

void run(const Cpu& cpu, const Pass& pass, const MaskWriter& mask);

#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, const Pass& pass, const MaskWriter& mask);
#endif

}  // namespace cudavision::background
