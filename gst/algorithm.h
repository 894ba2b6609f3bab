// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "gst/properties.h"
#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision {

/// One frame's work, with both pictures in the memory that `executor` works on.
struct Frame {
  Executor executor;
  Image input;
  Image output;
  int level_bits = 0;

  /// The stored value that a level property means in this frame's format.
  [[nodiscard]] double stored(double level) const {
    return level * input.channels[0].sample.max_value() / ((1 << level_bits) - 1);
  }
};

/// What an element adds to the base class.
class Algorithm {
 public:
  virtual ~Algorithm() = default;
  virtual PropertyStore& properties() = 0;
  /// Writes every sample of the output, or throws Error.
  virtual void process(const Frame& frame) = 0;
};

}  // namespace cudavision
