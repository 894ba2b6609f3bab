// SPDX-License-Identifier: LGPL-2.1-or-later
// Selection of an element near the start of an order, such as a low percentile.
#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace cudavision::draw {

/// Does what std::nth_element does, and returns that element. For a low `rank` it mispredicts far
/// fewer branches: a sample gives a pivot a little beyond the rank, so one partition, whose
/// test nearly always fails, leaves few elements to search.
template <class T, class Before>
T select_nth(std::span<T> values, std::size_t rank, const Before& before) {
  constexpr std::size_t sample_size = 64;
  auto first = values.begin();
  auto last = values.end();
  if (const std::size_t stride = values.size() / sample_size;
      stride >= 4 && rank < values.size() / 4) {
    std::array<T, sample_size> sample;
    for (std::size_t i = 0; i < sample_size; ++i) {
      // At a varying offset, since the values may repeat with the rows of a grid.
      sample[i] = values[i * stride + i * i % stride];
    }
    const auto beyond = sample.begin() + rank * 5 / 4 / stride + 3;
    std::nth_element(sample.begin(), beyond, sample.end(), before);
    const T pivot = *beyond;
    const auto split =
        std::partition(first, last, [&](const T& value) { return !before(pivot, value); });
    (first + rank < split ? last : first) = split;
  }
  std::nth_element(first, values.begin() + rank, last, before);
  return values[rank];
}

}  // namespace cudavision::draw
