// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::pad {

inline constexpr int max_offset = 1 << 20;
inline constexpr double max_factor = 65535;

/// Within those limits, and the factor is not negative.
struct Parameters {
  int x = 0;  ///< Of the input's top left pixel in the output.
  int y = 0;
  double fill = 0;  ///< A stored value of the output.
  double factor = 1;
};

/// Writes `input` times the factor into `output`, and the fill around it. They do not overlap, and
/// have one format unless both are grey.
void place(const Executor& executor, const Image& input, const Image& output,
           const Parameters& parameters);

}  // namespace cudavision::pad
