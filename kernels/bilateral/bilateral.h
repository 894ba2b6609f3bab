// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::bilateral {

inline constexpr int max_radius = 32;

/// Range sigmas are in stored values. A sigma of 0 leaves its channels unchanged.
struct Parameters {
  double sigma_space = 0;
  double sigma_color = 0;
  double sigma_chroma = 0;
  int radius = 0;  ///< 0 derives it from sigma_space.
};

/// The exact bilateral filter of each channel but alpha, over a square window with replicated
/// borders. `input` and `output` have one format and size, and do not overlap.
void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters);

}  // namespace cudavision::bilateral
