// SPDX-License-Identifier: LGPL-2.1-or-later
// The lines and zones of cudacount, and the line of cudalabel.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/region.h"
#include "kernels/count/line.h"
#include "kernels/count/zone.h"

namespace cudavision {

/// Of lines, and of zones.
inline constexpr std::size_t most_places = 256;

inline void check_place_count(std::size_t count, const char* places) {
  if (count > most_places) {
    throw Error(Error::Kind::settings,
                "it has more than " + std::to_string(most_places) + " " + places);
  }
}

/// `ends` is what a message calls them.
inline count::Line line_between(const std::vector<double>& numbers, const std::string& ends) {
  constexpr double furthest = 1e9;
  check_coordinates(numbers, furthest);
  const count::Line line{{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
  if (line.length() == 0) {
    throw Error(Error::Kind::settings, ends + " are the same point");
  }
  return line;
}

inline std::optional<count::Line> parse_count_line(std::string_view text) {
  return line_between(parse_numbers(text, 4), "its two ends");
}

inline std::vector<count::Line> parse_lines(std::string_view text) {
  std::vector<count::Line> lines;
  for (const std::vector<double>& numbers : parse_items(text, 4)) {
    lines.push_back(line_between(numbers, "the ends of line " + std::to_string(lines.size() + 1)));
  }
  check_place_count(lines.size(), "lines");
  return lines;
}

inline std::vector<count::Zone> parse_zones(std::string_view text) {
  std::vector<count::Zone> zones;
  for (imgproc::Polygon& corners : parse_polygons(text)) {
    if (zones.emplace_back(std::move(corners)).is_flat()) {
      throw Error(Error::Kind::settings,
                  "the corners of zone " + std::to_string(zones.size()) + " lie on one line");
    }
  }
  check_place_count(zones.size(), "zones");
  return zones;
}

}  // namespace cudavision
