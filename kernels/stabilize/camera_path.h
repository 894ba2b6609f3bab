// SPDX-License-Identifier: LGPL-2.1-or-later
// The motions of neighbouring frames, and from them the warp that steadies each one.
//
// The steady path is a local linear regression over time, with Gaussian weights. Unlike a mean it
// does not lag behind a pan where the window is one-sided: at the ends of a shot, and live.
#pragma once

#include <deque>

#include "kernels/stabilize/stabilize.h"

namespace cudavision::stabilize {

inline constexpr double longest_smoothing = 10;

enum class Model { translation, similarity, homography };

/// A homography about the picture's centre, in terms that can be averaged. All 0 is no motion.
struct Pose {
  enum Term { dx, dy, radians, log_scale, stretch, shear, tilt_x, tilt_y, term_count };

  static Pose of(const Transform2d& transform, Size picture);
  [[nodiscard]] Transform2d transform(Size picture) const;
  /// Without the terms that the model lacks.
  [[nodiscard]] Pose as(Model model) const;

  std::array<double, term_count> terms{};
};

/// A queue of frames, whose front is the one to be steadied. It remembers those that have left.
class CameraPath {
 public:
  /// `elapsed` is the seconds since the frame before.
  void push(const Motion& motion, double elapsed, Size picture);
  void pop();
  [[nodiscard]] bool empty() const { return front_ == frames_.size(); }

  [[nodiscard]] const Motion& motion() const { return frames_[front_].motion; }

  /// Onto the first frame of its shot.
  [[nodiscard]] Transform2d locking(Model model) const;
  /// Onto the steady path. `seconds` is the Gaussian's standard deviation.
  [[nodiscard]] Transform2d smoothing(Model model, double seconds, int lookahead) const;

 private:
  struct Frame {
    Motion motion;
    Pose step;
    double time;
    Transform2d from_first;
  };

  std::deque<Frame> frames_;
  std::size_t front_ = 0;
  Size picture_;
  Transform2d before_loss_;  ///< That frame's `from_first`.
};

}  // namespace cudavision::stabilize
