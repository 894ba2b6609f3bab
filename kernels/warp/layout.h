// SPDX-License-Identifier: LGPL-2.1-or-later
// From what a user asks of a warp to its one Mapping.
#pragma once

#include <optional>

#include "kernels/warp/mapping.h"

namespace cudavision::warp {

/// What makes a stored picture upright.
struct Orientation {
  bool mirrors = false;   ///< Left and right, first.
  int quarter_turns = 0;  ///< Clockwise, from 0 to 3.

  bool operator==(const Orientation&) const = default;

  [[nodiscard]] bool transposes() const { return quarter_turns % 2 != 0; }
};

/// The corners that become the output's top left, top right, bottom right and bottom left pixels.
using Quad = std::array<Point, 4>;

/// Throws unless it is convex. It may run either way round.
void check_quad(const Quad& quad);
/// Throws unless it has an inverse.
void check_matrix(const Transform2d& matrix);

/// The steps, in their order. Those after the first count in the upright picture.
struct Layout {
  Orientation orientation = {};
  Camera camera = {};
  Distortion<double> distortion = {};
  std::optional<Quad> quad = {};  ///< Either of these two gives places in the output.
  std::optional<Transform2d> matrix = {};
  double degrees = 0;

  /// Whether it moves nothing if the output has the input's size.
  [[nodiscard]] bool is_idle() const;

  /// With neither a quad nor a matrix, it scales the picture to the output.
  [[nodiscard]] Mapping mapping(Size input, Size output) const;

  /// Whether all of the output comes from the input, so that none of it is to be tinted by a fill.
  [[nodiscard]] bool covers(const Mapping& mapping, Size input, Size output) const;
};

/// Turns clockwise and scales about the origin. Quarter turns are exact.
Transform2d similarity(double degrees, double scale = 1);

/// From a picture's centre to its pixels.
inline Transform2d from_centre(Size picture) {
  return Transform2d::shift((picture.width - 1) / 2.0, (picture.height - 1) / 2.0);
}

}  // namespace cudavision::warp
