// SPDX-License-Identifier: LGPL-2.1-or-later
// IC-GN for any pattern and either shape, shared by a group. Each member holds the whole state and
// takes the same steps. icgn.cu and cpu_rows.cpp are faster for a whole square with an affine warp.
#pragma once

#include "kernels/dic/icgn.h"
#include "kernels/imgproc/quadratic.h"

namespace cudavision::dic {

using imgproc::QuadraticWarp;

template <int Taps, class Group, class Warp>
CUDAVISION_HOST_DEVICE WarpedSums<Warp::parameters> compare_with_taps(
    const Group& group, const Pattern& pattern, int pivot, const Spline& spline, float frame_pivot,
    const Warp& warp) {
  WarpedSums<Warp::parameters> sums;
  pattern.for_each_pixel(group, [&](float x, float y, int value, float slope_x, float slope_y) {
    const float g =
        spline.value_at<Taps>(warp.x + static_cast<int>(x), warp.y + static_cast<int>(y),
                              warp.u(x, y), warp.v(x, y)) -
        frame_pivot;
    sums.g() += g;
    sums.gg() += g * g;
    sums.fg() += static_cast<float>(value - pivot) * g;
    const Jacobian<Warp::parameters> weighted(slope_x * g, slope_y * g, x, y);
    CUDAVISION_UNROLL
    for (int n = 0; n < Warp::parameters; ++n) {
      sums.jg(n) += weighted.by[n];
    }
  });
  return sums;
}

/// The group's sums at the warp that `solver` has reached.
template <class Group, class Solver>
CUDAVISION_HOST_DEVICE auto compare(const Group& group, const Pattern& pattern, int pivot,
                                    const Spline& spline, const Solver& solver) {
  auto sums = spline.basis.taps == cubic_basis.taps
                  ? compare_with_taps<cubic_basis.taps>(group, pattern, pivot, spline,
                                                        solver.frame_pivot(), solver.fit().warp)
                  : compare_with_taps<quintic_basis.taps>(group, pattern, pivot, spline,
                                                          solver.frame_pivot(), solver.fit().warp);
  group.sum(sums.all);
  return sums;
}

struct PatternFit {
  Fit fit;  ///< With the affine part of the warp.
  Texture texture;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_good(float min_score) const {
    return fit.settled && fit.score >= min_score && texture.pins_down(fit.score);
  }
  [[nodiscard]] CUDAVISION_HOST_DEVICE float residual() const {
    return texture.residual(fit.score);
  }
};

/// The spline is ready in `allowed`.
template <class Warp, class Group>
CUDAVISION_NO_INLINE CUDAVISION_HOST_DEVICE PatternFit
fit_pattern(const Group& group, const Pattern pattern, const Spline spline, const AffineWarp start,
            const Bounds allowed, const float min_score) {
  Problem<Warp::parameters> problem{pattern.square, sum_reference<Warp::parameters>(group, pattern),
                                    allowed, min_score};
  const Texture texture = problem.reference;
  if (!texture.pins_down(1)) {
    return {{start}, texture};
  }
  // Its limit on drift is for a start that a search gave.
  problem.reference.is_lopsided = false;
  GaussNewton<Warp> solver(problem, spline, Warp{start});
  while (solver.is_busy()) {
    solver.take(problem, compare(group, pattern, texture.pivot, spline, solver));
  }
  return {{solver.fit().warp, solver.fit().score, solver.fit().settled}, texture};
}

/// Whether a quadratic fit should stand for the affine one that it started from.
CUDAVISION_HOST_DEVICE inline bool improves(const PatternFit& quadratic, float affine_score) {
  constexpr float rounding = 0.001F;
  return quadratic.is_good(affine_score - rounding) && !quadratic.texture.is_lopsided;
}

}  // namespace cudavision::dic
