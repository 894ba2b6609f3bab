// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses each point's next Attempt, and counts the points that are missing.
#pragma once

#include "kernels/dic/first_pass.h"
#include "kernels/dic/review.h"

namespace cudavision::dic {

/// Below this score, a newer subset may take the place of a point's reference.
CUDAVISION_HOST_DEVICE inline float renewal_score(const Job& job) {
  return fmaxf(0.9F, (1 + job.method.min_score) / 2);
}

/// The frame in which the point was last found, if a new reference could come from it. Else null.
CUDAVISION_HOST_DEVICE inline const Padded* newer_reference(const Job& job,
                                                            const TrackedPoint& point) {
  if (job.reference != Reference::automatic || point.seen_in <= point.anchor.frame) {
    return nullptr;
  }
  return point.seen_in == job.previous.number ? &job.previous.pixels
         : point.seen_in == job.kept.number   ? &job.kept.pixels
                                              : nullptr;
}

/// A loose subset slides along its edge from whatever start it is given, with a high score.
CUDAVISION_HOST_DEVICE inline bool is_loose(const Job& job, int index) {
  constexpr float loose = 20;
  return job.reference_sums[index].looseness() > loose && !job.points[index].is_cut;
}

CUDAVISION_HOST_DEVICE inline bool has_clear_speckle(const Job& job, int index) {
  constexpr float tight = 3;
  const Texture& texture = job.reference_sums[index];
  return (texture.looseness() < tight || job.points[index].is_cut) &&
         texture.centre_variance <= job.faint_variance;
}

struct PlanAttempt {
  static constexpr double work = 3000;
  static constexpr int most_attempts = 10;
  Job job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const TrackedPoint& point = job.points[index];
    if (!job.reference_sums[index].pins_down(1)) {
      return;
    }
    const bool is_found = job.is_found[index];
    if (!is_found) {
      count_as_missing(point);
    } else if (job.matches[index].wave > 0 && has_clear_speckle(job, index)) {
      atomic_increment(job.tally->remade);
    }
    Effort effort = job.wave == 0 ? Effort{} : job.efforts[index];
    if (effort.attempts < most_attempts) {
      if (is_loose(job, index)) {
        static_cast<void>(is_found || follow_neighbour(index, effort));
      } else if (is_found) {
        static_cast<void>(examine(index, effort) || follow_neighbour(index, effort));
      } else {
        static_cast<void>(follow_neighbour(index, effort) || renew(index, effort));
      }
    }
    job.efforts[index] = effort;
  }

 private:
  CUDAVISION_HOST_DEVICE void count_as_missing(const TrackedPoint& point) const {
    atomic_increment(job.tally->missing);
    const bool is_just_gone = point.seen_in == job.previous.number;
    if (is_just_gone || point.seen_in > 0) {
      atomic_increment(job.tally->gone);
    }
    if (is_just_gone) {
      atomic_increment(job.tally->just_gone);
    }
  }

  enum class Need {
    slight,
    usual,  ///< Urgent, unless the point has needed attempts in many frames of late.
    sudden,
  };

  CUDAVISION_HOST_DEVICE void plan(Attempt attempt, Need need, Effort& effort) const {
    for (int slot = 0; job.method.recover && slot < 2 * Neighbours::directions; ++slot) {
      attempt.least_residual =
          fminf(attempt.least_residual, residual_of_neighbour(job, attempt.index, slot));
    }
    job.attempts[atomic_increment(job.tally->planned)] = attempt;
    constexpr int trouble_each = 8;
    int& trouble = job.points[attempt.index].trouble;
    if ((need == Need::sudden || (need == Need::usual && trouble < 2 * trouble_each)) &&
        has_clear_speckle(job, attempt.index)) {
      atomic_increment(job.tally->urgent);
    }
    if (effort.attempts == 0 && need != Need::slight) {
      trouble = min_of(trouble + trouble_each, 4 * trouble_each);
    }
    ++effort.attempts;
    effort.has_tried_itself |= attempt.source == Attempt::Source::itself;
    effort.last_start = attempt.start.shift;
  }

