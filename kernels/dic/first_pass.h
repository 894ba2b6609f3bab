// SPDX-License-Identifier: LGPL-2.1-or-later
// Each point's own search near where it was last found, and the fit that follows.
#pragma once

#include "kernels/core/steps.h"
#include "kernels/dic/fit.h"
#include "kernels/dic/reference.h"

namespace cudavision::dic {

/// Searches go this far beyond the frame. A subset that touches the edge then has scores all round
/// it, and one that has just left is seen to have left.
inline constexpr int search_overhang = 2;

/// How far IC-GN may take a subset from its start.
CUDAVISION_HOST_DEVICE inline int drift_of(const Square& square) { return 4 + square.size / 4; }

/// Where the subset may go in this pass: as far as the search goes, and then a little.
CUDAVISION_HOST_DEVICE inline Bounds range_of(const Job& job, const TrackedPoint& point) {
  return point.seen.warp.bounds(job.square)
      .grown(static_cast<float>(job.method.radius + drift_of(job.square)))
      .clipped(job.frame.pixels.bounds().grown(1));
}

/// Asks for the tiles of the spline that values in `range` need.
CUDAVISION_HOST_DEVICE inline void mark_tiles(const Spline& spline, const Bounds& range) {
  const Bounds taps = range.grown(spline_taps / 2.0F + 1);
  const auto tile_at = [](float position, int tile_size, int tiles) {
    return replicate((static_cast<int>(position) + Spline::apron) / tile_size, tiles);
  };
  const int left = tile_at(taps.left, Spline::tile_width, spline.tiles_across);
  const int right = tile_at(taps.right, Spline::tile_width, spline.tiles_across);
  const int bottom = tile_at(taps.bottom, Spline::tile_height, spline.tiles_down);
  for (int y = tile_at(taps.top, Spline::tile_height, spline.tiles_down); y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      atomic_set(spline.tiles_needed[y * spline.tiles_across + x]);
    }
  }
}

/// Whether two deformations are too unlike for a search with the one to find the other.
CUDAVISION_HOST_DEVICE inline bool are_unlike(const Job& job, const Matrix2& one,
                                              const Matrix2& other) {
  constexpr float most_at_corner = 2;
  return one.distance_to(other) * static_cast<float>(job.square.last()) > most_at_corner;
}

/// A subset that has turned or stretched far is sought by its look in the frame before.
CUDAVISION_HOST_DEVICE inline bool is_sought_as_last_seen(const Job& job,
                                                          const TrackedPoint& point) {
  const AffineWarp& warp = point.seen.warp;
  return job.method.recover && job.method.refinement == Refinement::icgn &&
         point.seen_in == job.previous.number &&
         are_unlike(job, {1 + warp.ux, warp.uy, warp.vx, 1 + warp.vy}, {}) &&
         is_in_frame(job, {warp.x, warp.y});
}

struct AimSearch {
  static constexpr double work = 500;
  Job job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    remember(job, index);
    TrackedPoint& point = job.points[index];
    point.trouble = max_of(point.trouble - 1, 0);
    const Texture& texture = job.reference_sums[index];
    if (!texture.pins_down(1)) {
      job.queries[index] = {};
      return;
    }
    // One bad frame must not excuse all later ones.
    point.accepted_misfit = fminf(point.accepted_misfit, 2 * texture.misfit(point.seen.score));

    const AffineWarp& warp = point.seen.warp;
    const Pattern pattern = is_sought_as_last_seen(job, point)
                                ? Pattern::in(job.previous.pixels, warp.x, warp.y, job.square)
                                : pattern_of(job, index);
    const Padded& frame = job.frame.pixels;
    const int corner = job.square.first() + search_overhang;
    job.queries[index] = {
        pattern.samples(),
        frame.crop({-search_overhang, -search_overhang, frame.width + 2 * search_overhang,
                    frame.height + 2 * search_overhang}),
        warp.x + corner, warp.y + corner, job.method.radius};
    if (job.method.refinement == Refinement::icgn) {
      mark_tiles(job.spline, range_of(job, point));
    }
  }
};

/// `warp` moved to where the search found the subset, and then by `fit`.
CUDAVISION_HOST_DEVICE inline AffineWarp moved_to(AffineWarp warp, const Job& job,
                                                  const correlation::Peak& peak,
                                                  const correlation::PeakFit& fit) {
  warp.x = peak.x - job.square.first() - search_overhang;
  warp.y = peak.y - job.square.first() - search_overhang;
  // A quadratic's top is off centre even where the pictures are the same.
  const bool is_exact = peak.score() == 1;
  warp.u0 = is_exact ? 0 : fit.dx;
  warp.v0 = is_exact ? 0 : fit.dy;
  return warp;
}

/// A tear that moves the centre by a pixel leaves several times as much.
inline constexpr float harmless_misfit = 0.25F * 0.25F;

/// Whether a match fits clearly worse than the last one that was examined.
CUDAVISION_HOST_DEVICE inline bool has_worsened(const TrackedPoint& point, float misfit) {
  return misfit > fmaxf(harmless_misfit, 1.3F * point.accepted_misfit);
}

