// SPDX-License-Identifier: LGPL-2.1-or-later
// Bar charts of histograms.
#pragma once

#include "kernels/draw/style.h"

namespace cudavision::draw {

/// A number that is not known is NaN.
struct Histogram {
  std::vector<double> counts;  ///< Not empty.
  std::string_view channel;
  double low;  ///< Where the first bin starts.
  double high;
  double mean;
};

/// Plots each on a plate, from the bottom left corner upwards, as long as they fit. Returns the
/// plates.
std::vector<Area> plot_histograms(Canvas& canvas, const Style& style,
                                  std::span<const Histogram> histograms);

}  // namespace cudavision::draw
