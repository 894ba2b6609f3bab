// SPDX-License-Identifier: LGPL-2.1-or-later
// One frame's work, and the steps of it that each back end provides.
#pragma once

#include "kernels/correlation/search.h"
#include "kernels/dic/dic.h"
#include "kernels/dic/subset.h"
#include "kernels/imgproc/padded_plane.h"

namespace cudavision::dic {

using imgproc::Padded;

/// With a moving reference, each point keeps its own subset from the last frame that it was found
/// in.
struct SubsetCache {
  std::uint8_t* data = nullptr;  ///< Null for a fixed reference.
  int row_bytes = 0;
  int rows = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* page(int index) const {
    return data + std::ptrdiff_t{index} * rows * row_bytes;
  }
};

struct TrackedPoint {
  Point origin;
  AffineWarp warp;  ///< Where its subset was last found.
  /// The subset's centre in the frame that it was taken from, and the point's position in the
  /// subset.
  int anchor_x = 0;
  int anchor_y = 0;
  float offset_x = 0;
  float offset_y = 0;
};

/// Every pointer is to the processor's memory, and every array has `count` entries.
struct Job {
  int count = 0;
  Grid grid;
  Method method;
  Square square;
  bool is_first = false;  ///< Whether the frame is the one that displacements are counted from.

  Padded frame;
  Padded first;  ///< The fixed reference.
  SubsetCache subset_cache;
  Spline spline;

  TrackedPoint* points = nullptr;
  ReferenceSums* reference_sums = nullptr;
  correlation::Query* queries = nullptr;
  correlation::Peak* peaks = nullptr;
  Measurement* measurements = nullptr;
};

// `collect` waits for the measurements with their strains, in host memory. See steps.h for the
// others.
void take_subsets(const Cpu& cpu, const Job& job);
void aim_searches(const Cpu& cpu, const Job& job);
void locate_by_peaks(const Cpu& cpu, const Job& job);
void locate_by_icgn(const Cpu& cpu, const Job& job);
const Measurement* collect(const Cpu& cpu, const Job& job, Scratch& storage);

#ifdef CUDAVISION_HAVE_CUDA
void take_subsets(const Gpu& gpu, const Job& job);
void aim_searches(const Gpu& gpu, const Job& job);
void locate_by_peaks(const Gpu& gpu, const Job& job);
void locate_by_icgn(const Gpu& gpu, const Job& job);
const Measurement* collect(const Gpu& gpu, const Job& job, Scratch& storage);
#endif

}  // namespace cudavision::dic
