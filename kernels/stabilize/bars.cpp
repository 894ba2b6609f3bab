// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/stabilize/bars.h"

namespace cudavision::stabilize {
namespace {

/// `is_dark(line, n)` tells of a sample in one of `lines`, which run along the bars.
int bar_width(int lines, int length, const auto& is_dark) {
  const auto dark_share = [&](int line) {
    int dark = 0;
    for (int n = 0; n < length; ++n) {
      dark += is_dark(line, n) ? 1 : 0;
    }
    return 1.0 * dark / length;
  };
  const auto is_bar = [&](int line) { return dark_share(line) > 0.75; };
  const int widest = lines * 2 / 5;
  int width = 0;
  while (width < widest && is_bar(width) && is_bar(lines - 1 - width)) {
    ++width;
  }
  if (width == 0 || width == widest) {
    return 0;
  }
  // The first line after the bar is partly the bar's.
  ++width;
  return std::min(dark_share(width), dark_share(lines - 1 - width)) < 0.5 ? width : 0;
}

}  // namespace

Bars find_bars(const imgproc::Samples& plane) {
  constexpr int spacing = 4;
  unsigned darkest = plane.at(0, 0);
  unsigned brightest = darkest;
  for (int y = 0; y < plane.height; y += spacing) {
    for (int x = 0; x < plane.width; x += spacing) {
      darkest = std::min(darkest, plane.at(x, y));
      brightest = std::max(brightest, plane.at(x, y));
    }
  }
  const unsigned range = brightest - darkest;
  // One corner may hold a logo. Bars at the black of video may lie above the picture's darkest.
  const unsigned level = std::min(plane.at(0, 0), plane.at(plane.width - 1, plane.height - 1));
  if (level > darkest + range / 6) {
    return {};
  }
  const unsigned tolerance = range / 64;
  const auto is_dark = [&](int x, int y) {
    return plane.at(x, y) + tolerance >= level && plane.at(x, y) <= level + tolerance;
  };
  return {bar_width(plane.width, plane.height, is_dark),
          bar_width(plane.height, plane.width, [&](int y, int x) { return is_dark(x, y); })};
}

}  // namespace cudavision::stabilize
