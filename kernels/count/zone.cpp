// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/count/zone.h"

#include <utility>

#include "kernels/count/line.h"

namespace cudavision::count {

Zone::Zone(std::vector<Point> corners)
    : corners_(std::move(corners)), least_(corners_.front()), most_(least_) {
  for (const Point& corner : corners_) {
    least_ = {std::min(least_.x, corner.x), std::min(least_.y, corner.y)};
    most_ = {std::max(most_.x, corner.x), std::max(most_.y, corner.y)};
  }
}

bool Zone::encloses(const Point& point) const {
  bool inside = false;
  for (Point from = corners_.back(); const Point& to : corners_) {
    if ((from.y > point.y) != (to.y > point.y)) {
      inside ^= (from.y < to.y ? Line{from, to} : Line{to, from}).offset(point) >= 0;
    }
    from = to;
  }
  return inside;
}

double Zone::distance_to_outline(const Point& point) const {
  double least = HUGE_VAL;
  for (Point from = corners_.back(); const Point& to : corners_) {
    const Point edge{to.x - from.x, to.y - from.y};
    const double along = edge.x * (point.x - from.x) + edge.y * (point.y - from.y);
    const double share = along > 0 ? std::min(along / squared_distance(from, to), 1.0) : 0;
    least = std::min(least, distance(point, {from.x + share * edge.x, from.y + share * edge.y}));
    from = to;
  }
  return least;
}

bool Zone::is_flat() const {
  const Point& first = corners_.front();
  const Line longest{first, std::ranges::max(corners_, {}, [&](const Point& corner) {
                       return squared_distance(first, corner);
                     })};
  return std::ranges::all_of(corners_,
                             [&](const Point& corner) { return longest.offset(corner) == 0; });
}

}  // namespace cudavision::count
