// SPDX-License-Identifier: LGPL-2.1-or-later
// What follows exactly from the count of each stored value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/histogram/partial_statistics.h"

namespace cudavision::histogram {

struct Statistics {
  std::uint64_t pixels = 0;
  int min = 0;
  int max = 0;
  std::uint64_t sum = 0;
  double mean = 0;
  double deviation = 0;  ///< Of the population.

  bool operator==(const Statistics&) const = default;
};

/// Turns counts, some of which are not zero, into statistics and `bins`.
class Binner {
 public:
  Statistics fill(const Binning& binning, std::span<const std::uint32_t> counts,
                  std::span<double> bins);
  Statistics fill(const Binning& binning, const PartialStatistics& partial, std::uint32_t values,
                  std::span<double> bins);

 private:
  void find_ends(const Binning& binning, std::uint32_t values);

  Binning binning_;
  std::vector<std::uint32_t> ends_;  ///< The first value above each bin.
};

}  // namespace cudavision::histogram
