// SPDX-License-Identifier: LGPL-2.1-or-later
// The best position that a search found, and its refinement to a fraction of a pixel.
#pragma once

#include <cmath>

#include "kernels/core/image.h"

namespace cudavision::correlation {

/// The score of a position where the pattern does not lie wholly inside the scene.
inline constexpr float no_score = -2;

struct Peak {
  int x = 0;  ///< Of the pattern's top-left sample in the scene.
  int y = 0;
  /// scores[1 + dy][1 + dx] is the score at (x + dx, y + dy). Neighbours beyond the search radius
  /// are scored too, so at the rim one of them can exceed the centre.
  float scores[3][3] = {{no_score, no_score, no_score},
                        {no_score, no_score, no_score},
                        {no_score, no_score, no_score}};

  [[nodiscard]] CUDAVISION_HOST_DEVICE float score() const { return scores[1][1]; }

  /// False if there was no position to try.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool exists() const { return score() != no_score; }

  /// False if the scores still rise beyond the search radius.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_local_maximum() const {
    bool highest = exists();
    for (const auto& row : scores) {
      for (const float other : row) {
        highest = highest && other <= score();
      }
    }
    return highest;
  }
};

struct PeakFit {
  float dx = 0;  ///< To add to the peak's position. Within a pixel.
  float dy = 0;
  float score = 0;  ///< The quadratic's height there, at most 1.
};

/// The top of the quadratic that has the slopes and curvatures of the 3x3 scores. On a ridge each
/// axis is fitted alone, and one that lacks a neighbour or does not curve down stays at 0.
CUDAVISION_HOST_DEVICE inline PeakFit fit_peak(const Peak& peak) {
  struct Axis {
    float slope = 0;
    float bend = 0;  ///< Positive if it curves down.

    CUDAVISION_HOST_DEVICE Axis(float before, float centre, float after) {
      if (before != no_score && after != no_score) {
        slope = (after - before) / 2;
        bend = (centre - before) + (centre - after);
      }
    }

    [[nodiscard]] CUDAVISION_HOST_DEVICE float top() const {
      return bend > 0 ? fminf(fmaxf(slope / bend, -1), 1) : 0;
    }
  };

  const auto& s = peak.scores;
  const Axis across(s[1][0], s[1][1], s[1][2]);
  const Axis down(s[0][1], s[1][1], s[2][1]);
  PeakFit fit{across.top(), down.top()};
  if (across.bend > 0 && down.bend > 0) {
    const float twist = ((s[2][2] - s[2][0]) - (s[0][2] - s[0][0])) / 4;
    const float determinant = across.bend * down.bend - twist * twist;
    const float dx = across.slope * down.bend + down.slope * twist;
    const float dy = down.slope * across.bend + across.slope * twist;
    if (fabsf(dx) < determinant && fabsf(dy) < determinant) {
      fit = {dx / determinant, dy / determinant};
    }
  }
  fit.score = fminf(peak.score() + (across.slope * fit.dx + down.slope * fit.dy) / 2, 1);
  return fit;
}

}  // namespace cudavision::correlation
