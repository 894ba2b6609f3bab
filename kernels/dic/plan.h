// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses each point's next Attempt, and counts the points that are missing.
#pragma once

#include "kernels/dic/first_pass.h"
#include "kernels/dic/review.h"

namespace cudavision::dic {

/// Whether a newer subset may take the place of one that scores this.
CUDAVISION_HOST_DEVICE inline bool has_decayed(const Job& job, const Texture& texture,
                                               float score) {
  // On coarse speckle, wear moves the best match by half a pixel while the score is still high.
  constexpr float worn_misfit = 0.3F;
  return score < fmaxf(0.9F, (1 + job.method.min_score) / 2) ||
         (score < 0.99F && texture.misfit(score) > worn_misfit);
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

/// Every member of the group has one, and they all come to the same conclusions.
template <class Group>
class Planner {
 public:
  CUDAVISION_HOST_DEVICE Planner(const Group& group, const Job& job, int index)
      : group_(group),
        job_(job),
        index_(index),
        point_(job.points[index]),
        match_(job.matches[index]),
        is_found_(job.is_found[index]),
        effort_(job.wave == 0 ? Effort{} : job.efforts[index]) {}

  CUDAVISION_HOST_DEVICE void run() {
    constexpr int most_attempts = 10;
    Attempt attempt{index_, Attempt::Source::itself, match_.pose};
    const Need need = effort_.attempts < most_attempts ? choose(attempt) : Need::none;
    if (need != Need::none && job_.method.recover) {
      attempt.least_residual = least_residual();
    }
    group_.once([&] {
      count_point();
      if (need != Need::none) {
        record(attempt, need);
      }
      job_.efforts[index_] = effort_;
    });
  }

 private:
  enum class Need {
    none,
    slight,
    usual,  ///< Urgent, unless the point has needed attempts in many frames of late.
    sudden,
  };

  /// `attempt` starts as one from the point's own match.
  CUDAVISION_HOST_DEVICE Need choose(Attempt& attempt) {
    const bool is_firm = !is_loose(job_, index_);
    if (is_found_) {
      if (const Need need = is_firm ? need_to_examine() : Need::none;
          need != Need::none || !is_firm) {
        return need;
      }
    }
    const Need need = job_.method.recover ? follow_neighbour(attempt) : Need::none;
    return need == Need::none && !is_found_ && is_firm ? need_to_renew() : need;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Need need_to_examine() const {
    const bool may_renew = has_decayed(job_, job_.reference_sums[index_], match_.score) &&
                           newer_reference(job_, point_) != nullptr;
    const bool may_be_torn = job_.method.recover && job_.method.refinement == Refinement::icgn;
    const float misfit = job_.reference_sums[index_].misfit(match_.score);
    if (match_.is_examined || effort_.has_tried_itself || !(may_renew || may_be_torn) ||
        !has_worsened(point_, misfit)) {
      return Need::none;
    }
    return may_renew || misfit > 2 * harmless_misfit ? Need::usual : Need::slight;
  }

  /// A lost point may only have changed its look.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Need need_to_renew() const {
    return effort_.has_tried_itself || match_.is_good || match_.score < promising_score ||
                   newer_reference(job_, point_) == nullptr
               ? Need::none
               : Need::usual;
  }

  /// Pan, "Reliability-guided digital image correlation for image deformation measurement", Applied
  /// Optics 48(8), 2009, but with every point at the front taking its turn at once.
  CUDAVISION_HOST_DEVICE Need follow_neighbour(Attempt& attempt) {
    const int slot = best_neighbour();
    if (slot == Neighbours::slots) {
      return Need::none;
    }
    effort_.tried_neighbours |= 1U << slot;

    const int other = job_.neighbours[index_].of[slot];
    const Vector2 step = step_between(job_.points[other].origin, point_.origin);
    const Pose start = job_.matches[other].pose.carried(step);
    const Vector2 moved = step_between(point_.seen.pose.shift, start.shift);
    const bool is_beyond_search =
        fmaxf(fabsf(moved.x), fabsf(moved.y)) > static_cast<float>(job_.method.radius) ||
        are_unlike(job_, start.gradient, point_.seen.pose.gradient);
    if (is_loose(job_, index_) && !is_beyond_search) {
      return Need::none;
    }
    attempt = {index_,
               is_within_reach(job_, step.length()) ? Attempt::Source::neighbour
                                                    : Attempt::Source::far_neighbour,
               start, job_.matches[other].score, step.length()};
    const bool has_returned = job_.frame.number - job_.points[other].seen_in > 2;
    return !is_found_ && (is_beyond_search || has_returned) ? Need::sudden : Need::usual;
  }

  /// Its slot, or the number of slots if none is of use. A found point tries only a better
  /// neighbour that disagrees with it.
  CUDAVISION_HOST_DEVICE int best_neighbour() {
    // The nearest get the last attempts, since a wave reaches them last.
    const int slots =
        is_found_ || effort_.attempts >= 2 ? Neighbours::directions : Neighbours::slots;
    int best = Neighbours::slots;
    float least_doubt = INFINITY;
    unsigned renewed[1] = {};
    for_each_neighbour(group_, job_.neighbours[index_], 0, slots, [&](int slot, int other) {
      const Match theirs = job_.matches[other];
      const Vector2 step = step_between(job_.points[other].origin, point_.origin);
      if (!job_.is_found[other] || is_loose(job_, other)) {
        return;
      }
      const bool is_new = theirs.wave == job_.wave;
      renewed[0] |= is_new ? 1U << slot : 0;
      const bool is_of_use =
          (is_new || (effort_.tried_neighbours >> slot & 1) == 0) &&
          (!is_found_ ||
           (theirs.score > match_.score && !agree(job_, theirs.pose, match_.pose, step))) &&
          (effort_.attempts == 0 ||
           step_between(effort_.last_start, theirs.pose.carried(step).shift).length() > 0.5F);
      const float doubt = (1.01F - theirs.score) * step.length();
      if (is_of_use && doubt < least_doubt) {
        best = slot;
        least_doubt = doubt;
      }
    });
    group_.sum(renewed);
    effort_.tried_neighbours &= ~renewed[0];
    return group_.least(least_doubt == group_.least(least_doubt) ? best : Neighbours::slots);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float least_residual() const {
    float least = INFINITY;
    for_each_neighbour(group_, job_.neighbours[index_], 0, Neighbours::slots, [&](int, int other) {
      least = fminf(least, residual_of_neighbour(job_, index_, other));
    });
    return group_.least(least);
  }

  CUDAVISION_HOST_DEVICE void count_point() const {
    Tally& tally = *job_.tally;
    if (is_found_) {
      if (match_.wave > 0 && has_clear_speckle(job_, index_)) {
        atomic_add(tally.remade, 1);
      }
      return;
    }
    atomic_add(tally.missing, 1);
    const bool is_just_gone = point_.seen_in == job_.previous.number;
    if (is_just_gone || point_.seen_in > 0) {
      atomic_add(tally.gone, 1);
    }
    if (is_just_gone) {
      atomic_add(tally.just_gone, 1);
    }
  }

  CUDAVISION_HOST_DEVICE void record(const Attempt& attempt, Need need) {
    job_.attempts[atomic_add(job_.tally->planned, 1)] = attempt;
    constexpr int trouble_each = 8;
    if ((need == Need::sudden || (need == Need::usual && point_.trouble < 2 * trouble_each)) &&
        has_clear_speckle(job_, index_)) {
      atomic_add(job_.tally->urgent, 1);
    }
    if (effort_.attempts == 0 && need != Need::slight) {
      point_.trouble = min_of(point_.trouble + trouble_each, 4 * trouble_each);
    }
    ++effort_.attempts;
    effort_.has_tried_itself |= attempt.source == Attempt::Source::itself;
    effort_.last_start = attempt.start.shift;
  }

  const Group& group_;
  const Job& job_;
  int index_;
  TrackedPoint& point_;
  const Match& match_;
  bool is_found_;
  Effort effort_;
};

struct PlanAttempt {
  static constexpr double work = 3000;
  Job job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    if (job.reference_sums[index].pins_down(1)) {
      Planner<Group>(group, job, index).run();
    }
  }
};

}  // namespace cudavision::dic
