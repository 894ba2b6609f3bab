// SPDX-License-Identifier: LGPL-2.1-or-later
// From stored intensities to the levels that the model is kept in.
#pragma once

#include "kernels/core/host_device.h"

namespace cudavision::background {

struct IntensityScale {
  unsigned max_value = 0;
  unsigned max_level = 0;
  /// Set if black and white are not where they were when the model began.
  bool changes_range = false;
  float zero = 0;  ///< The stored intensity that is level 0.
  float step = 1;  ///< Stored values to a level.

  [[nodiscard]] CUDAVISION_HOST_DEVICE float apply(unsigned intensity) const {
    if (changes_range) {
      return (static_cast<float>(intensity) - zero) / step;
    }
    return max_value == max_level
               ? static_cast<float>(intensity)
               : static_cast<float>(intensity * max_level) / static_cast<float>(max_value);
  }
};

}  // namespace cudavision::background
