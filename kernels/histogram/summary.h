// SPDX-License-Identifier: LGPL-2.1-or-later
// What follows exactly from the count of each stored value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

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

/// Some count is not zero.
Statistics statistics_of(std::span<const std::uint32_t> counts);

/// Equal bins from `low` up to `high`, which is above it. Both are in `parts` of a stored value, so
/// that whole levels of another depth are whole numbers and no edge is rounded.
struct Binning {
  int bins = 0;
  double low = 0;
  double high = 0;
  double parts = 1;

  bool operator==(const Binning&) const = default;
};

class Binner {
 public:
  /// Sets each of `bins` to the sum of its values' counts. Outliers go to the end bins.
  void fill(const Binning& binning, std::span<const std::uint32_t> counts, std::span<double> bins);

 private:
  void find_ends(const Binning& binning, std::uint32_t values);

  Binning binning_;
  std::vector<std::uint32_t> ends_;  ///< The first value above each bin.
};

}  // namespace cudavision::histogram
