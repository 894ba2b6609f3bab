// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::meanshift {

inline constexpr int max_radius = 32;
inline constexpr int max_iterations = 100;
/// Of pixels x window area x iterations, so that no frame holds the GPU for long.
inline constexpr std::int64_t max_comparisons = 6'000'000'000'000;

/// A 0 in any of them leaves the picture unchanged.
struct Parameters {
  int radius = 0;
  double sigma_color = 0;  ///< In stored values.
  int iterations = 0;
};

/// Mean shift smoothing of all channels but alpha, jointly. `input` and `output` have one format
/// and size, and do not overlap. Throws Error::Kind::settings beyond `max_comparisons`.
void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters, Scratch& scratch);

}  // namespace cudavision::meanshift
