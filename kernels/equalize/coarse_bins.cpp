// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/equalize/coarse_bins.h"

#include <numeric>

#include "kernels/core/parallel.h"

namespace cudavision::equalize {

void merge_counts(const Cpu& /*cpu*/, const CoarseBins& bins, const std::uint32_t* counts,
                  std::uint32_t* merged) {
  for_each_index(bins.tiles, 4, [&](std::size_t tile) {
    const std::uint32_t* const own = counts + tile * bins.values;
    for (unsigned bin = 0; bin < bins.stride; ++bin) {
      merged[tile * bins.stride + bin] =
          std::reduce(own + bins.first_value(bin), own + bins.first_value(bin + 1));
    }
  });
}

void interpolate_tables(const Cpu& /*cpu*/, const CoarseBins& bins, const float* coarse,
                        float* tables) {
  for_each_index(bins.tiles, 4, [&](std::size_t tile) {
    for (unsigned value = 0; value < bins.values; ++value) {
      tables[tile * bins.values + value] = bins.level(coarse + tile * bins.stride, value);
    }
  });
}

}  // namespace cudavision::equalize
