// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/dic/dic.h"

namespace cudavision {

inline std::vector<Point> parse_points(std::string_view text) {
  std::vector<Point> points;
  for (const std::vector<double>& numbers : parse_items(text, 2)) {
    check_coordinates(numbers, dic::furthest_point);
    points.push_back({numbers[0], numbers[1]});
  }
  return points;
}

}  // namespace cudavision
