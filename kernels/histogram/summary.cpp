// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/histogram/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/core/vectorised.h"

namespace cudavision::histogram {
namespace {

/// The largest frame of white has squares of 2^60.
struct Moments {
  std::uint64_t pixels = 0;
  std::uint64_t sum = 0;
  std::uint64_t squares = 0;
};

/// The counts are of the values from `value` on.
Moments moments_of(std::span<const std::uint32_t> counts, std::uint32_t value) {
  Moments all;
  for (const std::uint64_t count : counts) {
    const std::uint32_t square = value * value;
    all = {all.pixels + count, all.sum + count * value, all.squares + count * square};
    ++value;
  }
  return all;
}

}  // namespace

Statistics statistics_of(std::span<const std::uint32_t> counts) {
  const auto occurs = [](std::uint32_t count) { return count > 0; };
  const std::uint32_t begin = std::ranges::find_if(counts, occurs) - counts.begin();
  const std::uint32_t end = counts.rend() - std::find_if(counts.rbegin(), counts.rend(), occurs);

  Moments moments;
  run_vectorised([&] { moments = moments_of(counts.subspan(begin, end - begin), begin); });
  const auto [pixels, sum, squares] = moments;

  // Taken about the whole number nearest to the mean, the squares do not cancel.
  const std::uint64_t centre = (sum + pixels / 2) / pixels;
  const auto spread = static_cast<double>(squares + centre * centre * pixels - 2 * centre * sum);
  const auto offset = static_cast<double>(static_cast<std::int64_t>(sum - centre * pixels));
  const auto size = static_cast<double>(pixels);
  return {.pixels = pixels,
          .min = static_cast<int>(begin),
          .max = static_cast<int>(end - 1),
          .sum = sum,
          .mean = static_cast<double>(sum) / size,
          .deviation = std::sqrt((spread - offset * offset / size) / size)};
}

void Binner::find_ends(const Binning& binning, std::uint32_t values) {
  ends_.assign(binning.bins, 0);
  for (std::uint32_t value = 0; value < values; ++value) {
    const double place =
        (value * binning.parts - binning.low) * binning.bins / (binning.high - binning.low);
    ++ends_[static_cast<std::size_t>(std::clamp(place, 0.0, binning.bins - 1.0))];
  }
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  binning_ = binning;
}

void Binner::fill(const Binning& binning, std::span<const std::uint32_t> counts,
                  std::span<double> bins) {
  if (binning != binning_ || ends_.back() != counts.size()) {
    find_ends(binning, counts.size());
  }
  std::uint32_t begin = 0;
  std::ranges::transform(ends_, bins.begin(), [&](std::uint32_t end) {
    const std::uint32_t* const first = counts.data() + std::exchange(begin, end);
    const std::uint32_t* const last = counts.data() + end;
    return last == first + 1 ? *first : std::accumulate(first, last, 0U);
  });
}

}  // namespace cudavision::histogram
