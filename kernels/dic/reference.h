// SPDX-License-Identifier: LGPL-2.1-or-later
// A point's reference: taking its subset from a frame, cut to the region, and reading it.
//
// A cut subset keeps the pixels that the point can see in a straight line through the region, so
// none from the far side of a slit. Compare Blaber, Adair and Antoniou, "Ncorr: open-source 2D
// digital image correlation Matlab software", Experimental Mechanics 55, 2015.
#pragma once

#include "kernels/core/border.h"
#include "kernels/dic/job.h"

namespace cudavision::dic {

/// Whether the subset lies within the outer edges of the frame's pixels.
CUDAVISION_HOST_DEVICE inline bool is_in_frame(const Job& job, const AffineWarp& warp) {
  return job.frame.pixels.bounds().grown(0.5F).contains(warp.bounds(job.square));
}

/// For a subset from the frame in which the point was last found.
CUDAVISION_HOST_DEVICE inline Anchor anchor_where_seen(const Job& job, const TrackedPoint& point) {
  const Square& square = job.square;
  const auto nearest_that_fits = [&](double position, int size) {
    return replicate(static_cast<int>(rint(position)) + square.first(), size - square.size + 1) -
           square.first();
  };
  const Pose& pose = point.seen.pose;
  const Point position{point.origin.x + pose.shift.x, point.origin.y + pose.shift.y};
  const int x = nearest_that_fits(position.x, job.first.width);
  const int y = nearest_that_fits(position.y, job.first.height);
  return {point.seen_in,      x, y, step_between({1.0 * x, 1.0 * y}, position), pose.gradient,
          point.seen.variance};
}

CUDAVISION_HOST_DEVICE inline SubsetMask stored_mask(const Job& job, int index,
                                                     MaskStore::Slot slot) {
  return {job.masks.words(index, slot), job.masks.words_per_column, -job.square.first(),
          -job.square.first()};
}

/// Writes the mask of a subset at `anchor`. It leaves out pixels whose slopes reach outside too.
template <class Group>
CUDAVISION_HOST_DEVICE SubsetMask cut_to_region(const Group& group, const Job& job, int index,
                                                const Anchor& anchor, MaskStore::Slot slot) {
  if (job.masks.data == nullptr) {
    return {};
  }
  const Vector2 origin = step_between({}, job.points[index].origin);
  const Matrix2 to_first = anchor.gradient.inverse();
  const Square& square = job.square;
  unsigned left_out[1] = {};
  for (int n = group.rank(); n < job.masks.words_per_mask; n += group.size()) {
    const int x = square.first() + n / job.masks.words_per_column;
    const int top = square.first() + n % job.masks.words_per_column * SubsetMask::word_bits;
    std::uint32_t word = 0;
    for (int bit = 0; bit < SubsetMask::word_bits && top + bit <= square.last(); ++bit) {
      const Vector2 step =
          to_first *
          (Vector2{static_cast<float>(x), static_cast<float>(top + bit)} - anchor.offset);
      const bool counts = job.region.at(origin.x + step.x, origin.y + step.y) > subset_apron &&
                          job.region.is_clear(origin.x, origin.y, step.x, step.y);
      word |= (counts ? 1U : 0U) << bit;
      left_out[0] += counts ? 0 : 1;
    }
    job.masks.words(index, slot)[n] = word;
  }
  group.sum(left_out);
  group.sync();
  return left_out[0] > 0 ? stored_mask(job, index, slot) : SubsetMask{};
}

CUDAVISION_HOST_DEVICE inline MaskStore::Slot slot_of(const Anchor& anchor) {
  return anchor.frame == 0 ? MaskStore::of_first : MaskStore::of_page;
}

CUDAVISION_HOST_DEVICE inline Pattern pattern_of(const Job& job, int index) {
  const TrackedPoint& point = job.points[index];
  const SubsetMask mask =
      point.is_cut ? stored_mask(job, index, slot_of(point.anchor)) : SubsetMask{};
  if (point.anchor.frame == 0) {
    return Pattern::in(job.first, point.anchor.x, point.anchor.y, job.square, mask);
  }
  const SubsetCache& cache = job.subset_cache;
  const int to_centre = subset_apron - job.square.first();
  return {cache.page(index) + to_centre * (cache.row_bytes + job.first.bytes), cache.row_bytes,
          job.first.bytes, job.square, mask};
}

/// Makes the subset at `anchor` in `frame` the point's reference.
template <class Group>
CUDAVISION_HOST_DEVICE void take_subset(const Group& group, const Job& job, int index,
                                        const Padded& frame, const Anchor& anchor) {
  AffineReferenceSums sums;
  SubsetMask mask;
  if (is_in_frame(job, {anchor.x, anchor.y})) {
    mask = cut_to_region(group, job, index, anchor, slot_of(anchor));
    const Pattern pattern = Pattern::in(frame, anchor.x, anchor.y, job.square, mask);
    sums = sum_reference<AffineWarp::parameters>(group, pattern);
    sums.is_lopsided &= mask.words == nullptr;
    if (anchor.frame > 0) {
      const SubsetCache& cache = job.subset_cache;
      const int corner = job.square.first() - subset_apron;
      const std::uint8_t* from = frame.crop({anchor.x + corner, anchor.y + corner}).data;
      std::uint8_t* page = cache.page(index);
      group.for_each(cache.row_bytes, cache.rows, [&](int x, int y) {
        page[y * cache.row_bytes + x] = from[y * frame.row_bytes + x];
      });
    }
  }
  group.once([&] {
    TrackedPoint& point = job.points[index];
    point.anchor = anchor;
    point.seen.warp = anchor.warp_to(point.origin, point.seen.pose);
    point.accepted_misfit = 0;
    point.diagnosis = Diagnosis::even;
    point.is_cut = mask.words != nullptr;
    job.reference_sums[index] = sums;
  });
  group.sync();
}

/// Takes note of the point's match in the frame before, unless that has been done.
CUDAVISION_HOST_DEVICE inline void remember(const Job& job, int index) {
  TrackedPoint& point = job.points[index];
  if (job.is_found[index] && point.seen_in != job.previous.number) {
    point.seen = job.matches[index];
    point.seen.warp.recentre();
    point.seen_in = job.previous.number;
  }
}

/// In the first frame for every point, and later for those that the frame before had.
struct TakeSubset {
  Job job;

  template <class Group>
  CUDAVISION_HOST_DEVICE void operator()(const Group& group, int index) const {
    const bool is_first = job.frame.number == 0;
    if (!is_first) {
      if (!job.is_found[index]) {
        return;
      }
      group.once([&] { remember(job, index); });
      group.sync();
    }
    const TrackedPoint& point = job.points[index];
    take_subset(group, job, index, is_first ? job.first : job.previous.pixels,
                is_first ? Anchor::in_first_frame(point.origin) : anchor_where_seen(job, point));
    if (is_first && group.rank() == 0) {
      const Vector2 origin = step_between({}, point.origin);
      if (job.region.at(origin.x, origin.y) == 0) {
        job.reference_sums[index] = {};
      }
      job.is_found[index] = job.reference_sums[index].pins_down(1);
      job.matches[index] = point.seen;
      job.matches[index].score = job.is_found[index] ? 1 : 0;
    }
  }
};

}  // namespace cudavision::dic
