// SPDX-License-Identifier: LGPL-2.1-or-later
// Decides how to search for a template, by comparing it with itself: shrunk, shifted, turned and
// scaled as the search would meet it at worst.
#pragma once

#include "kernels/template_match/pose/pose_match.h"
#include "kernels/template_match/pose/steepest_descent.h"

namespace cudavision::template_match {

/// A fit on one level.
struct StagePlan {
  int level = 0;
  Purpose purpose = Purpose::climb;
  SteepestDescent descent;
  Survival survival;
};

/// For a template that looks round on the top level, where its angle is left to chance.
struct Roundness {
  Point pivot;
  std::vector<double> turns;  ///< In radians: those that the top level cannot tell from none.
  int stage = 0;              ///< The first that can, if any does.
  double agreement = 1;       ///< The lowest at the full size, after one of those turns.
};

/// The square round a pixel of a view that must be opaque, so that the pixel shows nothing of what
/// lies round the template, wherever the cells fall.
struct Footprint {
  double side;
  double lowest_opacity;
};

/// The search of a range of scales narrow enough to share its levels.
struct SearchPlan {
  int level = 0;
  std::vector<double> angles;  ///< Of the views, in radians.
  std::vector<double> scales;
  bool is_thin = false;       ///< Whether it cannot spare its outermost pixels.
  float lowest_opacity = 1;   ///< Of the pixels in the final score.
  double blur = 1;            ///< A pixel of a view is the mean of a square this many pixels wide.
  Survival survival;          ///< In the nearest view.
  double peak_tolerance = 0;  ///< See FindPeaks.
  double final_pitch = 1;     ///< Of the frame's pixels on the template, or of its own if greater.
  std::vector<StagePlan> stages;  ///< From `level` down to 0, which has three.
  Roundness roundness;
};

Footprint footprint_of(int level, double scale, bool is_thin);

std::vector<SearchPlan> plan_searches(const BoxMeans& picture, const PoseRange& range);

}  // namespace cudavision::template_match
