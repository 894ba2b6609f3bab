// SPDX-License-Identifier: LGPL-2.1-or-later
// How much of its range a picture uses.
#pragma once

#include <vector>

#include "kernels/histogram/histogrammer.h"

namespace cudavision::background {

class SpanMeter {
 public:
  /// The stored values from the darkest to the brightest pixel of `roi`, which is not empty. A few
  /// at either end are left out, since a sensor has dead and hot ones. Waits for a GPU.
  int measure(const Executor& executor, const Image& image, const Rect& roi);

 private:
  histogram::Histogrammer histogrammer_;
  std::vector<double> counts_;
};

}  // namespace cudavision::background
