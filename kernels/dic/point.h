// SPDX-License-Identifier: LGPL-2.1-or-later
// What is known of one point: from earlier frames, and so far in this one.
#pragma once

#include <cstdint>

#include "kernels/core/geometry.h"
#include "kernels/imgproc/affine.h"
#include "kernels/imgproc/matrix2.h"

namespace cudavision::dic {

using imgproc::AffineWarp;
using imgproc::Matrix2;
using imgproc::Vector2;

using FrameNumber = std::int64_t;  ///< The first is 0.

CUDAVISION_HOST_DEVICE inline Vector2 step_between(const Point& from, const Point& to) {
  return {static_cast<float>(to.x - from.x), static_cast<float>(to.y - from.y)};
}

/// How a point and the surface round it have moved since the first frame.
struct Pose {
  Point shift;
  Matrix2 gradient;  ///< The deformation gradient.

  /// That of the point `step` away in the first frame, if the deformation is the same there.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose carried(Vector2 step) const {
    const Vector2 more = gradient * step - step;
    return {{shift.x + more.x, shift.y + more.y}, gradient};
  }
};

/// Where a point's subset was taken.
struct Anchor {
  FrameNumber frame = 0;
  int x = 0;  ///< The subset's centre.
  int y = 0;
  Vector2 offset;      ///< Of the point from there.
  Matrix2 gradient;    ///< The deformation that the surface had by then.
  float variance = 0;  ///< Of where the point was.

  CUDAVISION_HOST_DEVICE static Anchor in_first_frame(const Point& origin) {
    const Point centre{round(origin.x), round(origin.y)};
    return {
        0, static_cast<int>(centre.x), static_cast<int>(centre.y), step_between(centre, origin), {},
        0};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Pose pose_of(const Point& origin,
                                                    const AffineWarp& warp) const {
    return {{warp.x - origin.x + offset.x + warp.u(offset.x, offset.y),
             warp.y - origin.y + offset.y + warp.v(offset.x, offset.y)},
            Matrix2{1 + warp.ux, warp.uy, warp.vx, 1 + warp.vy} * gradient};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE AffineWarp warp_to(const Point& origin,
                                                          const Pose& pose) const {
    const Matrix2 since = pose.gradient * gradient.inverse();
    const Vector2 back = since * offset;
    // A guess may be anywhere, and must still fit an int.
    const auto bounded = [](double position) { return fmin(fmax(position, -1e7), 1e7); };
    const Point centre{bounded(origin.x + pose.shift.x - back.x),
                       bounded(origin.y + pose.shift.y - back.y)};
    const Point whole{rint(centre.x), rint(centre.y)};
    const Vector2 part = step_between(whole, centre);
    return {static_cast<int>(whole.x),
            static_cast<int>(whole.y),
            part.x,
            since.xx - 1,
            since.xy,
            part.y,
            since.yx,
            since.yy - 1};
  }
};

/// What the parts of a subset say of its fit: see quadrants.h.
enum class Diagnosis : std::uint8_t {
  even,      ///< No part fits much better than the whole, or none has been tried.
  smooth,    ///< What is left over is curvature.
  curved,    ///< So much so that only a quadratic warp places the centre.
  patchy,    ///< Part of it does not belong, but the rest agrees on the centre.
  disputed,  ///< A part that fits better puts the centre elsewhere, or does not reach it.
  torn,      ///< The same, beyond doubt.
};

/// The best that has been found for a point in one frame.
struct Match {
  Pose pose;
  AffineWarp warp;  ///< Of the point's subset.
  float score = 0;
  float variance = 0;        ///< Of u and of v.
  int wave = 0;              ///< In which it was made.
  bool is_good = false;      ///< By itself: the fit has settled and scores enough.
  bool is_vouched = false;   ///< It is where a believed neighbour or a seed said that it would be.
  bool is_examined = false;  ///< Or else that is left to an Attempt.
  Diagnosis diagnosis = Diagnosis::even;
};

struct TrackedPoint {
  Point origin;
  Anchor anchor;
  Match seen;  ///< When it was last found.
  FrameNumber seen_in = -1;
  float accepted_misfit = 0;  ///< Texture::misfit when it was last examined and found sound.
  int trouble = 0;  ///< Rises in each frame that plans an attempt for it, and falls slowly.
  Diagnosis diagnosis = Diagnosis::even;  ///< From that examination.
  bool is_cut = false;                    ///< Whether the region leaves out some of its subset.
};

/// A further try at a point.
struct Attempt {
  enum class Source {
    itself,
    neighbour,
    far_neighbour,  ///< Too far away to vouch for it.
    seed,
  };

  int index = 0;
  Source source = Source::itself;
  Pose start;
  float source_score = 0;
  float distance = 0;               ///< From the neighbour.
  float least_residual = INFINITY;  ///< Among its neighbours.
};

/// What has been tried for a point in this frame.
struct Effort {
  Point last_start;
  unsigned tried_neighbours = 0;  ///< A bit for each.
  int attempts = 0;
  bool has_tried_itself = false;
};

}  // namespace cudavision::dic
