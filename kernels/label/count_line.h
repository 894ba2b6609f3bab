// SPDX-License-Identifier: LGPL-2.1-or-later
// Counts the tracks that cross a line segment, with hysteresis.
#pragma once

#include <cmath>

#include "kernels/label/label.h"

namespace cudavision::label {

/// A segment with two different ends.
struct CountLine {
  Point from;
  Point to;

  bool operator==(const CountLine&) const = default;

  [[nodiscard]] double length() const { return std::hypot(to.x - from.x, to.y - from.y); }

  /// The signed distance from the endless line, times the segment's length.
  [[nodiscard]] double offset(const Point& point) const {
    return (to.y - from.y) * (point.x - from.x) - (to.x - from.x) * (point.y - from.y);
  }
};

/// One track's dealings with the counting line.
class LineCrossing {
 public:
  /// Follows a step. Returns the direction of the crossing that it completes, or 0.
  int follow(const CountLine& line, const Point& before, const Point& now) {
    constexpr double clearance = 2;
    const double offset = line.offset(now);
    const int side = sign(offset);
    // A point exactly on the line is still on the side that it came from.
    if (side_ == 0) {
      side_ = sign(line.offset(before));
    }
    if (side == -side_) {
      const CountLine step{before, now};
      const bool between_the_ends = sign(step.offset(line.from)) * sign(step.offset(line.to)) <= 0;
      balance_ += between_the_ends ? side : 0;
      side_ = side;
    }
    if (balance_ == 0 || std::abs(offset) < clearance * line.length()) {
      return 0;
    }
    const int crossed = sign(balance_) == side ? side : 0;
    balance_ = 0;
    return crossed;
  }

 private:
  static int sign(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

  int side_ = 0;
  int balance_ = 0;  ///< Of the passes through the segment since the track was last clear of it.
};

}  // namespace cudavision::label
