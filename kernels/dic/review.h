// SPDX-License-Identifier: LGPL-2.1-or-later
// Decides which matches to believe.
//
// A false match can score 0.97 on coarse speckle, but it does not lie on the surface that its
// neighbours describe. Westerweel and Scarano, "Universal outlier detection for PIV data",
// Experiments in Fluids 39, 2005, compare a vector with its neighbours' median. That fails beside a
// crack and under large strain, so here each neighbour votes, with both subsets' own deformations.
#pragma once

#include "kernels/dic/job.h"

namespace cudavision::dic {

/// Whether one point says much about another that far away.
CUDAVISION_HOST_DEVICE inline bool is_within_reach(const Job& job, float distance) {
  return distance < 3.5F * static_cast<float>(job.square.size);
}

/// Whether two poses lie on one smooth surface. `step` is from the one to the other, in the first
/// frame.
CUDAVISION_HOST_DEVICE inline bool agree(const Job& job, const Pose& one, const Pose& other,
                                         Vector2 step) {
  const Vector2 by_one = one.gradient * step;
  const Vector2 by_other = other.gradient * step;
  const Vector2 mismatch = step + step_between(one.shift, other.shift) - (by_one + by_other) * 0.5F;
  const float distance = step.length();
  // The trapezoid rule is exact for a parabola, but where strain varies it is seldom that simple.
  const float for_curvature = fminf(0.25F * (by_one - by_other).length(), 0.05F * distance);
  // A search alone knows of no deformation.
  const float for_search = job.method.refinement == Refinement::icgn ? 0 : 1 + 0.1F * distance;
  return mismatch.length() <= 0.6F + 0.02F * distance + for_curvature + for_search;
}

/// The ZNCC with the first frame over twice the subset's width, from a sample of its pixels.
template <class Group>
CUDAVISION_HOST_DEVICE float wider_score(const Group& group, const Job& job, int index) {
  constexpr int reach = 10;
  const int spacing = divide_up(job.square.size, reach + 1);
  const TrackedPoint& point = job.points[index];
  const Anchor anchor = Anchor::in_first_frame(point.origin);
  const AffineWarp warp = anchor.warp_to(point.origin, job.matches[index].pose);
  const Padded& frame = job.frame.pixels;
  const auto is_inside = [&](int x, int y) {
    return x >= 0 && y >= 0 && x < frame.width && y < frame.height;
  };
  const auto value = [](const Padded& picture, int x, int y) -> std::int64_t {
    return picture.crop({x, y}).at(0, 0);
  };

  std::int64_t sums[6] = {};
  auto& [count, f, g, ff, gg, fg] = sums;
  constexpr int side = 2 * reach + 1;
  for (int n = group.rank(); n < side * side; n += group.size()) {
    const int i = (n % side - reach) * spacing;
    const int j = (n / side - reach) * spacing;
    const int x = warp.x + i + static_cast<int>(rintf(warp.u(i, j)));
    const int y = warp.y + j + static_cast<int>(rintf(warp.v(i, j)));
    if (is_inside(anchor.x + i, anchor.y + j) && is_inside(x, y) &&
        job.region.at(anchor.x + i, anchor.y + j) > 0) {
      const std::int64_t before = value(job.first, anchor.x + i, anchor.y + j);
      const std::int64_t now = value(frame, x, y);
      ++count;
      f += before;
      g += now;
      ff += before * before;
      gg += now * now;
      fg += before * now;
    }
  }
  group.sum(sums);
  return static_cast<float>(count * fg - f * g) /
         (sqrtf(static_cast<float>(count * ff - f * f)) *
              sqrtf(static_cast<float>(count * gg - g * g)) +
          1);
}

/// A match stands out if it leaves this many times a neighbour's residual.
inline constexpr float outstanding_residual = 4;

/// Of the neighbour's match, if it is good, within reach and from no newer a reference. Else
/// infinite.
CUDAVISION_HOST_DEVICE inline float residual_of_neighbour(const Job& job, int index, int other) {
  if (!job.matches[other].is_good ||
      job.points[other].anchor.frame > job.points[index].anchor.frame ||
      !is_within_reach(job,
                       step_between(job.points[other].origin, job.points[index].origin).length())) {
    return INFINITY;
  }
  // As if it had this point's contrast, unless that flatters it.
  const float score = job.matches[other].score;
  return fmaxf(job.reference_sums[other].residual(score),
               job.reference_sums[index].residual(score));
}

/// Whether the match fits far worse than some neighbour's, with nothing to show that it is right.
/// Such a subset most likely lies across a crack or is partly hidden.
template <class Group>
CUDAVISION_HOST_DEVICE bool is_spoilt(const Group& group, const Job& job, int index) {
  const Match& match = job.matches[index];
  const Texture& texture = job.reference_sums[index];
  // A step that moves the centre by a pixel leaves about twice as much.
  constexpr float tolerable_misfit = 0.3F * 0.3F;
  constexpr float tolerable_shift = 0.5F;
  if (job.method.refinement != Refinement::icgn || texture.misfit(match.score) < tolerable_misfit ||
      (match.diagnosis != Diagnosis::even && match.diagnosis != Diagnosis::disputed)) {
    return false;
  }
  int counts[2] = {};
  int& cleaner = counts[0];
  int& predicting = counts[1];
  for_each_neighbour(group, job.neighbours[index], 0, Neighbours::slots, [&](int, int other) {
    if (outstanding_residual * residual_of_neighbour(job, index, other) <
        texture.residual(match.score)) {
      const Pose predicted = job.matches[other].pose.carried(
          step_between(job.points[other].origin, job.points[index].origin));
      ++cleaner;
      predicting +=
          step_between(predicted.shift, match.pose.shift).length() < tolerable_shift ? 1 : 0;
    }
  });
  group.sum(counts);
  return cleaner >= 2 && (match.diagnosis == Diagnosis::disputed || predicting == 0);
}

template <class Group>
CUDAVISION_HOST_DEVICE bool is_believable(const Group& group, const Job& job, int index) {
  const Match& match = job.matches[index];
  const Texture& texture = job.reference_sums[index];
  // Any less sure, and it would now and then be a pixel wrong.
  constexpr float largest_sigma = 0.3F;
  if (job.method.refinement != Refinement::none &&
      texture.variance(match.score) > largest_sigma * largest_sigma) {
    return false;
  }
  if (is_spoilt(group, job, index)) {
    return false;
  }
  if (match.is_vouched) {
    return true;
  }

  const TrackedPoint& point = job.points[index];
  int votes[2] = {};
  int& support = votes[0];
  int& against = votes[1];
  const auto vote = [&](int /*slot*/, int other) {
    const Vector2 step = step_between(point.origin, job.points[other].origin);
    const bool agrees = agree(job, match.pose, job.matches[other].pose, step);
    if (job.matches[other].is_good && is_within_reach(job, step.length())) {
      support += agrees ? 1 : 0;
      against += agrees ? 0 : 1;
    }
  };
  for_each_neighbour(group, job.neighbours[index], Neighbours::directions, Neighbours::slots, vote);
  group.sum(votes);
  if (support >= 3) {
    return true;
  }
  // Chosen points may well be on things that move apart.
  if (support < 2 && against >= (job.grid.step > 0 ? 2 : 5)) {
    return false;
  }
  // With few neighbours or none, the match must speak for itself.
  const bool is_as_good_as_ever =
      1 - match.score < fminf(1.5F * (1 - point.seen.score), 0.05F) + 0.003F;
  return is_as_good_as_ever ||
         texture.evidence(match.score) > 20 - 4 * static_cast<float>(support) ||
         wider_score(group, job, index) > 0.7F * match.score;
}

struct Review {
  static constexpr double work = 20000;
  Job job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    const bool is_found =
        job.matches[index].is_good && (!job.method.recover || is_believable(group, job, index));
    group.once([&] {
      job.is_found[index] = is_found;
      if (index == 0) {
        *job.tally = {};
      }
    });
  }
};

}  // namespace cudavision::dic
