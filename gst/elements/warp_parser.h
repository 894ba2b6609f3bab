// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "gst/properties/lists.h"
#include "kernels/warp/layout.h"

namespace cudavision {

/// With commas, semicolons or line breaks between them, as between rows or corners.
inline std::vector<double> parse_sequence(std::string_view text, std::size_t fewest,
                                          std::size_t most) {
  std::string flat = separate_lines(trimmed(text, ",;"), ',');
  std::ranges::replace(flat, ';', ',');
  const std::size_t count = std::ranges::count(flat, ',') + 1;
  return parse_numbers(flat, std::clamp(count, fewest, most));
}

inline constexpr double furthest_warp_coordinate = 1e6;

inline std::optional<warp::Camera> parse_camera(std::string_view text) {
  const std::vector<double> numbers = parse_sequence(text, 4, 4);
  check_coordinates(numbers, furthest_warp_coordinate);
  if (numbers[0] < 1 || numbers[1] < 1) {
    throw Error(Error::Kind::settings, "a focal length is below 1. Give them in pixels");
  }
  return warp::Camera{numbers[0], numbers[1], numbers[2], numbers[3]};
}

inline warp::Distortion<double> parse_distortion(std::string_view text) {
  std::vector<double> numbers = parse_sequence(text, 4, 5);
  numbers.resize(5);
  if (std::ranges::any_of(numbers, [](double number) { return std::abs(number) > 1e6; })) {
    throw Error(Error::Kind::settings, "a coefficient is beyond 1000000");
  }
  return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

inline std::optional<warp::Quad> parse_quad(std::string_view text) {
  const std::vector<double> n = parse_sequence(text, 8, 8);
  check_coordinates(n, furthest_warp_coordinate);
  const warp::Quad quad{{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}};
  warp::check_quad(quad);
  return quad;
}

inline std::optional<Transform2d> parse_matrix(std::string_view text) {
  Transform2d transform;
  std::ranges::copy(parse_sequence(text, 9, 9), transform.matrix.begin());
  warp::check_matrix(transform);
  return transform;
}

}  // namespace cudavision
