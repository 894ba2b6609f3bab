// SPDX-License-Identifier: LGPL-2.1-or-later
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
  /// pictures have one format and size, and do not overlap. A new size starts afresh.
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
};

}  // namespace cudavision::background
