// SPDX-License-Identifier: LGPL-2.1-or-later
// Bins and statistics, on the host for both back ends.
#include "kernels/histogram/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/core/vectorised.h"

namespace cudavision::histogram {
namespace {

Totals totals_of(std::span<const std::uint32_t> counts) {
  const auto occurs = [](std::uint32_t count) { return count > 0; };
  const std::uint32_t begin = std::ranges::find_if(counts, occurs) - counts.begin();
  const std::uint32_t end = counts.rend() - std::find_if(counts.rbegin(), counts.rend(), occurs);
  Totals all{.min = static_cast<int>(begin), .max = static_cast<int>(end - 1)};
  std::uint32_t value = begin;
  for (const std::uint64_t count : counts.subspan(begin, end - begin)) {
    const std::uint32_t square = value * value;
    all.pixels += count;
    all.sum += count * value;
    all.squares += count * square;
    ++value;
  }
  return all;
}

Totals joined(const Totals& lower, const Totals& higher) {
  return {.pixels = lower.pixels + higher.pixels,
          .sum = lower.sum + higher.sum,
          .squares = lower.squares + higher.squares,
          .min = lower.pixels > 0 ? lower.min : higher.min,
          .max = higher.pixels > 0 ? higher.max : lower.max};
}

Statistics statistics_of(const Totals& totals) {
  const auto [pixels, sum, squares, min, max] = totals;
  // Taken about the whole number nearest to the mean, the squares do not cancel.
  const std::uint64_t centre = (sum + pixels / 2) / pixels;
  const auto spread = static_cast<double>(squares + centre * centre * pixels - 2 * centre * sum);
  const auto offset = static_cast<double>(static_cast<std::int64_t>(sum - centre * pixels));
  const auto size = static_cast<double>(pixels);
  return {.pixels = pixels,
          .min = min,
          .max = max,
          .sum = sum,
          .mean = static_cast<double>(sum) / size,
          .deviation = std::sqrt((spread - offset * offset / size) / size)};
}

}  // namespace

void Binner::find_ends(const Binning& binning, std::uint32_t values) {
  if (binning == binning_ && ends_.back() == values) {
    return;
  }
  ends_.assign(binning.bins, 0);
  for (std::uint32_t value = 0; value < values; ++value) {
    ++ends_[binning.bin_of(value)];
  }
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  binning_ = binning;
}

Statistics Binner::fill(const Binning& binning, std::span<const std::uint32_t> counts,
                        std::span<double> bins) {
  find_ends(binning, counts.size());
  std::uint32_t begin = 0;
  std::ranges::transform(ends_, bins.begin(), [&](std::uint32_t end) {
    const std::uint32_t* const first = counts.data() + std::exchange(begin, end);
    const std::uint32_t* const last = counts.data() + end;
    return last == first + 1 ? *first : std::accumulate(first, last, 0U);
  });
  Totals totals;
  run_vectorised([&] { totals = totals_of(counts); });
  return statistics_of(totals);
}

Statistics Binner::fill(const Binning& binning, const PartialStatistics& partial,
                        std::uint32_t values, std::span<double> bins) {
  find_ends(binning, values);
  Totals earlier;  // Of the sections before `section`.
  std::uint32_t section = 0;
  std::uint32_t begin = 0;
  std::uint64_t binned = 0;
  for (std::size_t bin = 0; bin < ends_.size(); ++bin) {
    const std::uint32_t end = ends_[bin];
    if (std::exchange(begin, end) == end) {
      bins[bin] = 0;
      continue;
    }
    for (; section < (end - 1) / PartialStatistics::section_values; ++section) {
      earlier = joined(earlier, partial.sections[section]);
    }
    const std::uint64_t through = earlier.pixels + partial.through[bin];
    bins[bin] = static_cast<double>(through - std::exchange(binned, through));
  }
  return statistics_of(joined(earlier, partial.sections[section]));
}

}  // namespace cudavision::histogram
