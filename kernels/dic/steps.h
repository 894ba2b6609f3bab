// SPDX-License-Identifier: LGPL-2.1-or-later
// What happens to one point in one frame, on either back end.
#pragma once

#include "kernels/dic/icgn.h"
#include "kernels/dic/job.h"

namespace cudavision::dic {

/// Searches go this far beyond the frame. A subset that touches the edge then has scores all round
/// it, and one that has just left is seen to have left.
inline constexpr int search_overhang = 2;

/// Whether the subset lies within the outer edges of the frame's pixels.
CUDAVISION_HOST_DEVICE inline bool is_in_frame(const Job& job, const AffineWarp& warp) {
  return job.frame.bounds().grown(0.5F).contains(warp.bounds(job.square));
}

/// Where IC-GN may take a subset this frame: as far as the search goes, and then a little.
CUDAVISION_HOST_DEVICE inline Bounds range_of(const Job& job, const TrackedPoint& point) {
  const int drift = 4 + job.square.size / 4;
  return point.warp.bounds(job.square)
      .grown(static_cast<float>(job.method.radius + drift))
      .clipped(job.frame.bounds().grown(1));
}

/// The reference pixels, without their apron.
CUDAVISION_HOST_DEVICE inline imgproc::Samples pattern_of(const Job& job, int index,
                                                          const TrackedPoint& point) {
  const int size = job.square.size;
  if (job.subset_cache.data == nullptr) {
    return job.first.crop(
        {point.anchor_x + job.square.first(), point.anchor_y + job.square.first(), size, size});
  }
  const imgproc::Samples page{job.subset_cache.page(index), job.subset_cache.row_bytes, 0, 0,
                              job.frame.bytes};
  return page.crop({subset_apron, subset_apron, size, size});
}

template <class Pixel>
CUDAVISION_HOST_DEVICE Subset<Pixel> subset_of(const Job& job, int index,
                                               const TrackedPoint& point) {
  const imgproc::Samples pattern = pattern_of(job, index, point);
  const int stride = pattern.row_stride / static_cast<int>(sizeof(Pixel));
  return {reinterpret_cast<const Pixel*>(pattern.data) - job.square.first() * (stride + 1), stride};
}

/// Makes the frame the reference of a point: of any in the first frame, and later of a found one.
template <class Pixel, class Group>
CUDAVISION_HOST_DEVICE void take_subset(const Group& group, const Job& job, int index) {
  if (!job.is_first && !job.measurements[index].found()) {
    return;
  }
  TrackedPoint point = job.points[index];
  const float x = point.offset_x + point.warp.u(point.offset_x, point.offset_y);
  const float y = point.offset_y + point.warp.v(point.offset_x, point.offset_y);
  const Square& square = job.square;
  if (!job.is_first) {
    const auto nearest_that_fits = [&](int whole, float part, int size) {
      return replicate(whole + static_cast<int>(rintf(part)) + square.first(),
                       size - square.size + 1) -
             square.first();
    };
    point.anchor_x = nearest_that_fits(point.warp.x, x, job.frame.width);
    point.anchor_y = nearest_that_fits(point.warp.y, y, job.frame.height);
    point.offset_x = static_cast<float>(point.warp.x - point.anchor_x) + x;
    point.offset_y = static_cast<float>(point.warp.y - point.anchor_y) + y;
    point.warp = {point.anchor_x, point.anchor_y};
  }

  ReferenceSums reference;
  if (is_in_frame(job, point.warp)) {
    const Subset<Pixel> subset{job.frame.at<Pixel>(point.anchor_x, point.anchor_y),
                               job.frame.row_bytes / static_cast<int>(sizeof(Pixel))};
    reference = sum_reference(group, subset, square);
    if (job.subset_cache.data != nullptr) {
      const int corner = square.first() - subset_apron;
      auto* page = reinterpret_cast<Pixel*>(job.subset_cache.page(index));
      const int stride = job.subset_cache.row_bytes / static_cast<int>(sizeof(Pixel));
      for (int n = group.rank(); n < stride * job.subset_cache.rows; n += group.size()) {
        page[n] = *subset.at(corner + n % stride, corner + n / stride);
      }
    }
  }
  group.sync();
  if (group.rank() == 0) {
    job.points[index] = point;
    job.reference_sums[index] = reference;
    if (job.is_first) {
      job.measurements[index] =
          reference.pins_down(1) ? Measurement{.u = 0, .v = 0, .score = 1} : Measurement{};
    }
  }
}

/// Writes the point's query, and asks for the tiles of the spline that it may need.
CUDAVISION_HOST_DEVICE inline void aim_search(const Job& job, int index) {
  if (!job.reference_sums[index].pins_down(1)) {
    job.queries[index] = {};
    return;
  }
  const TrackedPoint& point = job.points[index];
  const int corner = job.square.first() + search_overhang;
  job.queries[index] = {
      pattern_of(job, index, point),
      job.frame.crop({-search_overhang, -search_overhang, job.frame.width + 2 * search_overhang,
                      job.frame.height + 2 * search_overhang}),
      point.warp.x + corner, point.warp.y + corner, job.method.radius};
  if (job.method.refinement != Refinement::icgn) {
    return;
  }

  const Spline& spline = job.spline;
  const Bounds taps = range_of(job, point).grown(spline_taps / 2.0F + 1);
  const auto tile_at = [](float position, int tile_size, int tiles) {
    return replicate((static_cast<int>(position) + Spline::apron) / tile_size, tiles);
  };
  const int left = tile_at(taps.left, Spline::tile_width, spline.tiles_across);
  const int right = tile_at(taps.right, Spline::tile_width, spline.tiles_across);
  const int bottom = tile_at(taps.bottom, Spline::tile_height, spline.tiles_down);
  for (int y = tile_at(taps.top, Spline::tile_height, spline.tiles_down); y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      spline.tiles_needed[y * spline.tiles_across + x] = 1;
    }
  }
}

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

