// SPDX-License-Identifier: LGPL-2.1-or-later
// Measures how the camera moves, for camera_path.h to steady. It is the usual chain of sparse
// matches, a robust fit and a smoothed path: see Matsushita et al., "Full-frame video stabilization
// with motion inpainting", IEEE TPAMI 28(7), 2006. Frames are matched with a key frame, not with
// the one before, so errors add up only when that is renewed.
//
//   Reduce, Soften       frame -> Pyramid, a fine and a coarse plane (pyramid.h)
//   find_bars            what of them is not the scene (bars.h)
//   correlation::search  a grid of the last coarse plane, in this one -> guesses at the motion
//   warp::resample       the fine plane, moved back by a guess onto the key frame
//   correlation::search  the key frame's corners (corners.h), in that -> a robust fit (fit.h)
//   the last two again   for what is left, since a peak's fraction is unbiased only near 0
//
// Where too few corners agree, as when something close fills the picture or it is blurred, the
// motion is a looser fit to the coarse matches. The host waits after each search. Every step gives
// the same bits on both back ends, so they measure the same motion.
#pragma once

#include <memory>
#include <optional>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/transform2d.h"

namespace cudavision::stabilize {

/// Of the picture, in its pixels.
struct Motion {
  Transform2d step = {};  ///< From the frame before. If it was not found, the best guess.
  int inliers = 0;        ///< The patches that agree with it.
  bool found = false;
  bool is_cut = false;  ///< Whether the frame is not even like the one before.
  /// From the last frame before a loss, if the view has come back, as after a flash.
  std::optional<Transform2d> across_loss = {};
  bool starts_loss = false;  ///< Whether the frame before is that frame from now on.
};

/// Keeps its key frame in the memory of one executor, which must not change.
class MotionEstimator {
 public:
  MotionEstimator();
  ~MotionEstimator();
  MotionEstimator(const MotionEstimator&) = delete;
  MotionEstimator& operator=(const MotionEstimator&) = delete;

  /// A similarity or a homography. Call reset() before a frame of another size.
  Motion measure(const Executor& executor, const Image& image, bool is_homography);

  void reset();

 private:
  std::unique_ptr<class Follower> follower_;
};

}  // namespace cudavision::stabilize
