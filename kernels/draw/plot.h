// SPDX-License-Identifier: LGPL-2.1-or-later
// Bar charts of histograms, and the curves of gauges.
#pragma once

#include <functional>

#include "kernels/draw/gauges.h"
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

/// Puts each plot on a plate, from the bottom left corner upwards, as long as they fit.
class Plots {
 public:
  Plots(Canvas& canvas, const Style& style) : canvas_(canvas), style_(style) {}

  void draw(const Histogram& histogram);
  /// All in one plot.
  void draw(const GaugeCurves& history, const std::function<Ink(std::int64_t id)>& ink_of);

  [[nodiscard]] std::span<const Area> plates() const { return plates_; }

 private:
  /// The texts at the corners of a plot.
  struct Captions {
    std::string_view top_left;
    std::string_view top_right;
    std::string_view bottom_left;
    std::string_view bottom_right;
  };

  /// Gives the area to plot in, if there is room.
  std::optional<Area> add_plate(const Captions& captions);

  Canvas& canvas_;
  const Style& style_;
  std::vector<Area> plates_;
};

}  // namespace cudavision::draw
