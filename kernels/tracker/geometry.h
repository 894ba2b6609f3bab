// SPDX-License-Identifier: LGPL-2.1-or-later
// Where boxes and their cells lie. Here pixel n spans n to n + 1.
#pragma once

#include "kernels/core/minmax.h"
#include "kernels/imgproc/samples.h"
#include "kernels/tracker/tracker.h"
#include "kernels/tracker/tuning.h"

namespace cudavision::tracker {

CUDAVISION_HOST_DEVICE constexpr Fixed magnitude(Fixed a) { return a < 0 ? -a : a; }
CUDAVISION_HOST_DEVICE constexpr Fixed times(Fixed a, Fixed share) { return a * share / unit; }

/// A frame.
struct View {
  imgproc::Samples samples;
  int depth = 8;
};

/// A box along one axis.
struct Span {
  Fixed centre = 0;
  Fixed size = 0;

  /// Of its pattern.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed extent() const { return max_of(size, min_extent); }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool overlaps(int pixels) const {
    return centre + size / 2 > 0 && centre - size / 2 < pixels * unit;
  }

  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed cell() const {
    return extent() / Level::cells;
  }

  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Span moved(Fixed cells) const {
    return {centre + times(cell<Level>(), cells), size};
  }

  /// How many cells it takes to cover `distance`.
  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed cells_for(Fixed distance) const {
    return (distance + cell<Level>() - 1) / cell<Level>();
  }
};

struct Pose {
  Span x;
  Span y;

  template <class Level>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose moved(Fixed columns, Fixed rows) const {
    return {x.moved<Level>(columns), y.moved<Level>(rows)};
  }

  /// Unchanged if a side would leave the limits of a box.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose scaled(Fixed factor) const {
    const Fixed width = times(x.size, factor);
    const Fixed height = times(y.size, factor);
    const bool fits = min_of(width, height) >= unit && max_of(width, height) <= largest_side * unit;
    return fits ? Pose{{x.centre, width}, {y.centre, height}} : *this;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool overlaps(const View& view) const {
    return x.overlaps(view.samples.width) && y.overlaps(view.samples.height);
  }

  /// In sizes of this box, along the axis where it is greater, up to 1. A box of another size is
  /// that far away wherever it is.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed distance_to(const Pose& other) const {
    const Fixed across = magnitude(other.x.centre - x.centre) * unit / x.extent();
    const Fixed down = magnitude(other.y.centre - y.centre) * unit / y.extent();
    return other.x.size == x.size ? min_of(max_of(across, down), unit) : unit;
  }
};

/// A row of the table: all that the host learns of a box.
struct Status {
  Pose pose;
  Fixed score = 0;
  std::int64_t missed = 0;  ///< Frames since it was last found.
  bool blank = false;
};

/// The parameters, in fixed point.
struct Rules {
  int search_radius = 0;
  Fixed learning_rate = 0;
  Fixed min_score = 0;
  bool adapt_scale = false;

  /// How many sizes each frame compares.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int sizes() const { return adapt_scale ? 3 : 1; }

  /// How far a box is sought, after so many frames without it.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Fixed radius_after(std::int64_t missed) const {
    return search_radius * (unit + missed * widening);
  }
};

}  // namespace cudavision::tracker
