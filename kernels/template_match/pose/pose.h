// SPDX-License-Identifier: LGPL-2.1-or-later
// Where a template lies, where it may lie, and what a score on a shrunk level says of a match.
#pragma once

#include <cmath>

#include "kernels/core/geometry.h"
#include "kernels/core/minmax.h"

namespace cudavision::template_match {

struct Offset {
  float x = 0;
  float y = 0;
};

/// Takes an offset from the template's centre to a point of the roi.
struct Pose {
  float x = 0;
  float y = 0;
  float cosine = 1;
  float sine = 0;
  float scale = 1;

  /// From the centre, in the roi's axes.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Offset turned(Offset own) const {
    return {scale * (cosine * own.x - sine * own.y), scale * (sine * own.x + cosine * own.y)};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Offset unturned(Offset seen) const {
    return {(cosine * seen.x + sine * seen.y) / scale, (cosine * seen.y - sine * seen.x) / scale};
  }

  /// Turns it on by the angle of a vector of any length.
  CUDAVISION_HOST_DEVICE void turn(Offset towards) {
    const Offset next{cosine * towards.x - sine * towards.y, sine * towards.x + cosine * towards.y};
    const float length = sqrtf(next.x * next.x + next.y * next.y);
    cosine = next.x / length;
    sine = next.y / length;
  }
};

inline Pose pose_at(double radians, double scale) {
  return {0, 0, static_cast<float>(std::cos(radians)), static_cast<float>(std::sin(radians)),
          static_cast<float>(scale)};
}

/// The opaque pixels that reach furthest in each of several directions.
struct Outline {
  static constexpr int max_corners = 32;

  Offset corners[max_corners];
  int count = 0;
  float radius = 0;

  struct Extent {
    Offset low;
    Offset high;
  };

  /// Of the pixels' centres, from the template's.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Extent extent(const Pose& pose) const {
    Extent all{pose.turned(corners[0]), pose.turned(corners[0])};
    for (int i = 1; i < count; ++i) {
      const Offset at = pose.turned(corners[i]);
      all = {{min_of(all.low.x, at.x), min_of(all.low.y, at.y)},
             {max_of(all.high.x, at.x), max_of(all.high.y, at.y)}};
    }
    return all;
  }
};

struct PoseLimits {
  Pose furthest_turn;  ///< Clockwise.
  bool turns_freely = false;
  float min_scale = 1;
  float max_scale = 1;
  Outline outline;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool allows_angle(const Pose& pose) const {
    // By the sine of what is left of the turn, since cosines cannot tell small angles apart.
    return turns_freely ||
           (furthest_turn.sine * pose.cosine >= furthest_turn.cosine * fabsf(pose.sine) &&
            (pose.cosine > 0 || furthest_turn.cosine < 0.5F));
  }

  /// Brings a pose to the nearest that is allowed. Returns false if it cannot fit the roi.
  CUDAVISION_HOST_DEVICE bool confine(Pose& pose, Size roi) const {
    if (!allows_angle(pose)) {
      pose.cosine = furthest_turn.cosine;
      pose.sine = pose.sine < 0 ? -furthest_turn.sine : furthest_turn.sine;
    }
    pose.scale = clamp_to(pose.scale, min_scale, max_scale);
    const Offset end{roi.width - 0.5F, roi.height - 0.5F};
    const float reach = outline.radius * pose.scale;
    if (min_of(pose.x, pose.y) >= reach && min_of(end.x - pose.x, end.y - pose.y) >= reach) {
      return true;
    }
    const Outline::Extent extent = outline.extent(pose);
    const Offset first{-0.5F - extent.low.x, -0.5F - extent.low.y};
    const Offset last{end.x - extent.high.x, end.y - extent.high.y};
    pose.x = min_of(max_of(pose.x, first.x), last.x);
    pose.y = min_of(max_of(pose.y, first.y), last.y);
    return first.x <= last.x && first.y <= last.y;
  }
};

/// A window with score s is s parts template and sqrt(1 - s^2) parts of something else. Shrinking
/// may keep all of the latter.
struct Survival {
  float energy = 1;     ///< The share of the template's variance that is kept.
  float agreement = 1;  ///< The score of what is kept with itself, sampled as badly as can be.

  /// What a match of `score` has at least on the level.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float lowest(float score) const {
    return agreement * score * sqrtf(energy / max_of(1 - score * score * (1 - energy), 1e-6F));
  }

  /// The inverse. It goes on past 1, so that it ranks all candidates.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float prospect(float score_on_level) const {
    const float score = score_on_level / agreement;
    return score / sqrtf(energy + score * score * (1 - energy));
  }
};

/// Of a stage of a fit. The frame mixes the template's border with what lies round it, so that is
/// left out at first.
enum class Purpose {
  climb,    ///< To the best score, by the frame's slopes.
  settle,   ///< To the exact pose, by the template's.
  reclimb,  ///< With the border, for a pose that scores too low: a poor match may depend on it.
};

struct Hypothesis {
  static constexpr float given_up = -1e9F;

  Pose pose;
  float score = given_up;  ///< A prospect, until the last fit.
  int stage = 0;           ///< Of the model: the one that it is fitted with next.
  int origin = 0;          ///< The stage that it started with.
};

}  // namespace cudavision::template_match
