// SPDX-License-Identifier: LGPL-2.1-or-later
// Background subtraction by an adaptive mixture of Gaussians (MOG2), after Zivkovic and van der
// Heijden, "Efficient adaptive density estimation per image pixel for the task of background
// subtraction", 2006.
//
// Each pixel has up to five Gaussians over its intensity, heaviest first. It is background if it
// lies near one of those that make up the first 90% of the weight. The first Gaussian that matches
// then moves towards it; if none does, a new one takes the place of the lightest.
//
//   update_quads  a thread for four pixels: frame and model -> model and mask
//
// The model stays in the processor's memory: a count for each pixel, and a row of floats for each
// weight, mean and variance (pass.h). Only the Gaussians in use are read and written.
//
// Both back ends run mixture.h. Intensities of any depth are scaled to 0..255 first, and no product
// is fused with an addition, so they round alike, and their models do not drift apart.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"

namespace cudavision::background {

struct Parameters {
  int history = 1;  ///< At least 1.
  double variance_threshold = 0;
};

/// What a fixed camera usually sees: Zivkovic's adaptive mixture of Gaussians for each pixel.
class Model {
 public:
  /// Writes the mask of the pixels that the model does not explain, and learns from `input`. The
  /// pictures have one format and size, and do not overlap. A new size starts afresh; a new depth
  /// or range does not.
  void subtract(const Executor& executor, const Image& input, const Image& output,
                const Parameters& parameters);

  /// The next frame is the first, whose mask is empty.
  void reset() { frames_ = 0; }

 private:
  Scratch components_;
  Scratch counts_;
  std::int64_t frames_ = 0;
  int width_ = 0;
  int height_ = 0;
  // Of the first frame, on a scale of 0 to 255.
  double black_ = 0;
  double white_ = 0;
};

}  // namespace cudavision::background
