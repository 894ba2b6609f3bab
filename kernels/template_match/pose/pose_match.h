// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds a template at any angle and scale, to a fraction of a pixel, by ZNCC.
//
// A shrunk frame is searched exhaustively with views of the template, turned and scaled in steps.
// Each peak is then fitted, level by level up to the full size, by damped Gauss-Newton steps:
// forwards additive ones, and inverse compositional ones at the end (Baker and Matthews,
// "Lucas-Kanade 20 years on", IJCV 2004).
//
//   plan.h        once: how far to shrink, and the steps, from how the template survives both
//   model.h       once: the views and the samples of each fit, in the processor's memory
//   Shrink        the frame -> its pyramid                                           (pyramid.h)
//   score_views   the top level -> a score for each view and position                (peaks.h)
//   FindPeaks     the scores -> candidates, and a histogram of them for the host     (peaks.h)
//   FitOnce       a candidate -> its pose on the top level                           (fit.h)
//   FitToTheEnd   that -> its pose and score at the full size, in host memory        (fit.h)
//   overlap.h     on the host: the best that do not overlap
//
// Every score on a shrunk level is turned into a *prospect*: the highest score at the full size
// that could have shrunk to it. A candidate is given up only when its prospect is too low to make
// it one of the matches.
//
// Sums are integers, and no product of floats is fused, so both back ends give the same bits.
#pragma once

#include "kernels/template_match/template_match.h"

namespace cudavision::template_match {

inline constexpr int largest_posed_side = 2048;
inline constexpr int smallest_posed_side = 3;

struct PoseRange {
  double angle = 0;  ///< In degrees, either way.
  double min_scale = 1;
  double max_scale = 1;

  bool operator==(const PoseRange&) const = default;
};

struct PoseMatch {
  Point centre;      ///< Of the template.
  double angle = 0;  ///< In degrees, clockwise on the screen, above -180 and up to 180.
  double scale = 1;
  double score = 0;
  Rect box;  ///< The upright one round it.

  bool operator==(const PoseMatch&) const = default;
};

struct PoseMatches {
  std::vector<PoseMatch> matches;  ///< Best first.
  /// Whether there were too many candidates, so that the least likely were left out.
  bool is_incomplete = false;
};

/// Serves one executor, as Matcher does.
class PoseMatcher {
 public:
  PoseMatcher();
  ~PoseMatcher();
  PoseMatcher(const PoseMatcher&) = delete;
  PoseMatcher& operator=(const PoseMatcher&) = delete;

  /// `wanted` is not flat, and its sides are within the limits above. Throws Error if the search
  /// would need too many views.
  void set_template(const Executor& executor, const Template& wanted, int sample_bytes,
                    const PoseRange& range);

  /// Whether the template's opaque part fits an area at some pose.
  [[nodiscard]] bool fits(Size area) const;

  /// Takes no notice of the metric. Waits for a GPU. Throws Error if the work is too much.
  PoseMatches find(const Executor& executor, const Image& input, const Parameters& parameters);

 private:
  std::unique_ptr<struct PoseWorkspace> workspace_;
};

}  // namespace cudavision::template_match
