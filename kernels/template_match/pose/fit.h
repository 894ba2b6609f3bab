// SPDX-License-Identifier: LGPL-2.1-or-later
// Fits a pose by damped Gauss-Newton steps. Each member of a group holds the whole state and takes
// the same steps.
#pragma once

#include "kernels/template_match/pose/final_score.h"
#include "kernels/template_match/pose/pyramid.h"

namespace cudavision::template_match {

/// Stages follow each other down to level 0, which has one of each purpose.
struct FitStage {
  int level = 0;
  int factor = 1;
  Purpose purpose = Purpose::climb;
  Sampling sampling;
  Survival survival;
  Texture texture;
};

/// What the fits of a frame share.
struct Fitter {
  static constexpr int max_iterations = 20;

  Pyramid pyramid;
  PoseLimits limits;
  const FitStage* stages = nullptr;
  const FitSample* samples = nullptr;
  const Texel* texels = nullptr;
  float lowest_prospect = -1;

  /// Moves a pose to its best place on a stage. Returns its prospect, or Hypothesis::given_up.
  template <class Group>
  CUDAVISION_HOST_DEVICE float fit(const Group& group, const FitStage& stage, bool settles,
                                   Pose& pose) const {
    // In pixels of the level.
    const float tolerance = settles ? 0.004F : 0.1F;
    constexpr float close = 0.4F;
    // Interpolation smooths noise, so the best score can lie a little beside the true pose. Close
    // to the best, settling may give up this share of what the score lacks.
    constexpr float allowed_loss = 0.25F;
    constexpr float most_left_to_gain = 0.05F;
    const Size roi{pyramid.levels[0].width(), pyramid.levels[0].height()};
    Pose tried = pose;
    if (!limits.confine(tried, roi)) {
      return Hypothesis::given_up;
    }

    Comparison here;
    Pose best_pose = tried;
    float best = -2;
    float damping = settles ? 0 : first_damping;
    for (int n = 0; n < max_iterations; ++n) {
      const Comparer comparer(stage.sampling, samples, static_cast<float>(stage.factor), tried);
      const Planes& level = pyramid.levels[stage.level];
      const Comparison there = settles ? comparer.by_template_slopes(group, level)
                                       : comparer.by_frame_slopes(group, level);
      const float gained = max_of(there.score - best, 0.0F);
      const float slack =
          settles && distance(stage, best_pose, tried) < close ? allowed_loss * (1 - best) : 0;
      if (there.score >= best - slack) {
        // The Hessian makes too little of fine detail, and then the steps overshoot.
        damping = has_overshot(here, there) ? max_of(4 * damping, 0.2F) : damping / 4;
        pose = tried;
        here = there;
        best_pose = gained > 0 ? tried : best_pose;
        best = max_of(best, there.score);
      } else {
        damping = max_of(8 * damping, 0.1F);
      }
      // After a step that failed, a shorter one may yet gain much.
      const bool has_slowed = n > 1 && (gained > 0 || damping > 4);
      if (best <= 0 || (has_slowed && stage.survival.prospect(best + 4 * gained) <
                                          lowest_prospect - most_left_to_gain)) {
        break;
      }
      tried = stepped(stage, pose, here, damping);
      if (!limits.confine(tried, roi)) {
        break;
      }
      // A step that is short only for its damping says nothing of what the template holds weakly.
      if (distance(stage, pose, tried) < tolerance &&
          (damping < first_damping / 8 || gained == 0 ||
           distance(stage, pose, stepped(stage, pose, here, 0)) < tolerance)) {
        pose = tried;
        break;
      }
    }
    return stage.survival.prospect(best);
  }

 private:
  /// Levenberg's, which is added to the Hessian's diagonal.
  static constexpr float first_damping = 0.1F;

  CUDAVISION_HOST_DEVICE static bool has_overshot(const Comparison& before,
                                                  const Comparison& after) {
    float along = 0;
    float squares = 0;
    CUDAVISION_UNROLL
    for (int k = 0; k < pose_parameters; ++k) {
      along += after.gradient[k] * before.gradient[k];
      squares += before.gradient[k] * before.gradient[k];
    }
    return along < -0.6F * squares;
  }

