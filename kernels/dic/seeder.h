// SPDX-License-Identifier: LGPL-2.1-or-later
// Seeds: starts for points that have no found neighbour, from matches over the whole frame.
//
// A keypoint near each of a few lost points is described under every turn and strain of a coarse
// set, and compared with all keypoints of the frame. That is the idea of Morel and Yu, "ASIFT: a
// new framework for fully affine invariant image comparison", SIAM Journal on Imaging Sciences
// 2(2), 2009.
//
//   Shrink, BlurRows, BlurColumnsAndSubtract  the source and the frame -> CoarsePicture
//   FindKeypoint                              CoarsePicture -> Keypoint and Descriptor
//   PlaceSeed, DescribeSeed                   a lost point -> a Descriptor for each hypothesis
//   MatchSeed                                 -> the best match in each chunk of the frame
//   CheckCandidate                            the best of those -> Candidate, by IC-GN
//
// A seed that has a winner is then sought in its own source. A twin there may be what was found.
#pragma once

#include <span>
#include <vector>

#include "kernels/dic/job.h"
#include "kernels/dic/keypoints.h"

namespace cudavision::dic {

struct SeedSearch {
  NumberedFrame source;  ///< The first frame, or the one in which the points were last found.
  int factor = 0;        ///< One of shrink_factors().
  bool with_strain = false;
};

/// From coarse to fine. None if the frame is too small for seeds.
std::vector<int> shrink_factors(const Job& job);

class Seeder {
 public:
  /// Forgets the frames that it has seen. The next have that many bits.
  void restart(int depth);

  /// Waits for at most one Attempt for each of the `lost` points, of which there is at least one.
  std::vector<Attempt> find(const Executor& executor, const Job& job, const SeedSearch& search,
                            std::span<const int> lost);

 private:
  struct Picture {
    CoarsePicture coarse;
    FrameNumber number = -1;
    Spline spline;
    Scratch cells;
    Scratch keypoints;
    Scratch descriptors;
    Scratch coefficients;
  };

  std::vector<Attempt> find_on(const auto& processor, const Job& job, const SeedSearch& search,
                               std::span<const int> lost);
  void prepare(const auto& processor, const NumberedFrame& frame, int factor, Picture& picture);

  int depth_ = 0;
  unsigned searches_ = 0;  ///< So that each one tries other points.
  Picture source_;
  Picture frame_;
  Scratch means_;
  Scratch blurred_;
  Scratch tiles_needed_;
  Scratch hypotheses_;
  Scratch seeds_;
  Scratch best_of_chunks_;
  Scratch descriptors_;
  Scratch candidates_;
};

}  // namespace cudavision::dic
