// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/warp/mapping.h"

namespace cudavision::warp {
namespace {

constexpr Point nowhere{NAN, NAN};

Point project(const Transform2d& transform, Point point) {
  const auto& m = transform.matrix;
  return m[6] * point.x + m[7] * point.y + m[8] > 0 ? transform.apply(point) : nowhere;
}

Point distorted(const Distortion<double>& distortion, Point point) {
  distortion.apply(point.x, point.y);
  return point;
}

/// By Newton's method.
Point undistorted(const Distortion<double>& distortion, Point seen) {
  constexpr int max_iterations = 30;
  constexpr double step = 1e-7;
  constexpr double tolerance = 1e-11;
  Point point = seen;
  for (int n = 0; n < max_iterations; ++n) {
    const Point at = distorted(distortion, point);
    const Point right = distorted(distortion, {point.x + step, point.y});
    const Point below = distorted(distortion, {point.x, point.y + step});
    const Point across{(right.x - at.x) / step, (right.y - at.y) / step};
    const Point down{(below.x - at.x) / step, (below.y - at.y) / step};
    const Point error{seen.x - at.x, seen.y - at.y};
    const double determinant = across.x * down.y - across.y * down.x;
    if (determinant <= 0 || across.x + down.y <= 0) {
      // Far from the axis the polynomial folds back, and there it describes no lens.
      point = {point.x / 2, point.y / 2};
    } else if (std::abs(error.x) + std::abs(error.y) < tolerance) {
      return point;
    } else {
      point.x += (error.x * down.y - error.y * down.x) / determinant;
      point.y += (error.y * across.x - error.x * across.y) / determinant;
    }
  }
  return nowhere;
}

bool has_place(Point point) { return std::isfinite(point.x + point.y); }

Point between(Point from, Point to, double share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
}

/// Where the last point that has a place goes, on the way from one that has to one that has not.
Point last_placed(const Mapping& mapping, Point placed, Point lost) {
  constexpr int halvings = 12;
  for (int n = 0; n < halvings; ++n) {
    const Point middle = between(placed, lost, 0.5);
    (has_place(mapping.apply(middle)) ? placed : lost) = middle;
  }
  return mapping.apply(placed);
}

}  // namespace

Point Mapping::apply_in_general(Point point) const {
  for (const LensCorrection& correction : corrections) {
    const Camera& camera = correction.camera;
    const Point seen = project(correction.before, point);
    point = correction.intrinsics().apply(
        undistorted(correction.distortion,
                    {(seen.x - camera.cx) / camera.fx, (seen.y - camera.cy) / camera.fy}));
  }
  return project(last, point);
}

Point Mapping::source_of(Point point) const {
  point = project(last.inverse(), point);
  for (auto correction = corrections.rbegin(); correction != corrections.rend(); ++correction) {
    const Transform2d intrinsics = correction->intrinsics();
    point = project(correction->before.inverse() * intrinsics,
                    distorted(correction->distortion, intrinsics.inverse().apply(point)));
  }
  return point;
}

Point Mapping::apply_to_step(Point origin, Point step) const {
  if (is_affine()) {
    return last.apply_to_step(origin, step);
  }
  const Point from = apply(origin);
  const Point to = apply({origin.x + step.x, origin.y + step.y});
  return {to.x - from.x, to.y - from.y};
}

Box Mapping::bounds(const Box& box) const {
  if (is_affine()) {
    return last.bounds(box);
  }
  Point low = nowhere;
  Point high = nowhere;
  const auto include = [&](Point point) {
    low = {std::fmin(low.x, point.x), std::fmin(low.y, point.y)};
    high = {std::fmax(high.x, point.x), std::fmax(high.y, point.y)};
  };
  const Point first{box.x - 0.5, box.y - 0.5};
  const Point far{first.x + box.width, first.y + box.height};
  if (!has_place(far)) {
    return {NAN, NAN, NAN, NAN};
  }
  const std::array<Point, 5> corners{{first, {far.x, first.y}, far, {first.x, far.y}, first}};
  // A lens bends the sides.
  const int pieces = corrections.empty() ? 1 : 8;
  Point before = first;
  bool had_place = has_place(apply(first));
  for (int n = 0; n < 4 * pieces; ++n) {
    const Point point =
        between(corners[n / pieces], corners[n / pieces + 1], (n % pieces + 1.0) / pieces);
    const Point moved = apply(point);
    include(moved);
    if (has_place(moved) != had_place) {
      include(had_place ? last_placed(*this, before, point) : last_placed(*this, point, before));
    }
    before = point;
    had_place = has_place(moved);
  }
  return {low.x + 0.5, low.y + 0.5, high.x - low.x, high.y - low.y};
}

}  // namespace cudavision::warp