  /// How far the template's pixels move, roughly, in pixels of the level.
  CUDAVISION_HOST_DEVICE static float distance(const FitStage& stage, const Pose& from,
                                               const Pose& to) {
    const Offset before = from.turned({stage.sampling.radius, 0});
    const Offset after = to.turned({stage.sampling.radius, 0});
    return (fabsf(to.x - from.x) + fabsf(to.y - from.y) + fabsf(after.x - before.x) +
            fabsf(after.y - before.y)) /
           stage.factor;
  }

  /// After a step of at most a pixel of the level.
  CUDAVISION_HOST_DEVICE static Pose stepped(const FitStage& stage, Pose pose,
                                             const Comparison& comparison, float damping) {
    const Sampling& sampling = stage.sampling;
    constexpr int size = pose_parameters;
    // This holds still what a level leaves open, such as a disc's angle.
    const float least_damping = stage.purpose == Purpose::settle ? 5e-4F : 0.01F;
    float rows[size][size + 1];
    CUDAVISION_UNROLL
    for (int k = 0; k < size; ++k) {
      CUDAVISION_UNROLL
      for (int column = 0; column < size; ++column) {
        rows[k][column] = sampling.hessian[k][column] + (column == k ? least_damping + damping : 0);
      }
      rows[k][size] = comparison.gradient[k];
    }
    // Gauss-Jordan. The matrix is positive definite, so it needs no pivoting.
    CUDAVISION_UNROLL
    for (int k = 0; k < size; ++k) {
      const float inverse = 1 / rows[k][k];
      CUDAVISION_UNROLL
      for (int column = k + 1; column <= size; ++column) {
        rows[k][column] *= inverse;
        CUDAVISION_UNROLL
        for (int row = 0; row < size; ++row) {
          rows[row][column] -= row == k ? 0 : rows[row][k] * rows[k][column];
        }
      }
    }
    const Offset shift{rows[0][size], rows[1][size]};
    const float turn = rows[2][size];
    const float growth = rows[3][size];
    const float length =
        sqrtf(shift.x * shift.x + shift.y * shift.y + turn * turn + growth * growth);
    const float share = sampling.pitch / max_of(length, sampling.pitch);
    const Offset move = pose.turned({share * shift.x, share * shift.y});
    pose.x -= move.x;
    pose.y -= move.y;
    pose.turn({sampling.radius, -share * turn});
    pose.scale *= 1 - share * growth / sampling.radius;
    return pose;
  }
};

/// A group step that fits each hypothesis of at least `lowest_tried` with the stage that it is at.
struct FitOnce {
  Fitter fitter;
  const Hypothesis* from;
  Hypothesis* to;
  float lowest_tried;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    Hypothesis own = from[index];
    if (own.score >= lowest_tried) {
      const FitStage& stage = fitter.stages[own.stage];
      own.score = fitter.fit(group, stage, false, own.pose);
      own.stage += stage.level > 0 ? 1 : 0;
    } else {
      own.score = Hypothesis::given_up;
    }
    group.once([&] { to[index] = own; });
  }
};

/// A group step that takes each hypothesis through its other stages, for as long as it may match.
struct FitToTheEnd {
  static constexpr bool skips_most = true;

  Fitter fitter;
  const Hypothesis* from;
  Hypothesis* matches;  ///< In any order.
  int* count;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    // About the most that settling adds to a score.
    constexpr float settling_gain = 0.05F;
    const float lowest = fitter.lowest_prospect;
    Hypothesis own = from[index];
    Hypothesis climbed;
    for (bool goes_on = own.score >= lowest; goes_on; ++own.stage) {
      const FitStage& stage = fitter.stages[own.stage];
      const float prospect = fitter.fit(group, stage, stage.purpose == Purpose::settle, own.pose);
      if (stage.purpose == Purpose::climb && prospect < lowest) {
        return;
      }
      if (stage.level > 0) {
        continue;
      }
      own.score = final_score(group, fitter.pyramid.levels[0], stage.texture, fitter.texels,
                              fitter.limits.outline, own.pose);
      if (stage.purpose == Purpose::climb) {
        climbed = own;
        own.stage += own.score + settling_gain < lowest ? 1 : 0;
        continue;
      }
      if (own.score < lowest) {
        own.pose = climbed.pose;
        own.score = climbed.score;
      }
      if (own.score >= lowest) {
        group.once([&] { matches[atomic_add(*count, 1)] = own; });
        return;
      }
      goes_on = stage.purpose == Purpose::settle;
    }
  }
};

}  // namespace cudavision::template_match
