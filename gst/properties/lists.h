// SPDX-License-Identifier: LGPL-2.1-or-later
// The pieces of list properties. Spaces around a piece, and a separator at the end, are allowed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/properties.h"
#include "kernels/core/image.h"

namespace cudavision {

/// Puts `separator` at each line break that has none of `,;/` before or after it.
std::string separate_lines(std::string_view text, char separator);

/// One item of `count` finite numbers with commas between them, in any locale. Throws Error.
std::vector<double> parse_numbers(std::string_view text, std::size_t count);

/// Such items, with semicolons or line breaks between them. Throws Error.
std::vector<std::vector<double>> parse_items(std::string_view text, std::size_t count);

/// Throws Error if a number is further than `furthest` from 0.
void check_coordinates(const std::vector<double>& numbers, double furthest);

/// Nothing stands for the whole frame.
using Roi = Parsed<std::optional<Rect>>;

std::optional<Rect> parse_roi(std::string_view text);

template <class Settings>
Property roi_property(Roi Settings::* member) {
  return list(member, parse_roi, "\"x,y,w,h\"",
              {"roi", "Region of interest",
               "The part of the frame to analyse, as \"x,y,w,h\" (empty = all of it)"});
}

}  // namespace cudavision
