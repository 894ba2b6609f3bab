// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <mutex>
#include <vector>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/histogram/histogram.h"

namespace cudavision::histogram {

void count_intensities(const Cpu& /*cpu*/, const Image& image, std::uint32_t* counts) {
  const std::size_t bins = bin_count(image);
  // Neighbours are often equal: with a copy each, one increment need not wait for the last.
  const std::size_t copies = bins <= 4096 ? 4 : 1;
  const int grain = std::max(rows_per_task(image), divide_up(16 * bin_count(image), image.width()));
  std::fill_n(counts, bins, 0);
  std::mutex mutex;
  parallel_for(image.height(), grain, [&](int begin, int end) {
    std::vector<std::uint32_t> own(bins * copies);
    std::vector<std::uint16_t> values(image.width());
    for (int y = begin; y < end; ++y) {
      read_intensities(image, y, values);
      for (std::size_t x = 0; x < values.size(); ++x) {
        ++own[values[x] * copies + (x & (copies - 1))];
      }
    }
    const std::lock_guard lock(mutex);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      for (std::size_t copy = 0; copy < copies; ++copy) {
        counts[bin] += own[bin * copies + copy];
      }
    }
  });
}

}  // namespace cudavision::histogram
