// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/threshold/threshold.h"

namespace cudavision {

inline std::optional<threshold::Interval> parse_hue(std::string_view text) {
  const std::vector<double> ends = parse_numbers(text, 2);
  for (const double end : ends) {
    if (end < 0 || end > threshold::full_turn) {
      throw Error(Error::Kind::settings,
                  "an end is not from 0 to 360 degrees. A range through red wraps, as 340,12");
    }
  }
  return threshold::Interval{ends[0], ends[1]};
}

/// For saturation and value.
inline std::optional<threshold::Interval> parse_shares(std::string_view text) {
  const std::vector<double> ends = parse_numbers(text, 2);
  if (ends[1] < ends[0]) {
    throw Error(Error::Kind::settings, "max is below min");
  }
  if (ends[0] < 0 || ends[1] > 1) {
    throw Error(Error::Kind::settings,
                "an end is not from 0 to 1. Divide a percentage by 100, and a level by 255");
  }
  return threshold::Interval{ends[0], ends[1]};
}

}  // namespace cudavision
