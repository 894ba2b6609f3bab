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

/// Whether a match fits clearly worse than the last one that was examined.
CUDAVISION_HOST_DEVICE inline bool has_worsened(const TrackedPoint& point, float misfit) {
  // A tear that moves the centre by a pixel leaves several times as much.
  constexpr float harmless = 0.25F * 0.25F;
  return misfit > fmaxf(harmless, 1.3F * point.accepted_misfit);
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
    }
    Effort effort = job.wave == 0 ? Effort{} : job.efforts[index];
    if (effort.attempts < most_attempts) {
      if (is_found) {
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

  CUDAVISION_HOST_DEVICE void plan(Attempt attempt, bool is_urgent, Effort& effort) const {
    for (int slot = 0; job.method.recover && slot < 2 * Neighbours::directions; ++slot) {
      attempt.least_residual =
          fminf(attempt.least_residual, residual_of_neighbour(job, attempt.index, slot));
    }
    job.attempts[atomic_increment(job.tally->planned)] = attempt;
    if (is_urgent) {
      atomic_increment(job.tally->urgent);
    }
    ++effort.attempts;
    effort.has_tried_itself |= attempt.source == Attempt::Source::itself;
    effort.last_start = attempt.start.shift;
  }

  /// A point that is lost more often than not is seldom worth holding a frame up for.
  CUDAVISION_HOST_DEVICE static bool is_usually_found(const TrackedPoint& point) {
    return point.misses < most_misses - 2;
  }

  CUDAVISION_HOST_DEVICE bool examine(int index, Effort& effort) const {
    const TrackedPoint& point = job.points[index];
    const Match& match = job.matches[index];
    const bool may_renew =
        match.score < renewal_score(job) && newer_reference(job, point) != nullptr;
    const bool may_be_torn = job.method.recover && job.method.refinement == Refinement::icgn;
    if (match.is_examined || effort.has_tried_itself || !(may_renew || may_be_torn) ||
        !has_worsened(point, job.reference_sums[index].misfit(match.score))) {
      return false;
    }
    plan({index, Attempt::Source::itself, match.pose}, true, effort);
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
    plan({index, Attempt::Source::itself, match.pose}, is_usually_found(point), effort);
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
      if (other < 0 || (only_nearest && slot >= Neighbours::directions) || !job.is_found[other]) {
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
    const bool has_returned = job.frame.number - job.points[other].seen_in > 2;
    plan({index,
          is_within_reach(job, step.length()) ? Attempt::Source::neighbour
                                              : Attempt::Source::far_neighbour,
          start, job.matches[other].score, step.length()},
         !is_found && (is_usually_found(point) || is_beyond_search || has_returned), effort);
    return true;
  }
};

}  // namespace cudavision::dic
