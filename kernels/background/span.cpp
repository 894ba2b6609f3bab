// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/background/span.h"

#include <algorithm>

namespace cudavision::background {

int SpanMeter::measure(const Executor& executor, const Image& image, const Rect& roi) {
  constexpr double faulty_share = 0.001;
  const int values = histogram::bin_count(image);
  counts_.resize(values);
  histogrammer_.start(executor, image, roi, {values, 0, static_cast<double>(values), 1});
  const double faulty =
      faulty_share * static_cast<double>(histogrammer_.finish(executor, counts_).pixels);
  const auto values_left_out = [faulty](const auto& begin, const auto& end) {
    double pixels = 0;
    return std::find_if(begin, end, [&](double count) { return (pixels += count) > faulty; }) -
           begin;
  };
  return static_cast<int>(values - 1 - values_left_out(counts_.begin(), counts_.end()) -
                          values_left_out(counts_.rbegin(), counts_.rend()));
}

}  // namespace cudavision::background
