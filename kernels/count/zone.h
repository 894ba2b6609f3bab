// SPDX-License-Identifier: LGPL-2.1-or-later
// A polygon in which things are counted.
#pragma once

#include <vector>

#include "kernels/count/boxes.h"

namespace cudavision::count {

class Zone {
 public:
  /// There are three or more.
  explicit Zone(std::vector<Point> corners);

  bool operator==(const Zone&) const = default;

  [[nodiscard]] const std::vector<Point>& corners() const { return corners_; }

  /// By the even-odd rule. A left or top edge is inside, and a right or bottom one is not, so zones
  /// that touch share no point.
  [[nodiscard]] bool contains(const Point& point) const {
    return point.x >= least_.x && point.x < most_.x && point.y >= least_.y && point.y < most_.y &&
           encloses(point);
  }

  [[nodiscard]] double distance_to_outline(const Point& point) const;

  /// Whether all corners lie on one line.
  [[nodiscard]] bool is_flat() const;

 private:
  [[nodiscard]] bool encloses(const Point& point) const;

  std::vector<Point> corners_;
  Point least_;
  Point most_;
};

}  // namespace cudavision::count
