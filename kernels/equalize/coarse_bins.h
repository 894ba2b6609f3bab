// SPDX-License-Identifier: LGPL-2.1-or-later
// Histograms with fewer bins than stored values. Tables are made as for a picture whose levels are
// the bins, and then interpolated, so that each stored value still has an entry of its own.
#pragma once

#include "kernels/equalize/curves.h"

namespace cudavision::equalize {

/// The first bin is centred on black, and the last on white. Values beyond count as those.
struct CoarseBins {
  unsigned values = 0;  ///< All that can be stored.
  unsigned black = 0;
  unsigned white = 0;
  unsigned last = 0;    ///< The last bin.
  unsigned stride = 0;  ///< Of a tile's bins, which are padded to the sizes that tables can have.
  int tiles = 1;

  /// The lowest value that is nearer to `bin` than to the one before it.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned first_value(unsigned bin) const {
    if (bin == 0 || bin > last) {
      return bin == 0 ? 0 : values;
    }
    return black + static_cast<unsigned>(((2ULL * bin - 1) * (white - black) + 2ULL * last - 1) /
                                         (2ULL * last));
  }

  /// What a tile's table of bins makes of a stored value.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float level(const float* table, unsigned value) const {
    const unsigned span = white - black;
    const unsigned position = (clamp_to(value, black, white) - black) * last;
    const unsigned bin = position / span;
    const float in_bins = mix(table[bin], table[min_of(bin + 1, last)],
                              static_cast<float>(position % span) / static_cast<float>(span));
    return static_cast<float>(black) +
           in_bins * (static_cast<float>(span) / static_cast<float>(last));
  }
};

// From a count for each stored value to one for each bin, and from tables of bins to those of
// stored values.
void merge_counts(const Cpu& cpu, const CoarseBins& bins, const std::uint32_t* counts,
                  std::uint32_t* merged);
void interpolate_tables(const Cpu& cpu, const CoarseBins& bins, const float* coarse, float* tables);

#ifdef CUDAVISION_HAVE_CUDA
void merge_counts(const Gpu& gpu, const CoarseBins& bins, const std::uint32_t* counts,
                  std::uint32_t* merged);
void interpolate_tables(const Gpu& gpu, const CoarseBins& bins, const float* coarse, float* tables);
#endif

}  // namespace cudavision::equalize
