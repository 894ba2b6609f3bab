// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/background/mixture.h"
#include "kernels/core/executor.h"
#include "kernels/core/mask.h"

namespace cudavision::background {

inline constexpr int floats_per_pixel = 3 * max_components;

/// One frame's update of the model.
struct Pass {
  /// For each row of the picture, a row of each number of each component. Most pixels use one or
  /// two components, and the rest are never touched.
  float* components = nullptr;
  std::uint8_t* counts = nullptr;
  int width = 0;
  unsigned max_value = 0;
  bool is_first = false;
  Learning learning;

  /// Learns the pixel's intensity, and returns whether it is foreground.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool update(int x, int y, unsigned intensity) const {
    float* const numbers = components + static_cast<std::size_t>(y) * floats_per_pixel * width + x;
    std::uint8_t& count = counts[y * width + x];
    Mixture mixture{};
    mixture.count = is_first ? 0 : count;
    for (int i = 0; i < max_components; ++i) {
      if (i < mixture.count) {
        const float* const from = numbers + 3 * i * width;
        mixture.components[i] = {from[0], from[width], from[2 * width]};
      }
    }
    const float value = max_value == 255
                            ? static_cast<float>(intensity)
                            : static_cast<float>(intensity * 255) / static_cast<float>(max_value);
    const bool is_background = mixture.learn(value, learning);
    for (int i = 0; i < max_components; ++i) {
      if (i < mixture.count) {
        float* const to = numbers + 3 * i * width;
        to[0] = mixture.components[i].weight;
        to[width] = mixture.components[i].mean;
        to[2 * width] = mixture.components[i].variance;
      }
    }
    count = static_cast<std::uint8_t>(mixture.count);
    return !is_background && !is_first;
  }
};

void run(const Cpu& cpu, const Pass& pass, const Mask& mask);

#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, const Pass& pass, const Mask& mask);
#endif

}  // namespace cudavision::background
