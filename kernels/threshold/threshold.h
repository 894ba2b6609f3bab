// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"
#include "kernels/histogram/histogram.h"

namespace cudavision::threshold {

/// The largest window whose sum of 16-bit values fits 32 bits.
inline constexpr int max_window = 255;

enum class Method { fixed, otsu, adaptive };

/// `threshold`, which is not negative, and `offset` are in stored values.
struct Parameters {
  Method method = Method::fixed;
  double threshold = 0;
  int window = 1;  ///< From 1 to max_window.
  double offset = 0;
  bool invert = false;
};

/// What is kept between frames to spare allocations.
struct Workspace {
  histogram::Counter counter;
  Scratch scratch;
};

/// Writes the mask of intensity > threshold. `input` and `output` have one format and size, and do
/// not overlap.
void binarize(const Executor& executor, const Image& input, const Image& output,
              const Parameters& parameters, Workspace& workspace);

}  // namespace cudavision::threshold
