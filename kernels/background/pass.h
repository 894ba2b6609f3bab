// SPDX-License-Identifier: LGPL-2.1-or-later
// How the model lies in memory, and what every frame's update needs.
#pragma once

#include "kernels/background/intensity_scale.h"
#include "kernels/background/mixture.h"

namespace cudavision::background {

inline constexpr int floats_per_pixel = 3 * max_components;

/// Rows of the model are padded to a multiple of this many pixels.
inline constexpr int row_alignment = 32;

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

  [[nodiscard]] CUDAVISION_HOST_DEVICE Component component(int x, int y, int index) const {
    const float* const from = numbers(x, y, index);
    return {from[0], from[pitch], from[2 * pitch]};
  }

  CUDAVISION_HOST_DEVICE void load(int x, int y, Mixture& mixture) const {
    mixture.count = is_first ? 0 : *count(x, y);
    for (int i = 0; i < max_components && i < mixture.count; ++i) {
      mixture.components[i] = component(x, y, i);
    }
  }
};

}  // namespace cudavision::background
