// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/parsers.h"

#include <algorithm>
#include <cmath>

#include "gst/properties/lists.h"

namespace cudavision {
namespace {

void check_coordinates(const std::vector<double>& numbers, double furthest) {
  if (std::ranges::any_of(numbers, [&](double number) { return std::abs(number) > furthest; })) {
    throw Error(Error::Kind::settings,
                "a coordinate is beyond " + std::to_string(std::llround(furthest)));
  }
}

}  // namespace

std::vector<dic::Position> parse_points(std::string_view text) {
  std::vector<dic::Position> points;
  for (const std::vector<double>& numbers : parse_items(text, 2)) {
    check_coordinates(numbers, dic::furthest_point);
    points.push_back({numbers[0], numbers[1]});
  }
  return points;
}

std::vector<tracker::Box> parse_boxes(std::string_view text) {
  std::vector<tracker::Box> boxes;
  for (const std::vector<double>& numbers : parse_items(text, 4)) {
    boxes.push_back({numbers[0], numbers[1], numbers[2], numbers[3]});
  }
  tracker::check_boxes(boxes);
  return boxes;
}

std::optional<label::CountLine> parse_count_line(std::string_view text) {
  constexpr double furthest = 1e9;
  const std::vector<double> numbers = parse_numbers(text, 4);
  check_coordinates(numbers, furthest);
  const label::CountLine line{{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
  if (line.from == line.to) {
    throw Error(Error::Kind::settings, "its two ends are the same point");
  }
  return line;
}

std::optional<draw::Range> parse_field_range(std::string_view text) {
  const std::vector<double> ends = parse_numbers(text, 2);
  const draw::Range range{ends[0], ends[1]};
  if (range.farthest() > draw::Range::largest) {
    throw Error(Error::Kind::settings, "an end is beyond 1e30");
  }
  if (range.span() < draw::Range::narrowest) {
    throw Error(Error::Kind::settings, "max is not above min");
  }
  return range;
}

morphology::StructuringElement parse_free_mask(std::string_view text) {
  // Where commas end the rows, a long one may run over several lines.
  const bool has_commas = text.find(',') != std::string_view::npos;
  return morphology::parse_mask(has_commas ? text : separate_lines(text, ','));
}

}  // namespace cudavision
