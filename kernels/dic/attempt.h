// SPDX-License-Identifier: LGPL-2.1-or-later
// Carries out an Attempt: fits the point from its start, examines the fit, and changes the point's
// reference if another does clearly better.
//
// Each new reference adds its error to all later frames, so a point takes one only when its score
// has decayed and the newer subset is seen to help. It goes back to the first frame when it can.
// Compare Pan, Wu and Xia, "Incremental calculation for large deformation measurement using
// reliability-guided digital image correlation", Optics and Lasers in Engineering 50(4), 2012.
#pragma once

#include "kernels/dic/plan.h"
#include "kernels/dic/quadrants.h"

namespace cudavision::dic {

/// Where any of the point's subsets may go.
CUDAVISION_HOST_DEVICE inline Bounds range_of(const Job& job, const Attempt& attempt) {
  const Point& origin = job.points[attempt.index].origin;
  const auto x = static_cast<float>(fmin(fmax(origin.x + attempt.start.shift.x, -1e6), 1e6));
  const auto y = static_cast<float>(fmin(fmax(origin.y + attempt.start.shift.y, -1e6), 1e6));
  return Bounds{x, y, x, y}
      .grown(static_cast<float>(job.square.size + drift_of(job.square)))
      .clipped(job.frame.pixels.bounds().grown(1));
}

struct MarkAttemptTiles {
  static constexpr double work = 500;
  Job job;

  CUDAVISION_HOST_DEVICE void operator()(int number) const {
    mark_tiles(job.spline, range_of(job, job.attempts[number]));
  }
};

/// Every member of the group has one, and they all come to the same conclusions.
template <class Group>
class AttemptRun {
 public:
  CUDAVISION_HOST_DEVICE AttemptRun(const Group& group, const Job& job, const Attempt& attempt)
      : group_(group),
        job_(job),
        attempt_(attempt),
        index_(attempt.index),
        point_(job.points[attempt.index]),
        range_(range_of(job, attempt)) {}

  CUDAVISION_HOST_DEVICE void run() {
    Trial best{pattern_of(job_, index_), point_.anchor};
    fit(best, attempt_.start);
    const bool is_automatic = job_.reference == Reference::automatic;
    if (is_automatic && point_.anchor.frame > 0 &&
        has_decayed(job_, best.fitted.texture, best.match.score)) {
      const Trial first = try_subset(job_.first, Anchor::in_first_frame(point_.origin), best);
      if (first.match.is_good && first.match.score > best.match.score) {
        best = first;
      }
    }

    Trial newer;
    if (const Padded* frame = newer_reference(job_, point_);
        frame != nullptr && has_decayed(job_, best.fitted.texture, best.match.score)) {
      newer = try_subset(*frame, anchor_where_seen(job_, point_), best);
      constexpr float clearly_less = 0.6F;
      newer.match.is_good &= 1 - newer.match.score < clearly_less * (1 - best.match.score);
    }

    const bool is_suspect = job_.method.recover && best.match.is_good &&
                            has_worsened(point_, best.fitted.texture.misfit(best.match.score));
    const Examination found =
        is_suspect || newer.match.is_good ? examine(best) : Examination{point_.diagnosis};
    // A subset with a crack or a hand in it would match well from then on, and be wrong.
    const bool is_uneven =
        found.diagnosis == Diagnosis::patchy || found.diagnosis == Diagnosis::disputed;
    const bool stands_out = best.fitted.residual() > usual_residual();
    if (newer.match.is_good && !found.has_clean_part && !(is_uneven && stands_out)) {
      conclude(newer, Diagnosis::even, true);
    } else {
      conclude(best, job_.method.recover ? found.diagnosis : Diagnosis::even,
               is_suspect || attempt_.source == Attempt::Source::itself);
    }
  }

 private:
  struct Trial {
    Pattern pattern = {};
    Anchor anchor = {};
    const Padded* new_frame = nullptr;  ///< Null for the reference that the point has.
    PatternFit fitted = {};
    Match match = {};
  };

  [[nodiscard]] CUDAVISION_HOST_DEVICE float usual_residual() const {
    return outstanding_residual * attempt_.least_residual;
  }