  CUDAVISION_HOST_DEVICE bool examine(int index, Effort& effort) const {
    const TrackedPoint& point = job.points[index];
    const Match& match = job.matches[index];
    const bool may_renew =
        match.score < renewal_score(job) && newer_reference(job, point) != nullptr;
    const bool may_be_torn = job.method.recover && job.method.refinement == Refinement::icgn;
    const float misfit = job.reference_sums[index].misfit(match.score);
    if (match.is_examined || effort.has_tried_itself || !(may_renew || may_be_torn) ||
        !has_worsened(point, misfit)) {
      return false;
    }
    plan({index, Attempt::Source::itself, match.pose},
         may_renew || misfit > 2 * harmless_misfit ? Need::usual : Need::slight, effort);
    return true;
  }

  /// A lost point may only have changed its look.
  CUDAVISION_HOST_DEVICE bool renew(int index, Effort& effort) const {
    const TrackedPoint& point = job.points[index];
    const Match& match = job.matches[index];
    if (effort.has_tried_itself || match.is_good || match.score < promising_score ||
        newer_reference(job, point) == nullptr) {
      return false;
    }
    plan({index, Attempt::Source::itself, match.pose}, Need::usual, effort);
    return true;
  }

  /// Pan, "Reliability-guided digital image correlation for image deformation measurement", Applied
  /// Optics 48(8), 2009, but with every point at the front taking its turn at once. A found point
  /// tries only a better neighbour that disagrees with it.
  CUDAVISION_HOST_DEVICE bool follow_neighbour(int index, Effort& effort) const {
    if (!job.method.recover) {
      return false;
    }
    const TrackedPoint& point = job.points[index];
    const Match& match = job.matches[index];
    const bool is_found = job.is_found[index];
    // The nearest get the last attempts, since a wave reaches them last.
    const bool only_nearest = is_found || effort.attempts >= 2;
    int best = -1;
    float best_rank = -INFINITY;
    CUDAVISION_UNROLL
    for (int slot = 0; slot < 2 * Neighbours::directions; ++slot) {
      const int other = job.neighbours[index].of[slot];
      if (other < 0 || (only_nearest && slot >= Neighbours::directions) || !job.is_found[other] ||
          is_loose(job, other)) {
        continue;
      }
      const Match& theirs = job.matches[other];
      effort.tried_neighbours &= ~(theirs.wave == job.wave ? 1U << slot : 0);
      const Vector2 step = step_between(job.points[other].origin, point.origin);
      const bool is_of_use =
          (effort.tried_neighbours >> slot & 1) == 0 &&
          (!is_found ||
           (theirs.score > match.score && !agree(job, theirs.pose, match.pose, step))) &&
          (effort.attempts == 0 ||
           step_between(effort.last_start, theirs.pose.carried(step).shift).length() > 0.5F);
      const float rank = -(1.01F - theirs.score) * step.length();
      if (is_of_use && rank > best_rank) {
        best = slot;
        best_rank = rank;
      }
    }
    if (best < 0) {
      return false;
    }
    effort.tried_neighbours |= 1U << best;

    const int other = job.neighbours[index].of[best];
    const Vector2 step = step_between(job.points[other].origin, point.origin);
    const Pose start = job.matches[other].pose.carried(step);
    const Vector2 moved = step_between(point.seen.pose.shift, start.shift);
    const bool is_beyond_search =
        fmaxf(fabsf(moved.x), fabsf(moved.y)) > static_cast<float>(job.method.radius) ||
        are_unlike(job, start.gradient, point.seen.pose.gradient);
    if (is_loose(job, index) && !is_beyond_search) {
      return false;
    }
    const bool has_returned = job.frame.number - job.points[other].seen_in > 2;
    plan({index,
          is_within_reach(job, step.length()) ? Attempt::Source::neighbour
                                              : Attempt::Source::far_neighbour,
          start, job.matches[other].score, step.length()},
         !is_found && (is_beyond_search || has_returned) ? Need::sudden : Need::usual, effort);
    return true;
  }
};

}  // namespace cudavision::dic
