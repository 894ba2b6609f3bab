// SPDX-License-Identifier: LGPL-2.1-or-later
// Counts the crossings of a line segment, with hysteresis.
#pragma once

#include "kernels/count/boxes.h"

namespace cudavision::count {

/// A segment with two different ends.
struct Line {
  Point from;
  Point to;

  bool operator==(const Line&) const = default;

  [[nodiscard]] double length() const { return distance(from, to); }

  /// The signed distance from the endless line, times the segment's length.
  [[nodiscard]] double offset(const Point& point) const {
    return (to.y - from.y) * (point.x - from.x) - (to.x - from.x) * (point.y - from.y);
  }
};

/// How far past a line a thing must be, in pixels.
struct Clearance {
  double onward;
  double back;  ///< To undo its last crossing.
};

/// One thing's dealings with one line.
class LineCrossing {
 public:
  /// Whether follow() would change nothing, as for most steps.
  [[nodiscard]] bool stays_clear(const Line& line, const Point& now) const {
    return balance_ == 0 && line.offset(now) * side_ > 0;
  }

  /// Follows a step. Returns the direction of the crossing that it completes, or 0.
  int follow(const Line& line, const Point& before, const Point& now, const Clearance& clearance) {
    const double offset = line.offset(now);
    const int side = sign(offset);
    // A point exactly on the line is still on the side that it came from.
    if (side_ == 0) {
      side_ = sign(line.offset(before));
    }
    if (side == -side_) {
      const Line step{before, now};
      const bool between_the_ends = sign(step.offset(line.from)) * sign(step.offset(line.to)) <= 0;
      balance_ += between_the_ends ? side : 0;
      side_ = side;
    }
    if (balance_ == 0 ||
        std::abs(offset) < (side == -last_ ? clearance.back : clearance.onward) * line.length()) {
      return 0;
    }
    const int crossed = sign(balance_) == side && !is_prepaid(side) ? side : 0;
    last_ = crossed != 0 ? crossed : last_;
    balance_ = 0;
    lags_ = false;
    return crossed;
  }

  /// For a piece that goes on alone from `place`. If it lags behind the whole, which has been
  /// counted, it has not gone back, and will not be counted again.
  void detach(const Line& line, const Point& place) {
    if (last_ != 0 && side_ == last_ && sign(line.offset(place)) == -last_) {
      side_ = -last_;
      balance_ = 0;
      lags_ = true;
    }
  }

 private:
  static int sign(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

  [[nodiscard]] bool is_prepaid(int side) const { return lags_ && side == last_; }

  int side_ = 0;
  int balance_ = 0;  ///< Of the passes through the segment since it was last clear of it.
  int last_ = 0;     ///< The direction of its last crossing.
  bool lags_ = false;
};

}  // namespace cudavision::count
