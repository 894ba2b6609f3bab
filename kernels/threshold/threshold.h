// SPDX-License-Identifier: LGPL-2.1-or-later
// Binarises a picture at one or two fixed levels, at Otsu's level, against the mean of a window
// around each pixel, or by colour. Otsu's level is the one with the greatest variance between the
// two classes: Otsu, "A threshold selection method from gray-level histograms", IEEE Transactions
// on Systems, Man, and Cybernetics 9(1), 1979. Colours are those of the HSV hexcone.
//
//   fixed     compare             frame -> mask
//   color     compare             frame -> RGB -> mask
//   otsu      histogram::Counter  frame -> counts
//             score_levels        counts -> the best Split of each 1024 levels
//             move_best_to_front  those -> the best of all, if there are several
//             compare             frame, and the level in device memory -> mask
//   adaptive  sum_bands           frame -> column sums of bands of rows, for tall windows
//             compare_with_mean   frame and those sums -> sliding box sums -> mask
//
// The kernel that writes the mask also makes it black outside the region. The host waits for none
// of them. A class's count and sum are integers, and its score has a fixed order of roundings, as
// has the colour test. The adaptive test multiplies by the window's area instead of dividing, and
// 255 x 255 values of 16 bits fit 32. So both back ends give the same mask.
#pragma once

#include <optional>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"
#include "kernels/histogram/histogram.h"
#include "kernels/imgproc/staged_region.h"

namespace cudavision::threshold {

/// The largest window whose sum of 16-bit values fits 32 bits.
inline constexpr int max_window = 255;

enum class Method { fixed, otsu, adaptive, color };

inline constexpr double full_turn = 360;

/// With both ends.
struct Interval {
  double low = 0;
  double high = 1;
};

struct HsvRange {
  Interval hue = {0, full_turn};  ///< It wraps if `low` is above `high`.
  Interval saturation = {};
  Interval value = {};
};

/// The thresholds, which are not negative, and `offset` are in stored values.
struct Parameters {
  Method method = Method::fixed;
  double threshold = 0;
  int window = 1;  ///< From 1 to max_window.
  double offset = 0;
  bool invert = false;
  std::optional<double> threshold_max = {};
  HsvRange color = {};
  std::optional<imgproc::Region> region = {};  ///< If its roi has a width, it has a pixel.
};

/// What is kept between frames to spare allocations.
struct Workspace {
  histogram::Counter counter;
  Scratch scratch;
  imgproc::StagedRegion region;
};

/// Writes the mask of the pixels that pass the method's test. `input` and `output` have one format
/// and size, and do not overlap.
void binarize(const Executor& executor, const Image& input, const Image& output,
              const Parameters& parameters, Workspace& workspace);

}  // namespace cudavision::threshold
