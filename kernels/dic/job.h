// SPDX-License-Identifier: LGPL-2.1-or-later
// One frame's work, and the steps of it that each back end provides.
#pragma once

#include "kernels/correlation/search.h"
#include "kernels/dic/dic.h"
#include "kernels/dic/warp.h"

namespace cudavision::dic {

/// A frame's intensities amid mirrored copies of them, which go on as far as any tile of its spline
/// reads. So no step needs a rule for borders.
struct Padded {
  /// Before the first column and the first row.
  static constexpr int lead = Spline::apron + run_margin;
  /// Rows start at multiples of this many bytes, and so does the frame within them.
  static constexpr int alignment = 16;

  std::uint8_t* data = nullptr;
  int row_bytes = 0;
  int rows = 0;
  int width = 0;  ///< Of the frame.
  int height = 0;
  int bytes = 1;

  /// The frame may be left by `lead` samples on every side.
  [[nodiscard]] CUDAVISION_HOST_DEVICE correlation::Samples crop(const Rect& area) const {
    return {data + (std::ptrdiff_t{area.y + lead} * row_bytes + (area.x + lead) * bytes), row_bytes,
            area.width, area.height, bytes};
  }

  template <class Pixel>
  [[nodiscard]] CUDAVISION_HOST_DEVICE const Pixel* at(int x, int y) const {
    return reinterpret_cast<const Pixel*>(crop({x, y}).data);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds bounds() const {
    return {0, 0, static_cast<float>(width - 1), static_cast<float>(height - 1)};
  }
};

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
void pad(const Cpu& cpu, const correlation::Samples& samples, const Padded& padded);
void take_subsets(const Cpu& cpu, const Job& job);
void aim_searches(const Cpu& cpu, const Job& job);
void locate_by_peaks(const Cpu& cpu, const Job& job);
void locate_by_icgn(const Cpu& cpu, const Job& job);
const Measurement* collect(const Cpu& cpu, const Job& job, Scratch& storage);

#ifdef CUDAVISION_HAVE_CUDA
void pad(const Gpu& gpu, const correlation::Samples& samples, const Padded& padded);
void take_subsets(const Gpu& gpu, const Job& job);
void aim_searches(const Gpu& gpu, const Job& job);
void locate_by_peaks(const Gpu& gpu, const Job& job);
void locate_by_icgn(const Gpu& gpu, const Job& job);
const Measurement* collect(const Gpu& gpu, const Job& job, Scratch& storage);
#endif

}  // namespace cudavision::dic
