// SPDX-License-Identifier: LGPL-2.1-or-later
// One frame's work, and the steps of it that each back end provides in its own way.
#pragma once

#include "kernels/correlation/search.h"
#include "kernels/dic/dic.h"
#include "kernels/dic/neighbours.h"
#include "kernels/dic/point.h"
#include "kernels/dic/reference_sums.h"

namespace cudavision::dic {

/// A page for each point, with its subset from a later frame than the first.
struct SubsetCache {
  std::uint8_t* data = nullptr;  ///< Null until a point may need one.
  int row_bytes = 0;
  int rows = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* page(int index) const {
    return data + std::ptrdiff_t{index} * rows * row_bytes;
  }
};

/// The words of each point's SubsetMasks.
struct MaskStore {
  /// For the subset in the first frame, in the point's page, and one that is being tried.
  enum Slot { of_first, of_page, of_trial, slots };

  std::uint32_t* data = nullptr;  ///< Null without a region.
  int words_per_column = 0;
  int words_per_mask = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint32_t* words(int index, Slot slot) const {
    return data + (std::ptrdiff_t{index} * slots + slot) * words_per_mask;
  }
};

/// Which of the grid's points near a point it can see through the region.
struct Sight {
  static constexpr int radius = 3;  ///< In steps of the grid.
  static constexpr int side = 2 * radius + 1;

  std::uint64_t bits = 0;  ///< In raster order.

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool sees(int columns_away, int rows_away) const {
    return (bits >> ((rows_away + radius) * side + columns_away + radius) & 1) != 0;
  }
};

struct NumberedFrame {
  Padded pixels;
  FrameNumber number = 0;
};

/// What the host needs to know of a frame's points to decide on further work.
struct Tally {
  int planned = 0;  ///< Attempts.
  int urgent = 0;   ///< Those of them that should not be put off to a later frame.
  int remade = 0;   ///< Found points with clear speckle whose match is from an attempt.
  int missing = 0;  ///< Points that were found in the first frame, and not in this one.
  int gone = 0;     ///< Those of them that have been found since, or are just gone.
  int just_gone = 0;
  int surveyed = 0;  ///< Points, as the GPU counts them off to know that the rest is final.
};

/// Every pointer is to the processor's memory, and every array has `count` entries.
struct Job {
  int count = 0;
  Grid grid;
  Method method;
  Reference reference = Reference::first;
  Square square;
  float faint_variance = 0;  ///< A subset whose Texture::centre_variance is higher is faint.
  int wave = 0;              ///< How many rounds of attempts this frame has had.

  NumberedFrame frame;
  NumberedFrame previous;
  NumberedFrame kept;  ///< The last before many points were lost.
  Padded first;
  SubsetCache subset_cache;
  imgproc::ClearanceMap region;
  MaskStore masks;
  Spline spline;

  TrackedPoint* points = nullptr;
  AffineReferenceSums* reference_sums = nullptr;
  Sight* sights = nullptr;  ///< Null without a region.
  correlation::Query* queries = nullptr;
  correlation::Peak* peaks = nullptr;
  Match* matches = nullptr;
  bool* is_found = nullptr;  ///< Whether the match is believed.

  const Neighbours* neighbours = nullptr;
  Effort* efforts = nullptr;
  Attempt* attempts = nullptr;  ///< The first `tally->planned` are in use.
  Tally* tally = nullptr;

  // As reserve_result() gives them.
  Measurement* table = nullptr;
  Tally* reported_tally = nullptr;

  /// Of one pass over a subset with the sums that follow it, as core/bands.cuh counts.
  [[nodiscard]] double work_per_pass() const {
    constexpr double work_per_pixel = 80;
    constexpr int overhead_in_pixels = 200;
    return work_per_pixel * (square.area() + overhead_in_pixels);
  }
};

// locate_by_icgn is for the subsets that are not cut. collect waits for the table.
// plan_and_collect runs PlanAttempt too, and reports the tally.
void locate_by_icgn(const Cpu& cpu, const Job& job);
void collect(const Cpu& cpu, const Job& job);
void plan_and_collect(const Cpu& cpu, const Job& job);

#ifdef CUDAVISION_HAVE_CUDA
void locate_by_icgn(const Gpu& gpu, const Job& job);
void collect(const Gpu& gpu, const Job& job);
void plan_and_collect(const Gpu& gpu, const Job& job);
#endif

}  // namespace cudavision::dic
