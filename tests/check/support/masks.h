// SPDX-License-Identifier: LGPL-2.1-or-later
// What the tests of elements that make masks share.
#pragma once

#include <algorithm>

#include "tests/check/support/samples.h"

namespace cudavision::test {

inline int intensity_at(const Samples& samples, int x, int y) {
  const auto value = [&](int c) { return samples.components[c].at(x, y); };
  return GST_VIDEO_INFO_IS_RGB(&samples.info)
             ? (299 * value(0) + 587 * value(1) + 114 * value(2) + 500) / 1000
             : value(0);
}

/// The picture that shows `is_on(x, y)` in the format of `input`, with its alpha.
inline Samples mask_like(const Samples& input, const auto& is_on) {
  const int level = (input.max_value() + 1) / 256;
  const bool limited = input.info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  const int black = limited ? 16 * level : 0;
  const int white = limited ? 235 * level : input.max_value();
  Samples mask = input;
  for (int y = 0; y < input.info.height; ++y) {
    for (int x = 0; x < input.info.width; ++x) {
      mask.components[0].at(x, y) = is_on(x, y) ? white : black;
    }
  }
  for (const int c : {1, 2}) {
    if (GST_VIDEO_INFO_IS_RGB(&input.info)) {
      mask.components[c] = mask.components[0];
    } else if (GST_VIDEO_INFO_IS_YUV(&input.info)) {
      std::ranges::fill(mask.components[c].values, 128 * level);
    }
  }
  return mask;
}

}  // namespace cudavision::test
