// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "gst/properties/lists.h"
#include "kernels/warp/layout.h"

namespace cudavision {

/// At least `fewest` numbers, in any rows. They may be as NumPy prints them: in brackets, and with
/// only spaces between.
inline std::vector<double> parse_sequence(std::string_view text, std::size_t fewest) {
  std::string lines(text);
  std::ranges::replace_if(
      lines, [](char c) { return std::string_view("[]() \t").find(c) != std::string_view::npos; },
      '\n');
  std::string flat = separate_lines(trimmed(lines, ",;"), ';');
  const std::size_t rows = std::ranges::count(flat, ';') + 1;
  std::ranges::replace(flat, ';', ',');
  std::erase(flat, '\n');
  const std::size_t count = std::ranges::count(flat, ',') + 1;
  if (rows == fewest && count > rows) {
    throw Error(Error::Kind::settings, "write a decimal comma as a point");
  }
  return parse_numbers(flat, std::max(count, fewest));
}

inline std::vector<double> parse_exactly(std::string_view text, std::size_t count) {
  std::vector<double> numbers = parse_sequence(text, count);
  if (numbers.size() > count) {
    throw Error(Error::Kind::settings, "it has more than " + std::to_string(count) + " numbers");
  }
  return numbers;
}

inline constexpr double furthest_warp_coordinate = 1e6;

inline std::optional<warp::Camera> parse_camera(std::string_view text) {
  std::vector<double> numbers = parse_sequence(text, 4);
  if (const auto& m = numbers;
      m.size() == 9 && m == std::vector{m[0], 0.0, m[2], 0.0, m[4], m[5], 0.0, 0.0, 1.0}) {
    numbers = {m[0], m[4], m[2], m[5]};
  } else if (numbers.size() > 4) {
    throw Error(Error::Kind::settings, "it is neither 4 numbers nor a camera matrix without skew");
  }
  check_coordinates(numbers, furthest_warp_coordinate);
  if (numbers[0] < 1 || numbers[1] < 1) {
    throw Error(Error::Kind::settings, "a focal length is below 1. Give them in pixels");
  }
  return warp::Camera{numbers[0], numbers[1], numbers[2], numbers[3]};
}

inline warp::Distortion<double> parse_distortion(std::string_view text) {
  std::vector<double> numbers = parse_sequence(text, 4);
  while (numbers.size() > 5 && numbers.back() == 0) {
    numbers.pop_back();
  }
  if (numbers.size() > 5) {
    throw Error(Error::Kind::settings, "coefficients after k3 are not supported, and must be 0");
  }
  numbers.resize(5);
  if (std::ranges::any_of(numbers, [](double number) { return std::abs(number) > 1e6; })) {
    throw Error(Error::Kind::settings, "a coefficient is beyond 1000000");
  }
  return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

inline std::optional<warp::Quad> parse_quad(std::string_view text) {
  const std::vector<double> n = parse_exactly(text, 8);
  check_coordinates(n, furthest_warp_coordinate);
  const warp::Quad quad{{{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}}};
  warp::check_quad(quad);
  return quad;
}

inline std::optional<Transform2d> parse_matrix(std::string_view text) {
  Transform2d transform;
  std::ranges::copy(parse_exactly(text, 9), transform.matrix.begin());
  warp::check_matrix(transform);
  return transform;
}

}  // namespace cudavision