  CUDAVISION_HOST_DEVICE void fit(Trial& trial, const Pose& start) const {
    const float min_score = job_.method.min_score;
    trial.fitted = fit_pattern<AffineWarp>(group_, trial.pattern, job_.spline,
                                           trial.anchor.warp_to(point_.origin, start), range_,
                                           fminf(min_score, promising_score));
    const Fit affine = trial.fitted.fit;
    if (job_.method.shape == Shape::quadratic && affine.score >= promising_score) {
      const PatternFit bent = fit_pattern<QuadraticWarp>(group_, trial.pattern, job_.spline,
                                                         affine.warp, range_, min_score);
      trial.fitted = improves(bent, affine.score) ? bent : trial.fitted;
    }
    trial.match = match_of(job_, point_.origin, trial.anchor, trial.fitted);
    if (trial.fitted.texture.is_lopsided && trial.pattern.mask.words == nullptr) {
      trial.match.is_good &=
          step_between(start.shift, trial.match.pose.shift).length() < max_lopsided_drift;
    }
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Trial try_subset(const Padded& frame, const Anchor& anchor,
                                                        const Trial& so_far) const {
    const auto slot = anchor.frame == 0 ? MaskStore::of_first : MaskStore::of_trial;
    Trial trial{Pattern::in(frame, anchor.x, anchor.y, job_.square,
                            cut_to_region(group_, job_, index_, anchor, slot)),
                anchor, &frame};
    fit(trial, so_far.match.is_good ? so_far.match.pose : attempt_.start);
    return trial;
  }

  CUDAVISION_HOST_DEVICE Examination examine(Trial& trial) const {
    if (trial.match.score < promising_score) {
      return {};
    }
    const Examination found = examine_quadrants(group_, trial.pattern, trial.fitted,
                                                usual_residual(), job_.spline, range_);
    if (found.diagnosis == Diagnosis::curved && job_.method.recover) {
      trial.match = match_of(job_, point_.origin, trial.anchor, found.quadratic);
    }
    return found;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_vouched_for(const Trial& trial) const {
    const Match& match = trial.match;
    const float strayed = step_between(attempt_.start.shift, match.pose.shift).length();
    const float strain_change = attempt_.start.gradient.distance_to(match.pose.gradient);
    // From a wrong start, coarse speckle often has some fair match nearby.
    const bool is_strong = trial.fitted.texture.evidence(match.score) > 12;
    constexpr float large_change = 0.3F;
    if (!is_strong && strain_change > large_change) {
      return false;
    }
    switch (attempt_.source) {
      case Attempt::Source::neighbour:
        return strayed <
                   0.6F + (0.02F + fminf(strain_change, large_change) / 2) * attempt_.distance &&
               (is_strong || 1 - match.score < 2 * (1 - attempt_.source_score) + 0.01F);
      case Attempt::Source::seed:
        return strayed < 0.1F * static_cast<float>(job_.square.size) + 1;
      case Attempt::Source::itself:
        return job_.matches[index_].is_vouched && strayed < 1;
      case Attempt::Source::far_neighbour:
        break;
    }
    return false;
  }

  CUDAVISION_HOST_DEVICE void conclude(Trial& trial, Diagnosis diagnosis, bool is_fresh) const {
    const Match old = job_.matches[index_];
    Match& match = trial.match;
    match.is_good &= diagnosis != Diagnosis::torn;
    match.is_vouched = match.is_good && is_vouched_for(trial);
    match.is_examined = true;
    match.diagnosis = diagnosis;
    if (job_.method.refinement == Refinement::none) {
      match.pose.shift = {rint(match.pose.shift.x), rint(match.pose.shift.y)};
    }

    const bool is_same_place = step_between(old.pose.shift, match.pose.shift).length() < 0.5F;
    const bool brings_news = trial.new_frame != nullptr || diagnosis == Diagnosis::curved;
    bool replaces = false;
    if (!match.is_good) {
      replaces =
          old.is_good ? diagnosis == Diagnosis::torn && is_same_place : match.score > old.score;
    } else if (job_.is_found[index_]) {
      replaces = match.score > old.score && (brings_news || !is_same_place);
    } else {
      replaces = !old.is_good || match.is_vouched || match.score > old.score + 0.001F;
    }

    replaces = replaces && (job_.method.recover || trial.new_frame != nullptr);

    const bool changes_reference = replaces && match.is_good && trial.new_frame != nullptr;
    if (changes_reference) {
      take_subset(group_, job_, index_, *trial.new_frame, trial.anchor);
    }
    group_.once([&] {
      if (replaces) {
        job_.matches[index_] = match;
      }
      Match& kept = job_.matches[index_];
      if (kept.is_good && (replaces || is_same_place)) {
        kept.is_examined = true;
        kept.diagnosis = diagnosis;
        if (is_fresh) {
          // A first pass cannot see these, and they can change while the score does not.
          const Texture& texture = job_.reference_sums[index_];
          const bool needs_watching =
              diagnosis == Diagnosis::curved ||
              (diagnosis == Diagnosis::patchy && texture.residual(kept.score) > usual_residual());
          TrackedPoint& point = job_.points[index_];
          point.accepted_misfit = needs_watching ? 0 : texture.misfit(kept.score);
          point.diagnosis = needs_watching ? Diagnosis::even : diagnosis;
        }
      }
    });
  }

  const Group& group_;
  const Job& job_;
  const Attempt& attempt_;
  int index_;
  const TrackedPoint& point_;
  Bounds range_;
};

struct MakeAttempt {
  /// In passes over the subset: three references, the quarters and a quadratic, each to the end.
  static constexpr double most_passes = 13 * max_iterations;
  Job job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int number) const {
    AttemptRun<Group>(group, job, job.attempts[number]).run();
  }
};

}  // namespace cudavision::dic
