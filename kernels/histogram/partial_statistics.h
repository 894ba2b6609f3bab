// SPDX-License-Identifier: LGPL-2.1-or-later
// Beyond 8 bits, the host would take longer over the counts than the GPU over the frame. So the GPU
// first reduces them to a few numbers for each bin and for each section of the values.
#pragma once

#include <cstdint>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::histogram {

inline constexpr int max_values = 65536;

/// Equal bins from `low` up to `high`, which is above it. Both are in `parts` of a stored value, so
/// that whole levels of another depth are whole numbers and no edge is rounded.
struct Binning {
  int bins = 0;  ///< At most `max_values`.
  double low = 0;
  double high = 0;
  double parts = 1;

  /// Outliers go to the end bins.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int bin_of(unsigned value) const {
    const double position = (value * parts - low) * bins / (high - low);
    return position < 0 ? 0 : position < bins ? static_cast<int>(position) : bins - 1;
  }

  bool operator==(const Binning&) const = default;
};

/// Of the pixels in a range of values. The largest frame of white has squares of 2^60.
struct Totals {
  std::uint64_t pixels = 0;
  std::uint64_t sum = 0;
  std::uint64_t squares = 0;
  int min = 0;  ///< Like `max`, it means nothing without pixels.
  int max = 0;
};

struct PartialStatistics {
  static constexpr int section_values = 1024;

  Totals sections[max_values / section_values];
  /// For each bin that has values: the pixels up to its last one, from the start of that section.
  std::uint32_t through[max_values];
};

#ifdef CUDAVISION_HAVE_CUDA
/// For less than a section. To pinned memory, a kernel is sooner done than a transfer.
void copy_counts(const Gpu& gpu, const std::uint32_t* from, int values, std::uint32_t* to);

/// `counts` are of whole sections.
void reduce_counts(const Gpu& gpu, const std::uint32_t* counts, int values, const Binning& binning,
                   PartialStatistics* partial);
#endif

}  // namespace cudavision::histogram