CUDAVISION_HOST_DEVICE inline bool is_found(const Job& job, int index, const Fit& fit) {
  return fit.settled && fit.score >= job.method.min_score && is_in_frame(job, fit.warp) &&
         job.reference_sums[index].pins_down(fit.score);
}

/// Writes the measurement. A lost point stays as it was.
CUDAVISION_HOST_DEVICE inline void conclude(const Job& job, int index, const Fit& fit) {
  Measurement measurement{.score = fit.score};
  if (is_found(job, index, fit)) {
    TrackedPoint& point = job.points[index];
    const AffineWarp& warp = fit.warp;
    measurement.u =
        warp.x - point.origin.x + point.offset_x + warp.u(point.offset_x, point.offset_y);
    measurement.v =
        warp.y - point.origin.y + point.offset_y + warp.v(point.offset_x, point.offset_y);
    point.warp = warp;
    point.warp.recentre();
  }
  job.measurements[index] = measurement;
}

CUDAVISION_HOST_DEVICE inline void locate_by_peak(const Job& job, int index) {
  const correlation::Peak& peak = job.peaks[index];
  if (!peak.exists()) {
    conclude(job, index, {});
    return;
  }
  const correlation::PeakFit top = job.method.refinement == Refinement::peak
                                       ? correlation::fit_peak(peak)
                                       : correlation::PeakFit{.score = peak.score()};
  conclude(job, index,
           {moved_to({}, job, peak, top), top.score, peak.is_local_maximum() && top.score > 0});
}

/// IC-GN for a point. Its back end makes the WarpedSums, so that many threads
/// can share those while one runs this. The spline must be ready in the tiles that aim_search asked
/// for.
class Refiner {
 public:
  CUDAVISION_HOST_DEVICE Refiner(const Job& job, int index)
      : problem_{job.square, job.reference_sums[index],
                 job.peaks[index].exists() ? range_of(job, job.points[index]) : Bounds{},
                 job.method.min_score},
        solver_(problem_, job.spline,
                moved_to(job.points[index].warp, job, job.peaks[index],
                         correlation::fit_peak(job.peaks[index]))),
        has_moved_(job.peaks[index].x != job.queries[index].x ||
                   job.peaks[index].y != job.queries[index].y) {
    retry_if_lost(job, index);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_busy() const { return solver_.is_busy(); }

  /// What to compare next.
  template <class Pixel>
  [[nodiscard]] CUDAVISION_HOST_DEVICE Pairing<Pixel> pairing(const Subset<Pixel>& subset,
                                                              const Spline& spline) const {
    return {subset, problem_.reference.pivot, spline, solver_.frame_pivot(), solver_.fit().warp};
  }

  CUDAVISION_HOST_DEVICE void take(const Job& job, int index, const WarpedSums& sums) {
    solver_.take(problem_, sums);
    retry_if_lost(job, index);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE const Fit& best() const {
    return !is_retry_ || solver_.fit().score > first_.score ? solver_.fit() : first_;
  }

 private:
  /// The search knows nothing of the warp, so it misses a subset that has turned or stretched far.
  /// If it leads nowhere, the point may still be near its last position.
  CUDAVISION_HOST_DEVICE void retry_if_lost(const Job& job, int index) {
    if (!is_busy() && !is_retry_ && has_moved_ && solver_.fit().score < problem_.min_score) {
      is_retry_ = true;
      first_ = solver_.fit();
      solver_ = GaussNewton(problem_, job.spline, job.points[index].warp);
    }
  }

  Problem problem_;
  GaussNewton solver_;
  Fit first_;
  bool has_moved_;
  bool is_retry_ = false;
};

}  // namespace cudavision::dic
