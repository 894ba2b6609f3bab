// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/extensometer/extensometer.h"

namespace cudavision {

inline std::vector<extensometer::Gauge> parse_gauges(std::string_view text) {
  std::vector<extensometer::Gauge> gauges;
  for (const std::vector<double>& numbers : parse_items(text, 4)) {
    check_coordinates(numbers, dic::furthest_point);
    gauges.push_back({{numbers[0], numbers[1]}, {numbers[2], numbers[3]}});
    if (gauges.back().length() < 1) {
      throw Error(Error::Kind::settings,
                  "gauge " + std::to_string(gauges.size()) + " is shorter than a pixel");
    }
    if (gauges.size() > extensometer::max_gauges) {
      throw Error(Error::Kind::settings,
                  "there are more than " + std::to_string(extensometer::max_gauges) + " gauges");
    }
  }
  return gauges;
}

}  // namespace cudavision
