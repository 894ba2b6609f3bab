// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "kernels/label/count_line.h"

namespace cudavision {

inline std::optional<label::CountLine> parse_count_line(std::string_view text) {
  constexpr double furthest = 1e9;
  const std::vector<double> numbers = parse_numbers(text, 4);
  check_coordinates(numbers, furthest);
  const label::CountLine line{{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
  if (line.from == line.to) {
    throw Error(Error::Kind::settings, "its two ends are the same point");
  }
  return line;
}

}  // namespace cudavision
