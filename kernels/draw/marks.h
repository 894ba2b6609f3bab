// SPDX-License-Identifier: LGPL-2.1-or-later
// Corners and a field's points, one by one.
#pragma once

#include "kernels/draw/range.h"
#include "kernels/draw/style.h"

namespace cudavision::draw {

struct ArrowStyle {
  ArrowStyle(const Style& style, std::span<const Field> fields);

  void draw(Canvas& canvas, const Line& from_tail_to_tip) const;

  Pen pen;
  double head;
  /// The minimum distance between the arrows of a grid.
  double spacing;
  /// Of an arrow at the end of the range.
  double length;
};

/// Arrows, or else dots for the points that no map covers.
void mark_points(Canvas& canvas, const Style& style, std::span<const Field> fields,
                 Quantity quantity, const Range& range);

/// Small squares, or dots for very many. The first lie on top.
void mark_corners(Canvas& canvas, const Style& style, std::span<const Point> corners);

}  // namespace cudavision::draw
