// SPDX-License-Identifier: LGPL-2.1-or-later
// Lays a frame on the frames of a shot, from coarse to fine.
#pragma once

#include "kernels/stabilize/corners.h"
#include "kernels/stabilize/matcher.h"
#include "kernels/stabilize/shot.h"

namespace cudavision::stabilize {

class Aligner {
 public:
  /// For frames with planes like those.
  void lay_out(const Executor& executor, const Pyramid& like);
  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// The frame that the calls below work on.
  void take(const Executor& executor, const Pyramid& frame, bool is_homography);

  /// From the coarse plane of the shot's last frame.
  std::vector<Match> match_coarsely(const Shot& shot);
  /// With all of that plane but its bars.
  float likeness(const Shot& shot);

  /// With the key frame, which becomes the last frame if the old one is of little use.
  Alignment align(Shot& shot, const std::vector<Match>& coarse);
  /// A more exact pose.
  Transform2d polish(const Shot& shot, const Alignment& alignment);

 private:
  [[nodiscard]] Bars bars_of(const Shot& shot) const { return frame_->bars.with(shot.last->bars); }
  [[nodiscard]] std::vector<Transform2d> guess_steps(std::vector<Match> coarse) const;
  Alignment align_by_best(Shot& shot, std::span<const Transform2d> steps);
  Alignment align_near(const Shot& shot, const Transform2d& guess);
  std::vector<Match> match_moved_back(const Shot& shot, const Transform2d& pose,
                                      std::span<const Patch> patches, int radius);

  Executor executor_;
  const Pyramid* frame_ = nullptr;
  bool is_homography_ = false;

  Grid grid_;
  Grid coarse_grid_;
  Level moved_back_;
  CornerPicker corners_;
  Matcher matcher_;
};

}  // namespace cudavision::stabilize
