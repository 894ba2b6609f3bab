// SPDX-License-Identifier: LGPL-2.1-or-later
// Tells a ghost, the hole left by something that has gone, from something that has stopped. The
// outline of an object is an edge in the frame, and that of a ghost is an edge in the model: the
// edge energy test of Connell et al., "Detection and tracking in the IBM PeopleVision system",
// 2004.
//
// It works on square cells, which bridge the gaps where an object matches its background.
//
//   SurveyCell      votes -> which cells are still, and which are clear
//   WeighOutline    frame and model -> the evidence at each still cell beside a clear one
//   sum_over_blobs  the total for each 8-connected blob of still cells
//   ExpireGhost     makes the candidates of the ghosts due
#pragma once

#include "kernels/background/pass.h"
#include "kernels/background/stillness.h"
#include "kernels/core/scratch.h"

namespace cudavision::background {

class GhostFinder {
 public:
  /// Call after the frame's update.
  void expire_ghosts(const Executor& executor, const Image& input, const Pass& pass,
                     const Stillness& stillness);

 private:
  Scratch cells_;
  Scratch roots_;
};

}  // namespace cudavision::background
