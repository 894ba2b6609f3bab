// SPDX-License-Identifier: LGPL-2.1-or-later
// Fits one motion to matches, of which many may be wrong or on things that move.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/core/transform2d.h"

namespace cudavision::stabilize {

struct Match {
  Point from;
  Point to;
  int patch = 0;  ///< Its index.
  double weight = 1;
  double precision = 1;   ///< From 0 for a place that noise decides to 1 for an exact one.
  Point normal = {1, 0};  ///< The direction in which the match is surest.
  /// How sure it is across that, from 0 for a straight edge to 1 for a corner.
  double roundness = 1;

  [[nodiscard]] double squared_error(const Transform2d& motion) const {
    const Point moved = motion.apply(from);
    return (moved.x - to.x) * (moved.x - to.x) + (moved.y - to.y) * (moved.y - to.y);
  }
};

int count_near(std::span<const Match> matches, const Transform2d& motion, double tolerance);
std::vector<Match> without_edges(std::vector<Match> matches);

/// The similarity through two matches that the most weight agrees with, by MSAC: Torr and
/// Zisserman, "MLESAC", CVIU 78(1), 2000. The same matches always give the same one.
std::optional<Transform2d> find_consensus(std::span<const Match> matches, double tolerance);

/// Improves a similarity, or makes a homography of it, by least squares with Tukey's weights. Their
/// scale follows the errors, so that a thing that creeps within the tolerance still drops out.
/// Errors along an edge count for less.
Transform2d refine(std::span<const Match> matches, Transform2d motion, double tolerance,
                   bool is_homography);

struct LooseFit {
  Transform2d motion;
  double median_error = 0;
  int inliers = 0;
};

/// For matches that no one motion explains: a similarity with Geman and McClure's weights, scaled
/// by the median error of them all. It changes smoothly as they do, where a consensus would jump.
/// It takes straight edges too, so it serves for blurred frames, which have few corners.
LooseFit fit_loosely(std::span<const Match> matches, double tolerance);

}  // namespace cudavision::stabilize
