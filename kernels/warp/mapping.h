// SPDX-License-Identifier: LGPL-2.1-or-later
// Where the points of one picture lie in another. Pictures, results and metas all move by it.
#pragma once

#include <vector>

#include "kernels/core/transform2d.h"
#include "kernels/warp/lens.h"

namespace cudavision::warp {

/// A projective map, and then the undoing of a lens's distortion.
struct LensCorrection {
  Transform2d before;
  Camera camera;
  Distortion<double> distortion;

  /// From focal lengths to pixels.
  [[nodiscard]] Transform2d intrinsics() const {
    return {{camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1}};
  }
};

/// Any corrections in turn, and then a projective map. A point has no place, and becomes NaN, if it
/// is beyond the horizon of a map, where the third coordinate is not positive, or if the lens's
/// model shows nothing there.
struct Mapping {
  Mapping(const Transform2d& transform = {}) : last(transform) {}

  [[nodiscard]] bool is_identity() const { return corrections.empty() && last == Transform2d{}; }

  [[nodiscard]] Point apply(Point point) const {
    return is_affine() ? last.apply(point) : apply_in_general(point);
  }

  /// The point that apply() takes to `point`.
  [[nodiscard]] Point source_of(Point point) const;

  /// What becomes of the step from `origin` to `origin + step`.
  [[nodiscard]] Point apply_to_step(Point origin, Point step) const;

  /// The upright box round what has a place of `box`.
  [[nodiscard]] Box bounds(const Box& box) const;

  std::vector<LensCorrection> corrections;
  Transform2d last;

 private:
  [[nodiscard]] bool is_affine() const { return corrections.empty() && last.is_affine(); }
  [[nodiscard]] Point apply_in_general(Point point) const;
};

}  // namespace cudavision::warp