CUDAVISION_HOST_DEVICE inline Match match_of(const Job& job, const Point& origin,
                                             const Anchor& anchor, const PatternFit& fitted) {
  const Fit& fit = fitted.fit;
  Match match{anchor.pose_of(origin, fit.warp), fit.warp, fit.score};
  match.wave = job.wave;
  match.is_good = fitted.is_good(job.method.min_score) && is_in_frame(job, fit.warp);
  if (match.is_good) {
    constexpr float of_rounding = 1.0F / 12;
    match.variance = job.method.refinement == Refinement::none
                         ? anchor.variance + of_rounding
                         : anchor.variance + fitted.texture.variance(fit.score);
  }
  return match;
}

CUDAVISION_HOST_DEVICE inline void conclude(const Job& job, int index, const PatternFit& fitted) {
  const TrackedPoint& point = job.points[index];
  Match match = match_of(job, point.origin, point.anchor, fitted);
  match.diagnosis =
      has_worsened(point, fitted.texture.misfit(match.score)) ? Diagnosis::even : point.diagnosis;
  job.matches[index] = match;
  job.is_found[index] = match.is_good;
}

CUDAVISION_HOST_DEVICE inline void conclude(const Job& job, int index, const Fit& fit) {
  conclude(job, index, PatternFit{fit, job.reference_sums[index]});
}

struct LocateByPeak {
  static constexpr double work = 300;
  Job job;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const correlation::Peak& peak = job.peaks[index];
    if (!peak.exists()) {
      conclude(job, index, Fit{});
      return;
    }
    const correlation::PeakFit top = job.method.refinement == Refinement::peak
                                         ? correlation::fit_peak(peak)
                                         : correlation::PeakFit{.score = peak.score()};
    conclude(
        job, index,
        Fit{moved_to({}, job, peak, top), top.score, peak.is_local_maximum() && top.score > 0});
  }
};

/// Affine IC-GN for a point. Its caller makes the sums, so that many threads can share those while
/// one runs this. The spline must be ready in the tiles that AimSearch asked for.
class Refiner {
 public:
  CUDAVISION_HOST_DEVICE Refiner(const Job& job, int index)
      : problem_{job.square, job.reference_sums[index],
                 job.peaks[index].exists() ? range_of(job, job.points[index]) : Bounds{},
                 job.method.min_score},
        solver_(problem_, job.spline, start_of(job, job.points[index], job.peaks[index])),
        has_moved_(job.peaks[index].x != job.queries[index].x ||
                   job.peaks[index].y != job.queries[index].y) {
    retry_if_lost(job, index);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_busy() const { return solver_.is_busy(); }
  [[nodiscard]] CUDAVISION_HOST_DEVICE const GaussNewton<AffineWarp>& solver() const {
    return solver_;
  }

  /// What to compare next.
  template <class Pixel>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pairing<Pixel> pairing(const Subset<Pixel>& subset,
                                                              const Spline& spline) const {
    return {subset, problem_.reference.pivot, spline, solver_.frame_pivot(), solver_.fit().warp};
  }

  CUDAVISION_HOST_DEVICE void take(const Job& job, int index, const AffineSums& sums) {
    solver_.take(problem_, sums);
    retry_if_lost(job, index);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE const Fit& best() const {
    return !is_retry_ || solver_.fit().score > first_.score ? solver_.fit() : first_;
  }

 private:
  CUDAVISION_HOST_DEVICE static AffineWarp start_of(const Job& job, const TrackedPoint& point,
                                                    const correlation::Peak& peak) {
    const AffineWarp& last = point.seen.warp;
    AffineWarp start = moved_to(last, job, peak, correlation::fit_peak(peak));
    if (is_sought_as_last_seen(job, point)) {
      start.u0 += last.u0;
      start.v0 += last.v0;
    }
    return start;
  }

  /// The search knows nothing of the warp, so it can miss a subset that has turned or stretched.
  /// If it leads nowhere, the point may still be near its last position.
  CUDAVISION_HOST_DEVICE void retry_if_lost(const Job& job, int index) {
    if (!is_busy() && !is_retry_ && has_moved_ && solver_.fit().score < problem_.min_score) {
      is_retry_ = true;
      first_ = solver_.fit();
      solver_ = GaussNewton<AffineWarp>(problem_, job.spline, job.points[index].seen.warp);
    }
  }

  Problem<AffineWarp::parameters> problem_;
  GaussNewton<AffineWarp> solver_;
  Fit first_;
  bool has_moved_;
  bool is_retry_ = false;
};

struct FitCutSubset {
  static constexpr bool skips_most = true;
  Job job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    if (!job.points[index].is_cut) {
      return;
    }
    const Pattern pattern = pattern_of(job, index);
    const int pivot = job.reference_sums[index].pivot;
    Refiner refiner(job, index);
    while (refiner.is_busy()) {
      refiner.take(job, index, compare(group, pattern, pivot, job.spline, refiner.solver()));
    }
    group.once([&] { conclude(job, index, refiner.best()); });
  }
};

/// An affine fit that scores this much is near enough for another to start from.
inline constexpr float promising_score = 0.5F;

struct FitQuadratic {
  Job job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    const float score = job.matches[index].score;
    if (score < promising_score) {
      return;
    }
    const PatternFit fitted = fit_pattern<QuadraticWarp>(
        group, pattern_of(job, index), job.spline, job.matches[index].warp,
        range_of(job, job.points[index]), job.method.min_score);
    if (improves(fitted, score)) {
      group.once([&] { conclude(job, index, fitted); });
    }
  }
};

}  // namespace cudavision::dic
