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

std::string_view trimmed(std::string_view text, std::string_view also_at_end = {});

/// The pieces between separators, trimmed.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Nothing unless the whole text is a number, which may be infinite or NaN.
std::optional<double> number_in(std::string_view text);

/// A finite one. Throws Error.
double parse_number(std::string_view text);

/// Puts `separator` at each line break that has none of `,;/` before or after it.
std::string separate_lines(std::string_view text, char separator);

/// One item of `count` finite numbers with commas between them, in any locale. Throws Error.
std::vector<double> parse_numbers(std::string_view text, std::size_t count);

/// Such items, with semicolons or line breaks between them. Throws Error.
std::vector<std::vector<double>> parse_items(std::string_view text, std::size_t count);

/// Throws Error if a number is further than `furthest` from 0.
void check_coordinates(const std::vector<double>& numbers, double furthest);

/// The text without the spaces round it.
std::string parse_name(std::string_view text);

/// Nothing stands for the whole frame.
using Roi = Parsed<std::optional<Rect>>;

std::optional<Rect> parse_roi(std::string_view text);

template <class Settings>
Property roi_property(Roi Settings::* member) {
  return list(member, parse_roi, "\"x,y,w,h\"",
              {"roi", "Region of interest",
               "The part of the frame to analyse, as \"x,y,w,h\" (empty = all of it)"});
}

/// For an element that reads the results of others: see Frame::upstream().
using Source = Parsed<std::string>;

template <class Settings>
Property source_property(Source Settings::* member) {
  return list(member, parse_name, nullptr,
              {"source", "Source",
               "The element, factory or type of region whose results are used (empty = any)"});
}

}  // namespace cudavision
