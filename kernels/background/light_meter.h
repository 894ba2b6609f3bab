// SPDX-License-Identifier: LGPL-2.1-or-later
// Measures the gain and offset between the model and a frame, by MSAC: Torr and Zisserman, "MLESAC:
// a new robust estimator with application to estimating image geometry", 2000.
//
//   ReadProbe        for pixels spread over the region: frame and model -> pairs of levels
//   ScoreHypothesis  for each of a fixed number of lines through those: how well the rest agree
//   FitLight         the best line -> least squares over its inliers -> LightChange
//
// The result stays in the processor's memory, so the host never waits for it. It is measured
// against the model and not against the last frame, so slow changes add up until they are seen,
// and errors do not.
#pragma once

#include "kernels/background/lighting.h"
#include "kernels/background/pass.h"
#include "kernels/core/scratch.h"
#include "kernels/imgproc/region.h"

namespace cudavision::background {

class LightMeter {
 public:
  /// Call before the frame's update. Null if there is nothing to measure on.
  const LightChange* measure(const Executor& executor, const Pass& pass, const Image& input,
                             const ClipLimits& limits, const imgproc::Region& region);

  /// The next frame does not follow the last one that was measured.
  void reset() { has_history_ = false; }

 private:
  Scratch positions_;
  Scratch state_;
  imgproc::Region region_;
  int probe_count_ = 0;
  bool has_history_ = false;
};

}  // namespace cudavision::background
