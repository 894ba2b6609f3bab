// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/tracker/tracker.h"

namespace cudavision {

inline std::vector<Box> parse_boxes(std::string_view text) {
  std::vector<Box> boxes;
  for (const std::vector<double>& numbers : parse_items(text, 4)) {
    boxes.push_back({numbers[0], numbers[1], numbers[2], numbers[3]});
  }
  tracker::check_boxes(boxes);
  return boxes;
}

}  // namespace cudavision
