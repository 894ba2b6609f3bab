// SPDX-License-Identifier: LGPL-2.1-or-later
// Arithmetic on points and boxes.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/core/geometry.h"

namespace cudavision::count {

inline double squared_distance(const Point& one, const Point& other) {
  return (one.x - other.x) * (one.x - other.x) + (one.y - other.y) * (one.y - other.y);
}

inline double distance(const Point& one, const Point& other) {
  return std::sqrt(squared_distance(one, other));
}

inline double area(const Box& box) { return box.width * box.height; }

/// The side of a square of the same area.
inline double size_of(const Box& box) { return std::sqrt(area(box)); }

inline Point centre_of(const Box& box) {
  return {box.x + (box.width - 1) / 2, box.y + (box.height - 1) / 2};
}

inline bool contains(const Box& box, const Point& point) {
  return point.x >= box.x && point.x <= box.x + box.width - 1 && point.y >= box.y &&
         point.y <= box.y + box.height - 1;
}

inline double common_area(const Box& one, const Box& other) {
  const double width =
      std::min(one.x + one.width, other.x + other.width) - std::max(one.x, other.x);
  const double height =
      std::min(one.y + one.height, other.y + other.height) - std::max(one.y, other.y);
  return std::max(width, 0.0) * std::max(height, 0.0);
}

/// Intersection over union. One of them must have an area.
inline double overlap(const Box& one, const Box& other) {
  const double common = common_area(one, other);
  return common / (area(one) + area(other) - common);
}

inline Box united(const Box& one, const Box& other) {
  const double x = std::min(one.x, other.x);
  const double y = std::min(one.y, other.y);
  return {x, y, std::max(one.x + one.width, other.x + other.width) - x,
          std::max(one.y + one.height, other.y + other.height) - y};
}

}  // namespace cudavision::count
